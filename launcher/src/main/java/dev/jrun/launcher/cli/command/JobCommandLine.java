package dev.jrun.launcher.cli.command;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.cli.parse.SignalNames;
import dev.jrun.launcher.cli.parse.SubcommandParser;
import dev.jrun.posix.libc.Signal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of ps, top, stacks, debug or kill.
 *
 * @param job a name, a Slurm job's id, or the start of an id; null if none was given
 * @param signal null except for kill
 * @param sortKey for top
 * @param rest for debug, the rank and then the arguments for gdb
 */
public record JobCommandLine(
        boolean help,
        boolean json,
        @Nullable String job,
        @Nullable Signal signal,
        String sortKey,
        List<String> rest) {
    public static final List<String> SORT_KEYS = List.of("mpi", "cpu", "memory", "time", "rank", "host");

    private static final String PS = "jrun ps [--json] [JOB]";
    private static final String TOP = "jrun top [--sort KEY] [JOB]";
    private static final String STACKS = "jrun stacks [JOB]";
    private static final String DEBUG = "jrun debug JOB RANK [GDB_ARGUMENT...]";
    private static final String KILL = "jrun kill [-s SIGNAL] JOB";

    private static final int MAX_GDB_BYTES = 2_000;

    public static final String HELP = "Usage: " + String.join("\n       ", PS, TOP, STACKS, DEBUG, KILL) + "\n" + """

            For your jobs that were started on this host, on any host of a ring that it is
            in, or by a Slurm batch job. JOB is the name that -a gave, a Slurm job's id, or
            an id as ps shows it, or its first characters. Ranks have it in JRUN_JOB_ID.

              ps      List the jobs, and the ranks that stand out. With a JOB, list all ranks.
              top     Watch a job's hosts and ranks. KEY is mpi (the default), cpu, memory,
                      time, rank or host. Without a terminal it prints one picture.
              stacks  Show where the ranks are, and let them go on.
              debug   Attach gdb to a rank. The rank goes on when you quit, or type Ctrl-].
              kill    End a job, and wait until it has ended. SIGNAL is TERM (the default),
                      INT, HUP, QUIT, ABRT or KILL. USR1 and USR2 are only passed on.
            """;

    public static JobCommandLine ofPs(List<String> arguments) {
        return read("ps", PS, arguments, List.of());
    }

    public static JobCommandLine ofTop(List<String> arguments) {
        return read("top", TOP, arguments, List.of());
    }

    public static JobCommandLine ofStacks(List<String> arguments) {
        return read("stacks", STACKS, arguments, List.of());
    }

    public static JobCommandLine ofDebug(List<String> arguments) {
        JobCommandLine line = read("debug", DEBUG, arguments.subList(0, Math.min(1, arguments.size())), List.of());
        if (line.help()) {
            return line;
        }
        if (arguments.size() < 2 || !arguments.get(1).matches("[0-9]{1,9}")) {
            throw new LaunchException(
                    "jrun debug needs a job and the number of a rank", "Usage: " + DEBUG + ". jrun ps lists both.");
        }
        if (String.join("", arguments).length() > MAX_GDB_BYTES) {
            throw new LaunchException(
                    "the arguments for gdb are longer than " + MAX_GDB_BYTES + " bytes",
                    "Put its commands in a file, and give -x FILE.");
        }
        return new JobCommandLine(false, false, line.job(), null, "", arguments.subList(1, arguments.size()));
    }

    /** The first of the signals is the default. */
    public static JobCommandLine ofKill(List<String> arguments, List<Signal> signals) {
        JobCommandLine line = read("kill", KILL, arguments, signals);
        if (line.job() == null && !line.help()) {
            throw new LaunchException("jrun kill needs a job", "jrun ps lists their ids.");
        }
        return line;
    }

    /** The same command, for the job with this id. */
    public List<String> argumentsFor(String id) {
        var arguments = new ArrayList<String>();
        if (signal != null) {
            arguments.addAll(List.of("-s", signal.name()));
        } else if (!sortKey.isEmpty()) {
            arguments.addAll(List.of("--sort", sortKey));
        }
        arguments.add(id);
        arguments.addAll(rest);
        return arguments;
    }

    private static JobCommandLine read(String name, String usage, List<String> arguments, List<Signal> signals) {
        var jobs = new ArrayList<String>();
        var chosen = new ArrayList<>(signals.stream().limit(1).toList());
        var keys = new ArrayList<>(List.of(usage.equals(TOP) ? SORT_KEYS.getFirst() : ""));
        var parser = new SubcommandParser(arguments, argument -> {
            if (!signals.isEmpty() && argument.matches("-[A-Za-z0-9]+")) {
                chosen.add(SignalNames.read("jrun kill", argument.substring(1), signals));
            } else if (argument.isEmpty()) {
                throw new LaunchException("the job's id is empty", "Is a shell variable unset?");
            } else if (argument.startsWith("-") || !jobs.isEmpty()) {
                throw new LaunchException(
                        "jrun " + name + " does not take " + Format.quoted(argument),
                        "Usage: " + usage + ". To start a program named " + name + ", write jrun -- " + name + ".");
            } else {
                jobs.add(argument);
            }
        });
        if (usage.equals(PS)) {
            parser.flag(List.of("-json", "--json"));
        } else if (usage.equals(TOP)) {
            parser.option(List.of("-sort", "--sort"), (spelling, value) -> keys.add(sortKey(spelling, value)));
        } else if (usage.equals(KILL)) {
            parser.option(List.of("-s", "--s", "-signal", "--signal"), (spelling, value) -> {
                if (value == null) {
                    throw new LaunchException(spelling + " needs a value", "Write it as " + spelling + " SIGNAL.");
                }
                chosen.add(SignalNames.read("jrun kill", value, signals));
            });
        }
        if (parser.help(SubcommandParser.HELP).parse().wantsHelp()) {
            return new JobCommandLine(true, false, null, null, "", List.of());
        }
        return new JobCommandLine(
                false,
                parser.has("--json"),
                jobs.isEmpty() ? null : jobs.getFirst(),
                chosen.isEmpty() ? null : chosen.getLast(),
                keys.getLast(),
                List.of());
    }

    private static String sortKey(String spelling, @Nullable String value) {
        if (value == null || !SORT_KEYS.contains(value)) {
            throw new LaunchException(
                    spelling + " needs a key" + (value == null ? "" : ", not " + Format.quoted(value)),
                    "Give one of " + String.join(", ", SORT_KEYS) + ".");
        }
        return value;
    }
}
