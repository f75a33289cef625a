package dev.jrun.launcher.ring.sweep;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.process.PathSearch;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.cli.command.Admission;
import dev.jrun.launcher.cli.command.CommandLineReader;
import dev.jrun.launcher.cli.command.SweepArguments;
import dev.jrun.launcher.cli.options.Command;
import dev.jrun.launcher.cli.parse.ArgumentFile;
import dev.jrun.launcher.cli.parse.JobWords;
import dev.jrun.launcher.cli.parse.Option;
import dev.jrun.launcher.cli.parse.OptionGroup;
import dev.jrun.launcher.cli.parse.Parser;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.launcher.plan.job.RingAvailability;
import dev.jrun.launcher.plan.job.RingRefusal.ColdFallbackException;
import dev.jrun.launcher.plan.slots.Share;
import dev.jrun.launcher.plan.slots.SlotDemand;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Glob;
import dev.jrun.scheduler.TextFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a sweep's tasks, and checks each as the job that it will be. */
final class TaskList {
    static final int MAX_TASKS = 1_000_000;
    static final int MAX_FILE_BYTES = 128 << 20;

    private static final String PLACEHOLDER = "{}";
    private static final int MAX_REMEMBERED = 10_000;

    /** They would make a task no job of this sweep's, or take away its files. */
    private static final List<Option> REFUSED = List.of(
            Option.HELP,
            Option.VERSION,
            Option.DRY_RUN,
            Option.JOIN,
            Option.RING,
            Option.NO_RING,
            Option.LAUNCH_METHOD,
            Option.TERMINAL);

    /** A task with a longer time limit, or other labels, is still the same task. Stored journals depend on this list. */
    private static final List<Option> NOT_IN_KEYS = List.of(
            Option.TIMEOUT,
            Option.GRACE,
            Option.HANG_TIMEOUT,
            Option.WARN_BEFORE,
            Option.START_TIMEOUT,
            Option.LOST_AFTER,
            Option.RESTART,
            Option.STALL,
            Option.STACKS,
            Option.BACKTRACE,
            Option.LABEL,
            Option.TAG,
            Option.TIMESTAMP,
            Option.FOLD,
            Option.VERBOSE,
            Option.QUIET,
            Option.TIMING,
            Option.SUMMARY,
            Option.WAIT);

    /** Tasks that had one of these in common would overwrite each other's files. */
    private static final List<Option> NAMING_FILES =
            List.of(Option.OUTPUT_TREE, Option.STDOUT_PATTERN, Option.STDERR_PATTERN, Option.RECORD);

    private final String fileName;
    private final CallerContext caller;
    private final JobWords common;
    private final JobWords commonToKeys;
    private final List<Task> tasks = new ArrayList<>();
    private final Map<UUID, Integer> countByText = new HashMap<>();

    /** Lines mostly differ only in their programs' arguments, so each set of options is checked once. */
    private final Map<List<?>, TaskDemand> demandByOptions = new HashMap<>();

    private final Map<Map<String, Share>, TaskDemand> demandByClaim = new HashMap<>();

    private JobWords shared = JobWords.NONE;
    private Function<String, JobWords> template = _ -> JobWords.NONE;

    /** Reads the list, and checks only its syntax. {@code caller} has the hosts of the sweep as its ring. */
    TaskList(SweepArguments arguments, JobWords ofHosts, CallerContext caller) {
        this.caller = caller;
        common = arguments.common().after(ofHosts);
        fileName = arguments.common().rest().getFirst();
        // A later allocation may well give each task more or fewer ranks.
        commonToKeys = arguments
                .common()
                .keeping(option -> option == null
                        || (isInKeys(option) && option != Option.RANKS && option.group() != OptionGroup.PLACEMENT));
        for (List<String> option : common.keeping(each -> each != null && NAMING_FILES.contains(each))
                .options()) {
            if (arguments.pattern() == null || !String.join(" ", option).contains(PLACEHOLDER)) {
                throw new LaunchException(
                        "with " + option.getFirst() + ", every task would write the same file",
                        "Give it on each line, or with --each put {} in its value.");
            }
        }
        if (arguments.pattern() == null) {
            addLinesOf(fileName);
        } else {
            addMatchesOf(arguments.pattern());
        }
        countByText.clear();
    }

    List<Task> tasks() {
        return tasks;
    }

    /** Finds the demand of each task that is to run. Throws a {@link LaunchException} for the first faulty one. */
    void check() {
        for (Task task : tasks) {
            try {
                task.demand = task.state == Task.State.WAITING ? demandOf(task) : TaskDemand.NONE;
            } catch (LaunchException fault) {
                throw new LaunchException(
                        (task.line == 0 ? task.own : fileName + ":" + task.line) + ": " + fault.message(),
                        fault.hint());
            }
        }
    }

    private static boolean isInKeys(@Nullable Option option) {
        return option == null || !NOT_IN_KEYS.contains(option);
    }

    private void share(JobWords options) {
        shared = options;
        JobWords all = options.after(common);
        template = own -> JobWords.of(List.of(own.split("\0", -1))).after(all);
    }

