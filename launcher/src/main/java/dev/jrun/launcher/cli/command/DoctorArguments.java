package dev.jrun.launcher.cli.command;

import dev.jrun.launcher.base.error.DirectOutput;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.cli.compat.CharmrunTranslator;
import dev.jrun.launcher.cli.dialect.Dialects;
import dev.jrun.launcher.cli.options.JobReader;
import dev.jrun.launcher.cli.options.SettingOptions;
import dev.jrun.launcher.cli.parse.AppContext;
import dev.jrun.launcher.cli.parse.Option;
import dev.jrun.launcher.cli.parse.OptionGroup;
import dev.jrun.launcher.cli.parse.ParsedOption;
import dev.jrun.launcher.cli.parse.ParsedOptions;
import dev.jrun.launcher.cli.parse.Parser;
import dev.jrun.launcher.control.run.JobRunner;
import dev.jrun.launcher.diag.doctor.Doctor;
import dev.jrun.launcher.diag.doctor.DoctorSettings;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.launcher.plan.job.JobSettings;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.posix.libc.Errno;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of jrun doctor. They are a job's arguments, so that "doctor" can be put before any command line.
 */
public final class DoctorArguments {

    private static final int DEFAULT_PATIENCE_SECONDS = 10;

    private static final String HELP = """
            Usage: jrun doctor [OPTION...] [PROGRAM]

            Checks the hosts that a job would use: logins, limits, clocks, speed, the
            fabric, and real traffic between all pairs. With a PROGRAM, it also checks the
            libraries that each host finds for it. PROGRAM is inspected, and never run.

              jrun doctor
              jrun doctor -host a,b,c ./app
              jrun doctor -hostfile hosts --fabric ib --json

            Options:
              -host LIST, -hostfile FILE  The hosts. The default is those of the scheduler's
                                          allocation, or else this one.
              -x NAME[=VALUE]             Set a variable, as for the ranks of a job.
              --fabric tcp|shm|ib|ib-ud   Check this network, and send the traffic over it.
              --json                      Print the report as JSON.
              -v                          Show each host's speed and load too.
              --start-timeout SECONDS     Give up on hosts that get no further for this
                                          long. The default is 10.
              --lost-after SECONDS        Give up on a host that falls silent for this long.
                                          The default is 10.
              --timeout SECONDS           Stop after this long, and report what is known.
              -h, --help                  Print this.

            It takes a job's other options too, which jrun help all lists. Those for
            output, binding and endings change nothing.

            The status is 0 if there is no fault, 1 if there is one, 124 after --timeout,
            and 125 for a usage error.
            """;

    private DoctorArguments() {}

    /** Returns the exit status. */
    public static int run(List<String> arguments, JobRunner runner) throws Errno {
        var warnings = new LinkedHashSet<String>();
        DoctorSettings settings = parse(arguments, runner.caller(), warnings);
        if (settings == null) {
            return DirectOutput.print(HELP);
        }
        DirectOutput.say(List.copyOf(warnings));
        return new Doctor(settings, runner).run();
    }

    /**
     * Returns null if the arguments ask for help.
     *
     * @throws LaunchException if it is bad input
     */
    static @Nullable DoctorSettings parse(List<String> arguments, CallerContext caller, Set<String> warnings) {
        Parser.Parsed parsed = Parser.parse(arguments, caller);
        if (parsed.options().last(Option.HELP, Option.CHARM_HELP) != null) {
            return null;
        }
        checkApplies(parsed);
        AppContext app = parsed.apps().getFirst();
        boolean namesProgram = !app.command().isEmpty();
        if (!namesProgram) {
            parsed = new Parser.Parsed(parsed.options(), List.of(new AppContext(app.options(), List.of("true"), "")));
        }
        if (CommandLineReader.hasPlusArgument(arguments)) {
            parsed = CharmrunTranslator.translate(parsed, caller, warnings);
        }
        ParsedOptions options = parsed.options();
        JobSpec job = JobReader.read(
                        Dialects.OWN, forDoctorsOwnJobs(options), parsed.apps(), List.of(), caller, warnings)
                .job();
        if (options.has(Option.QUIET)) {
            warnings.clear();
        }
        return new DoctorSettings(
                job,
                namesProgram,
                options.has(Option.JSON),
                SettingOptions.limitMillis(
                        options.has(Option.START_TIMEOUT)
                                ? options.last(Option.START_TIMEOUT)
                                : given(Option.START_TIMEOUT, DEFAULT_PATIENCE_SECONDS),
                        ParsedOption.MAX_SECONDS * 1000L),
                SettingOptions.limitMillis(options.last(Option.TIMEOUT), JobSettings.UNSET));
    }

    private static void checkApplies(Parser.Parsed parsed) {
        ParsedOption other = parsed.options()
                .last(
                        Option.DRY_RUN,
                        Option.VERSION,
                        Option.APP_FILE,
                        Option.PRELOAD_PROGRAM,
                        Option.JOIN,
                        Option.JOIN_SIZE,
                        Option.JOIN_INDEX,
                        Option.SECRET_FILE);
        if (other != null) {
            throw new LaunchException(
                    other.spelling() + " does not apply to jrun doctor", "jrun doctor --help lists what does.");
        }
        if (parsed.apps().size() > 1) {
            throw new LaunchException("jrun doctor inspects one program at a time", "Run it once for each.");
        }
    }

    /**
     * Drops the options for time limits and output, since the doctor keeps its own time and reads its ranks' output.
     */
    private static ParsedOptions forDoctorsOwnJobs(ParsedOptions options) {
        var kept = new ArrayList<>(List.of(given(Option.LOST_AFTER, DEFAULT_PATIENCE_SECONDS)));
        for (ParsedOption given : options.inOrder()) {
            Option option = given.option();
            boolean isForRanks = option.group() == OptionGroup.STREAMS
                    || (option.group() == OptionGroup.ENDINGS && option != Option.LOST_AFTER)
                    || option == Option.PRELOAD_FILE
                    || option == Option.PRELOAD_FILES;
            if (!isForRanks) {
                kept.add(given);
            }
        }
        kept.addAll(List.of(
                given(Option.STDIN, "none"),
                given(Option.GRACE, 0),
                given(Option.TIMEOUT, 0),
                given(Option.START_TIMEOUT, 0)));
        return new ParsedOptions(kept).withoutCharmruns();
    }

    static ParsedOption given(Option option, Object value) {
        return new ParsedOption(option, option.spellings().getFirst(), List.of(value.toString()));
    }
}
