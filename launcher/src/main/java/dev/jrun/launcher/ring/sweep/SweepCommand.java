package dev.jrun.launcher.ring.sweep;

import dev.jrun.launcher.base.error.DirectOutput;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.error.ReportLines;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.cli.command.SweepArguments;
import dev.jrun.launcher.control.run.JobRunner;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.posix.libc.Errno;
import java.util.HashMap;
import java.util.List;
import java.util.UUID;

/** {@code jrun sweep}. */
public final class SweepCommand {
    private static final int NOT_ALL_SUCCEEDED = 1;

    private SweepCommand() {}

    /** Returns the exit status. */
    public static int run(List<String> words, JobRunner runner) throws Errno {
        SweepArguments arguments = SweepArguments.parse(words);
        if (arguments.help()) {
            return DirectOutput.print(SweepArguments.HELP);
        }
        long startMillis = runner.process().loop().nowMillis();
        CallerContext caller = runner.caller();
        SweepRing ring = SweepRing.choose(arguments, runner);
        var list = new TaskList(arguments, ring.optionsOfTasks(), caller.withRing(ring.asSeenByTasks()));
        List<Task> tasks = list.tasks();
        // A task that has succeeded need not fit on these hosts.
        if (!arguments.resume()) {
            list.check();
        }
        String directory = caller.absolute(arguments.directory());
        var report = new SweepReport(tasks, arguments.directory(), caller);
        int status = ExitStatus.SUCCESS;
        try (Journal journal = openJournal(arguments, directory, tasks)) {
            if (arguments.resume()) {
                list.check();
            }
            if (!report.allSucceeded()) {
                status = ring.start();
                if (status != ExitStatus.SUCCESS) {
                    return status;
                }
                status = runTasks(
                        new Sweep(runner, ring, journal, new TaskFiles(directory, tasks.size()), tasks, report), ring);
            }
        }
        long seconds = (runner.process().loop().nowMillis() - startMillis) / 1000;
        int printing = arguments.json() ? report.printJson(seconds) : DirectOutput.printLines(report.table(seconds));
        if (status != ExitStatus.SUCCESS) {
            return status;
        }
        return report.allSucceeded() ? printing : NOT_ALL_SUCCEEDED;
    }

    /** Marks the tasks that have succeeded before. */
    private static Journal openJournal(SweepArguments arguments, String directory, List<Task> tasks) {
        var byKey = new HashMap<UUID, Task>();
        if (arguments.resume()) {
            tasks.forEach(task -> byKey.put(task.key, task));
        }
        Journal journal = Journal.open(directory, (key, output) -> {
            Task task = byKey.get(key);
            if (task != null) {
                task.state = Task.State.DONE_BEFORE;
                task.output = output;
            }
        });
        if (journal.hasTasks() && !arguments.resume()) {
            throw new LaunchException(
                    arguments.directory() + " holds an earlier sweep",
                    "Add --resume to run only what has not succeeded. To run everything again, remove it, or give another --output-dir.");
        }
        return journal;
    }

    private static int runTasks(Sweep sweep, SweepRing ring) {
        try {
            sweep.run();
        } finally {
            ring.stop();
        }
        if (!ring.lostHosts().isEmpty()) {
            DirectOutput.say(List.of(
                    "the sweep has run without " + Format.some(ring.lostHosts()) + ", which its ring has lost"));
        }
        if (sweep.interruption() != null) {
            DirectOutput.say(List.of("got SIG" + sweep.interruption() + ", and ended the sweep"));
            return ExitStatus.ofSignal(sweep.interruption().number());
        }
        if (sweep.fault() != null) {
            DirectOutput.say(ReportLines.lines(Failure.of(sweep.fault())));
            return NOT_ALL_SUCCEEDED;
        }
        return ExitStatus.SUCCESS;
    }
}
