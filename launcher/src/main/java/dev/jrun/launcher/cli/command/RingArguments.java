package dev.jrun.launcher.cli.command;

import static dev.jrun.launcher.cli.command.DoctorArguments.given;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.cli.dialect.Dialects;
import dev.jrun.launcher.cli.options.HostOptions;
import dev.jrun.launcher.cli.options.JobReader;
import dev.jrun.launcher.cli.options.JoinOptions;
import dev.jrun.launcher.cli.parse.AppContext;
import dev.jrun.launcher.cli.parse.Option;
import dev.jrun.launcher.cli.parse.OptionGroup;
import dev.jrun.launcher.cli.parse.ParsedOption;
import dev.jrun.launcher.cli.parse.ParsedOptions;
import dev.jrun.launcher.cli.parse.Parser;
import dev.jrun.launcher.cli.parse.SubcommandParser;
import dev.jrun.launcher.plan.job.AppSpec;
import dev.jrun.launcher.plan.job.Binding;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.Placement;
import dev.jrun.scheduler.Host;
import dev.jrun.scheduler.HostSlots;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * The arguments of jrun ring.
 *
 * @param hostList what follows add or remove, or empty
 * @param jobArguments the options of start or add that are a job's too
 */
public record RingArguments(
        Verb verb, String name, boolean json, long idleMillis, String hostList, List<String> jobArguments) {

    public static final long DEFAULT_IDLE_MILLIS = 600_000;

    public static final String HELP = """
            Usage: jrun ring start [-host LIST | -hostfile FILE] [--idle SECONDS] [OPTION...]
                   jrun ring status [--json]
                   jrun ring test
                   jrun ring add HOST [OPTION...]
                   jrun ring remove HOST
                   jrun ring stop

            A ring keeps jrun running on its hosts, so that jobs there start at once.

              start   Start a member on each host. The default is those of the scheduler's
                      allocation, or else this one.
              status  Show the members, their load and the jobs.
              test    Send a message round the living members, and time it.
              add     Start a member on a new host, or in place of a lost one.
              remove  End a member, and the jobs that have ranks there.
              stop    End all members and their jobs.

            Options:
              --name NAME     Which ring. The default is $JRUN_RING, or else "default".
              --idle SECONDS  How long a member that is cut off from the ring stays without
                              a job. The default is 600. A whole ring stays until stopped,
                              and so does a member on a host where you use jrun, outside an
                              allocation.
              --json          Print the status as JSON.
              -h, --help      Print this.

            start and add take a job's options for hosts and logins, such as --launcher,
            and start takes --iface and --port-range. jrun --help lists them.

            The status is 1 if there is no ring or its test fails, and 125 for other errors.
            """;

    private static final String SEE_HELP = "jrun ring --help lists what it takes.";
    public static final int MAX_NAME = 32;

    /** What to do with the ring. */
    public enum Verb {
        START,
        STATUS,
        TEST,
        ADD,
        REMOVE,
        STOP,
        HELP
    }

    /** {@code variable} is the value of JRUN_RING, or empty. Throws a {@link LaunchException} for bad input. */
    public static RingArguments parse(List<String> arguments, String variable, String defaultName) {
        if (!Collections.disjoint(arguments, SubcommandParser.HELP)) {
            return new RingArguments(Verb.HELP, defaultName, false, 0, "", List.of());
        }
        // The ring's name may stand before the verb, and the verb decides which other options exist.
        var names = new ArrayList<String>();
        var verbAndRest = new ArrayList<String>();
        new SubcommandParser(arguments, verbAndRest::add)
                .option(List.of("-name", "--name", "-ring", "--ring"), addingTo(names))
                .parse();
        String name = names.isEmpty()
                ? checkedName(variable.isEmpty() ? defaultName : variable, "JRUN_RING")
                : checkedName(names.getLast(), "--name");
        Verb verb = verbOf(verbAndRest);
        var idleValues = new ArrayList<String>();
        var rest = new ArrayList<String>();
        var parser = new SubcommandParser(verbAndRest.subList(1, verbAndRest.size()), rest::add);
        if (verb == Verb.STATUS) {
            parser.flag(List.of("-json", "--json"));
        } else if (verb == Verb.START) {
            parser.option(List.of("-idle", "--idle"), addingTo(idleValues));
        }
        boolean json = parser.parse().has("--json");
        long idleMillis = DEFAULT_IDLE_MILLIS;
        for (String value : idleValues) {
            idleMillis = new ParsedOption(Option.TIMEOUT, "--idle", List.of(value)).millis(1);
        }
        String hostList = verb == Verb.ADD || verb == Verb.REMOVE ? takeHosts(verb, rest) : "";
        if (verb != Verb.START && verb != Verb.ADD && !rest.isEmpty()) {
            throw refusal(verb, Format.quoted(rest.getFirst()));
        }
        return new RingArguments(verb, name, json, idleMillis, hostList, List.copyOf(rest));
    }

    /** {@code origin} is the option or variable that gave the name. */
    public static String checkedName(String name, String origin) {
        if (name.length() > MAX_NAME || !name.matches("[A-Za-z0-9_][A-Za-z0-9_.-]*")) {
            throw new LaunchException(
                    "invalid value " + Format.quoted(name) + " for " + origin,
                    "A ring's name has up to " + MAX_NAME + " letters, digits, '_', '.' and '-'.");
        }
        return name;
    }

    private static Verb verbOf(List<String> rest) {
        if (rest.isEmpty() || !rest.getFirst().matches("start|status|test|add|remove|stop")) {
            throw new LaunchException(
                    rest.isEmpty()
                            ? "jrun ring needs a command"
                            : "jrun ring has no command " + Format.quoted(rest.getFirst()),
                    "Give start, status, test, add, remove or stop. To start a program named ring, write jrun -- ring.");
        }
        return Verb.valueOf(rest.getFirst().toUpperCase(Locale.ROOT));
    }

    private static SubcommandParser.ValueHandler addingTo(List<String> values) {
        return (spelling, value) -> {
            if (value == null) {
                throw new LaunchException(spelling + " needs a value", SEE_HELP);
            }
            values.add(value);
        };
    }

    private static String takeHosts(Verb verb, List<String> rest) {
        var hosts = new ArrayList<String>();
        while (!rest.isEmpty() && !rest.getFirst().startsWith("-")) {
            hosts.add(rest.removeFirst());
        }
        if (hosts.isEmpty()) {
            throw new LaunchException(
                    commandOf(verb) + " needs a host", "Name it before any option: " + commandOf(verb) + " HOST.");
        }
        return String.join(",", hosts);
    }

    private static String commandOf(Verb verb) {
        return "jrun ring " + verb.name().toLowerCase(Locale.ROOT);
    }

    private static LaunchException refusal(Verb verb, String what) {
        return new LaunchException(commandOf(verb) + " does not take " + what, SEE_HELP);
    }

    public List<HostSlots> hosts() {
        return HostOptions.list(new ParsedOptions(List.of(hostOption())));
    }

    private ParsedOption hostOption() {
        return new ParsedOption(Option.HOST_LIST, commandOf(verb), List.of(hostList));
    }

    /**
     * The job that takes an agent to each host. It has one rank there, which does nothing.
     *
     * @param known the logins and counts for hosts that are named without any
     */
    public JobSpec job(List<HostSlots> known, CallerContext caller, Consumer<List<String>> warn) {
        Parser.Parsed parsed = Parser.parse(jobArguments, caller);
        AppContext app = parsed.apps().getFirst();
        if (parsed.apps().size() > 1 || !app.command().isEmpty()) {
            throw new LaunchException(
                    commandOf(verb) + " takes no program", "Name hosts with -host a,b, and start jobs afterwards.");
        }
        parsed.options().inOrder().forEach(this::checkApplies);
        app.options().inOrder().forEach(this::checkApplies);
        var options = new ArrayList<>(parsed.options().inOrder());
        options.add(given(Option.STDIN, "none"));
        options.add(given(Option.TIMEOUT, 0));
        ParsedOptions own = verb == Verb.ADD ? new ParsedOptions(List.of(hostOption())) : app.options();
        var warnings = new LinkedHashSet<String>();
        JobSpec job = JobReader.read(
                        Dialects.OWN,
                        new ParsedOptions(options),
                        List.of(new AppContext(own, List.of("true"), "")),
                        List.of(),
                        caller,
                        warnings)
                .job();
        warn.accept(parsed.options().has(Option.QUIET) ? List.of() : List.copyOf(warnings));
        return withOneRankEach(job, known);
    }

    private void checkApplies(ParsedOption given) {
        Option option = given.option();
        boolean onlyForStart = List.of(
                        Option.HOST_LIST,
                        Option.HOST_RANGES,
                        Option.HOST_FILE,
                        Option.DEFAULT_HOST_FILE,
                        Option.INTERFACE,
                        Option.PORT_RANGE)
                .contains(option);
        boolean applies = onlyForStart
                ? verb == Verb.START
                : (option.group() == OptionGroup.HOSTS
                                && option != Option.NO_RING
                                && option != Option.WAIT
                                && !JoinOptions.isRequested(new ParsedOptions(List.of(given))))
                        || List.of(Option.VERBOSE, Option.QUIET, Option.START_TIMEOUT)
                                .contains(option);
        if (!applies) {
            throw refusal(verb, given.spelling());
        }
    }

    private JobSpec withOneRankEach(JobSpec job, List<HostSlots> known) {
        int size = job.hosts().size();
        var hosts = new ArrayList<>(job.hosts());
        var slots = new ArrayList<>(job.slots().subList(0, size));
        // JobReader gives an uncounted host one slot if another host has a count. Undo that for added hosts.
        for (HostSlots named : verb == Verb.ADD ? hosts() : List.<HostSlots>of()) {
            int host = hosts.indexOf(named.host());
            if (host >= 0 && named.slots() == HostSlots.UNSTATED && slots.get(host) == 1) {
                slots.set(host, 0);
            }
        }
        for (HostSlots before : known) {
            int host = job.hosts().indexOf(new Host(before.host().name()));
            if (host >= 0) {
                hosts.set(host, before.host());
                slots.set(host, slots.get(host) == 0 ? Math.max(0, before.slots()) : slots.get(host));
            }
        }
        return new JobSpec(
                hosts,
                List.of(),
                slots,
                size,
                job.launcherHost(),
                Placement.of(IntStream.range(0, size).toArray()),
                Binding.NONE,
                List.of(new AppSpec(size, List.of("/bin/sh", "-c", ":"), "/", Map.of())),
                Map.of(),
                job.settings());
    }
}
