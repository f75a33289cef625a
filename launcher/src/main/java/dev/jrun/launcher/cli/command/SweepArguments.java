package dev.jrun.launcher.cli.command;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.cli.parse.JobWords;
import dev.jrun.launcher.cli.parse.Option;
import dev.jrun.launcher.cli.parse.OptionGroup;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of jrun sweep.
 *
 * @param pattern of --each, or null if the tasks are the lines of a file
 * @param ring the name that --ring gave, or null
 * @param hostArguments the options that choose hosts and logins, which a private ring is started with
 * @param common the options of every task, and then the file or the program
 */
public record SweepArguments(
        boolean help,
        boolean resume,
        boolean json,
        String directory,
        @Nullable String pattern,
        @Nullable String ring,
        JobWords hostArguments,
        JobWords common) {
    public static final String HELP = """
            Usage: jrun sweep [OPTION...] FILE
                   jrun sweep [OPTION...] --each PATTERN PROGRAM [ARGUMENT...]

            Runs many jobs on the same hosts, as many at once as there are slots for.

              jrun sweep tasks.txt                # a job on each line: -np 4 ./app case1.in
              jrun sweep -np 4 --each 'cases/*.in' ./app {}

            Options:
              --each PATTERN    Run a task for each file that matches. {} stands for its name.
              --output-dir DIR  Keep each task's output, and the journal, in DIR. The default
                                is FILE.sweep, or with --each jrun.sweep.
              --resume          Run only the tasks that have not succeeded in DIR's journal.
              --json            Print each task's outcome as JSON, in place of the table.
              -h, --help        Print this.

            A job's options for hosts say where the sweep runs. The default is your ring, or
            the allocation, or this host. Any other option, such as -np or --timeout, holds
            for each task. A task with no -np takes every slot.

            The status is 0 if all tasks have succeeded, 1 if not, and 125 for bad input.
            """;

    private static final Map<String, Integer> OWN = Map.of("--each", 1, "-each", 1, "--resume", 0, "-resume", 0);

    /** Throws a {@link LaunchException} for bad input. */
    public static SweepArguments parse(List<String> arguments) {
        JobWords all = JobWords.of(arguments, OWN);
        if (all.rest().size() > 1
                && all.rest().get(1).startsWith("-")
                && valueOf(all, "each") == null
                && !all.rest().getFirst().equals("--")) {
            // Options may follow the file too, as in jrun sweep tasks.txt --resume.
            JobWords later = JobWords.of(all.rest().subList(1, all.rest().size()), OWN);
            all = new JobWords(
                    Stream.concat(all.options().stream(), later.options().stream())
                            .toList(),
                    Stream.concat(Stream.of(all.rest().getFirst()), later.rest().stream())
                            .toList());
        }
        if (all.has(Option.HELP)) {
            return new SweepArguments(true, false, false, "", null, null, JobWords.NONE, JobWords.NONE);
        }
        String pattern = valueOf(all, "each");
        List<String> rest = pattern == null && all.rest().indexOf("--") == 0
                ? all.rest().subList(1, all.rest().size())
                : all.rest();
        if (pattern == null ? rest.size() != 1 : rest.isEmpty()) {
            throw new LaunchException(
                    pattern == null
                            ? "jrun sweep needs one file of tasks, or --each"
                            : "jrun sweep --each needs a program",
                    "Try jrun sweep tasks.txt, or jrun sweep -np 4 --each 'cases/*.in' ./app {}.");
        }
        String directory = valueOf(all, "output-dir");
        String file = rest.getFirst();
        List<List<String>> ofTasks = all.options().stream()
                .filter(words -> !isOwn(words) && !choosesHosts(JobWords.optionOf(words)))
                .toList();
        return new SweepArguments(
                false,
                all.options().stream().anyMatch(words -> OWN.getOrDefault(words.getFirst(), 1) == 0),
                all.has(Option.JSON),
                directory != null
                        ? directory
                        : (pattern == null && !file.startsWith("/dev/")
                                        ? file.substring(file.lastIndexOf('/') + 1)
                                        : "jrun")
                                + ".sweep",
                pattern,
                valueOf(all, "ring"),
                new JobWords(all.keeping(SweepArguments::choosesHosts).options(), List.of()),
                new JobWords(ofTasks, rest));
    }

    private static String nameOf(List<String> option) {
        return option.getFirst().replaceFirst("^--?", "").split("=", 2)[0];
    }

    private static boolean isOwn(List<String> option) {
        return List.of("each", "output-dir", "json", "ring").contains(nameOf(option))
                || OWN.containsKey(option.getFirst());
    }

    private static @Nullable String valueOf(JobWords all, String name) {
        String value = null;
        for (List<String> option : all.options()) {
            if (nameOf(option).equals(name)) {
                value = JobWords.valueOf(option);
                if (value == null || value.isEmpty()) {
                    throw new LaunchException("--" + name + " needs a value", "jrun sweep --help shows how.");
                }
            }
        }
        return value;
    }

    private static boolean choosesHosts(@Nullable Option option) {
        return option == Option.HOST_LIST
                || option == Option.HOST_RANGES
                || (option != null
                        && option.group() == OptionGroup.HOSTS
                        && !List.of(Option.RING, Option.WAIT, Option.UNIVERSE_SIZE)
                                .contains(option));
    }
}
