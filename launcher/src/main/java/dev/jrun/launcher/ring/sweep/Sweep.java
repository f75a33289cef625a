package dev.jrun.launcher.ring.sweep;

import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.loop.KillOnClosePipe;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.launcher.control.run.JobRunner;
import dev.jrun.launcher.plan.slots.Share;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Signal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs a sweep's tasks. Each is a jrun of its own, with --wait, which the ring takes as it would any other. Owned by the loop's
 * thread.
 *
 * <p>A task that fails with one of jrun's own statuses may have lost a host. No task starts then until every member answers or the ring has
 * closed over it. If the ring has lost a member since the task began, the task goes back into the queue.
 */
final class Sweep {
    private static final long TICK_MILLIS = 250;
    private static final long REFRESH_MILLIS = 2_000;

    /** A task that keeps taking its hosts with it is not tried on all of them. */
    private static final int MAX_LOST_HOSTS = 3;

    /** A lost host gives the first. A silent one may let a time limit come first, and a member that is stopped sends TERM. */
    private static final List<Integer> DOUBTED =
            List.of(ExitStatus.JRUN_FAILED, ExitStatus.TIMEOUT, ExitStatus.ofSignal(Signal.TERM.number()));

    private record Running(
            Task task, long journalPlace, long startMillis, Set<String> members, KillOnClosePipe killPipe) {}

    private final JobRunner runner;
    private final EventLoop loop;
    private final SweepRing ring;
    private final Journal journal;
    private final TaskFiles files;
    private final Progress progress;
    private final SweepReport report;
    private final TaskQueue queue = new TaskQueue();
    private final Map<Integer, Running> byPid = new HashMap<>();
    private final List<Running> doubted = new ArrayList<>();
    private final Map<String, String> causes = new HashMap<>();
    private final List<String> environment;
    private final String jrun;
    private Set<String> members = Set.of();
    private Map<String, Share> room = Map.of();
    private @Nullable Signal interruption;
    private @Nullable LaunchException fault;
    private long refreshedMillis;

    Sweep(JobRunner runner, SweepRing ring, Journal journal, TaskFiles files, List<Task> tasks, SweepReport report) {
        this.report = report;
        this.runner = runner;
        this.ring = ring;
        this.journal = journal;
        this.files = files;
        loop = runner.process().loop();
        environment = ProcessContext.entries(runner.caller().environment());
        jrun = runner.process().commandPath();
        List<Task> waiting =
                tasks.stream().filter(task -> task.state == Task.State.WAITING).toList();
        waiting.forEach(queue::add);
        progress = new Progress(waiting, runner.caller().environment(), loop.nowMillis());
    }

    /** The signal that ended it early, if any. */
    @Nullable
    Signal interruption() {
        return interruption;
    }

    /** What kept it from starting further tasks, if anything. */
    @Nullable
    LaunchException fault() {
        return fault;
    }

    /** Returns when no task runs. */
    void run() {
        runner.client().deliverSignals(this::signalled);
        interruption = runner.interruption();
        tick();
        refresh();
        while (true) {
            settleDoubts();
            if (loop.nowMillis() - refreshedMillis >= REFRESH_MILLIS) {
                refresh();
                var _ = loop.tryStartSideThread("journal", journal::sync);
            }
            startAllThatFit();
            if (byPid.isEmpty() && doubted.isEmpty() && (queue.isEmpty() || !goesOn())) {
                progress.erase();
                return;
            }
            var _ = loop.run();
        }
    }

    private boolean goesOn() {
        return interruption == null && fault == null;
    }

    private void tick() {
        loop.after(TICK_MILLIS, () -> {
            progress.draw(byPid.size(), loop.nowMillis());
            loop.stop(0);
            tick();
        });
    }