    private void addLinesOf(String name) {
        share(JobWords.NONE);
        ArgumentFile.forEachLine(name, textOf(name), ArgumentFile.Quoting.COMMAND, line -> {
            JobWords own = JobWords.of(line.words());
            if (own.rest().isEmpty() && !own.has(Option.RANKS) && !own.has(Option.APP_FILE)) {
                var _ = Parser.parse(line, caller);
                share(own.after(shared));
            } else {
                int number =
                        Integer.parseInt(line.place().substring(line.place().lastIndexOf(':') + 1));
                add(
                        number,
                        String.join("\0", line.words()),
                        own.after(shared).keeping(TaskList::isInKeys).after(commonToKeys));
            }
        });
        if (tasks.isEmpty()) {
            throw new LaunchException(
                    "the file " + name + " has no task", "Write a job on each line: -np 4 ./app case1.in.");
        }
    }

    private String textOf(String name) {
        try {
            byte[] content = FileSystem.read(caller.absolute(name), MAX_FILE_BYTES + 1);
            String fault = TextFile.faultIn(content, MAX_FILE_BYTES);
            if (fault != null) {
                throw new LaunchException("the file of tasks " + name + " " + fault, TextFile.REMEDY);
            }
            return TextFile.plain(content);
        } catch (Errno fault) {
            throw new LaunchException(
                    "cannot read the file of tasks " + name + ": " + fault.getMessage(), "Check the path.");
        }
    }

    private void addMatchesOf(String pattern) {
        List<String> names = Glob.matches(pattern);
        if (names.isEmpty()) {
            throw new LaunchException(
                    "no file matches " + Format.quoted(pattern), "Check the pattern, and put it in quotes.");
        }
        if (names.size() == 1
                && common.rest().stream()
                        .limit(1)
                        .anyMatch(word -> FileSystem.exists(word) && !PathSearch.isRunnable(word))) {
            throw new LaunchException(
                    Format.quoted(common.rest().getFirst()) + " is not a program",
                    "Put the pattern of --each in quotes, so that the shell leaves it alone.");
        }
        template = name -> withName(common, name);
        for (String found : names) {
            // A name must not be taken for an option, or for the colon between programs.
            String name = found.startsWith("-") || found.startsWith("+") || found.equals(":") ? "./" + found : found;
            add(0, name, withName(commonToKeys, name));
        }
    }

    private JobWords withName(JobWords general, String name) {
        var words = new ArrayList<>(general.words());
        if (common.words().stream().noneMatch(word -> word.contains(PLACEHOLDER))) {
            words.add(PLACEHOLDER);
        }
        return JobWords.of(
                words.stream().map(word -> word.replace(PLACEHOLDER, name)).toList());
    }

    private void add(int line, String own, JobWords identity) {
        if (tasks.size() == MAX_TASKS) {
            throw new LaunchException(
                    "the sweep has more than " + MAX_TASKS + " tasks, which is jrun's limit", "Split the list.");
        }
        String text = String.join("\0", identity.words()) + (line == 0 ? "\0" + own : "");
        int occurrence = countByText.merge(UUID.nameUUIDFromBytes(ByteText.bytes(text)), 1, Integer::sum);
        tasks.add(new Task(
                tasks.size() + 1,
                line,
                UUID.nameUUIDFromBytes(ByteText.bytes(occurrence + " " + text)),
                template,
                own));
    }

    private TaskDemand demandOf(Task task) {
        JobWords job = task.job();
        boolean isPlain = !job.rest().isEmpty()
                && job.rest().stream().noneMatch(word -> word.equals(":") || word.equals("--") || word.startsWith("+"));
        if (demandByOptions.size() == MAX_REMEMBERED) {
            demandByOptions.clear();
        }
        return demandByOptions.computeIfAbsent(
                isPlain ? List.of(job.options(), job.rest().getFirst().isEmpty()) : job.words(),
                _ -> demandByClaim.computeIfAbsent(plannedClaim(job), claim -> new TaskDemand(claim, task.number)));
    }

    private Map<String, Share> plannedClaim(JobWords job) {
        for (List<String> option : job.options()) {
            if (JobWords.optionOf(option) != null && REFUSED.contains(JobWords.optionOf(option))) {
                throw new LaunchException(
                        option.getFirst() + " does not apply to a task",
                        "Leave it out. Options for hosts and logins go before the file.");
            }
        }
        var words = new ArrayList<>(List.of("--ring", ((RingAvailability.Warm) caller.ring()).name(), "--wait"));
        words.addAll(job.words());
        Admission.Planner planner = offered -> {
            if (CommandLineReader.parse("jrun", words, caller.offering(offered)) instanceof Command.Launch launch) {
                return launch;
            }
            throw new LaunchException("this starts no job", "Write a job on each line: -np 4 ./app case1.in.");
        };
        try {
            Command.Launch launch = planner.plan(List.of());
            Admission.checkCanFit(launch, planner);
            SlotDemand demand = Objects.requireNonNull(launch.demand());
            return TaskDemand.withSum(demand.claimOf(launch.job()), !demand.isMovable());
        } catch (ColdFallbackException elsewhere) {
            String why = String.valueOf(elsewhere.getMessage());
            throw new LaunchException(
                    why.isEmpty()
                            ? "the task asks for another launcher"
                            : why.replace("the ring has no member on", "the sweep has no host"),
                    "Options for hosts and logins go before the file.");
        }
    }
}