    private void refresh() {
        refreshedMillis = loop.nowMillis();
        try {
            members = goesOn() ? ring.refresh() : members;
            Map<String, Share> ofHosts = ring.room();
            room = TaskDemand.withSum(ofHosts, true);
            if (ofHosts.isEmpty()) {
                throw new LaunchException("the sweep has lost all of its hosts", "");
            }
        } catch (LaunchException gone) {
            fault = gone;
        }
    }

    private void startAllThatFit() {
        while (goesOn() && doubted.isEmpty()) {
            Task task = queue.take(room);
            if (task == null) {
                return;
            }
            try {
                start(task);
            } catch (Errno refused) {
                queue.ended(task);
                fault = new LaunchException(
                        "cannot start task " + task.number + ", or write its files or " + journal.path() + ": "
                                + refused.getMessage(),
                        ProcessContext.remedyFor(refused));
            }
        }
    }

    private void start(Task task) throws Errno {
        var streams = new ArrayList<>(files.create(task));
        try {
            streams.addFirst(FileSystem.openNull());
            long place = journal.starting(task, report.commandOf(task));
            var command = new ArrayList<>(List.of(jrun, "--ring", ring.name(), "--wait"));
            command.addAll(task.job().words());
            var killPipe = new KillOnClosePipe(loop);
            int pid = runner.process().spawner().startHelper(command, environment, streams, this::exited);
            killPipe.tieTo(pid);
            task.state = Task.State.RUNNING;
            byPid.put(pid, new Running(task, place, loop.nowMillis(), members, killPipe));
        } finally {
            streams.forEach(Descriptors::close);
        }
    }

    private void exited(Processes.Exit exit) {
        Running run = Objects.requireNonNull(byPid.remove(exit.pid()));
        run.killPipe().release();
        queue.ended(run.task());
        run.task().status = ExitStatus.of(exit);
        run.task().seconds = (loop.nowMillis() - run.startMillis()) / 1e3f;
        if (DOUBTED.contains(run.task().status) && goesOn()) {
            doubted.add(run);
        } else {
            finish(run);
        }
        loop.stop(0);
    }

    private void settleDoubts() {
        List<Running> runs = List.copyOf(doubted);
        if (runs.isEmpty()) {
            return;
        }
        try {
            files.checkRoom();
        } catch (Errno full) {
            fault = new LaunchException(
                    "cannot write the tasks' output: " + full.getMessage(), "Make room, and add --resume.");
        }
        refresh();
        if (goesOn() && !ring.allAnswer()) {
            return;
        }
        doubted.removeAll(runs);
        for (Running run : runs) {
            if (fault != null
                    || (goesOn()
                            && !members.containsAll(run.members())
                            && run.task().lostHostCount++ < MAX_LOST_HOSTS)) {
                run.task().state = Task.State.WAITING;
                queue.add(run.task());
            } else {
                finish(run);
            }
        }
    }

    private void finish(Running run) {
        Task task = run.task();
        if ((interruption != null && task.status == ExitStatus.ofSignal(interruption.number()))
                || (fault != null && task.status == ExitStatus.JRUN_FAILED)) {
            task.state = Task.State.WAITING;
            return;
        }
        task.state = task.status == 0 ? Task.State.SUCCEEDED : Task.State.FAILED;
        try {
            journal.ended(run.journalPlace(), task.status == 0);
        } catch (Errno refused) {
            fault = new LaunchException(
                    "cannot note the end of task " + task.number + " in " + journal.path() + ": "
                            + refused.getMessage(),
                    "");
        }
        if (task.status != 0) {
            task.cause = causes.computeIfAbsent(files.causeOf(task), same -> same);
        }
        progress.add(task);
    }

    /** Each task answers to a signal as a job does. */
    private void signalled(Signal signal) {
        if (signal == Signal.INT || signal == Signal.TERM || signal == Signal.HUP) {
            interruption = signal;
        }
        byPid.keySet().forEach(signal::sendTo);
        if (signal == Signal.TSTP) {
            runner.client().stop();
        }
        loop.stop(0);
    }
}
