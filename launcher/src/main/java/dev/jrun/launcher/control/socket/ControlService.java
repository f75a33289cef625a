package dev.jrun.launcher.control.socket;

import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.process.ProcessInfo;
import dev.jrun.launcher.base.text.Json;
import dev.jrun.launcher.control.coordinator.Coordinator;
import dev.jrun.launcher.control.coordinator.JobPlugin;
import dev.jrun.launcher.control.inspect.StackDump;
import dev.jrun.launcher.control.load.RankSnapshot;
import dev.jrun.launcher.control.terminal.DebugQuery;
import dev.jrun.launcher.control.terminal.DebugRelay;
import dev.jrun.launcher.plan.job.AppSpec;
import dev.jrun.launcher.plan.job.JobSecrets;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Signal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Carries out requests for one job, through all its attempts. Owned by the loop's thread. */
public final class ControlService implements JobPlugin {
    private static final String STARTING = "starting";
    private static final String RUNNING = "running";
    private static final String ENDING = "ending";

    private static final long PS_MILLIS = 400;
    private static final long TOP_MILLIS = 1_500;

    private final List<Consumer<ControlReply>> awaitingEnd = new ArrayList<>();
    private final int pid;
    private final Map<String, String> callersEnvironment;
    private final @Nullable String alias;
    private @Nullable JobContext context;
    private @Nullable Coordinator coordinator;
    private @Nullable DebugRelay debuggers;
    private String state = STARTING;
    private long startMillis;

    /** {@code pid} is that of the jrun that the user started. */
    public ControlService(int pid, @Nullable String alias, Map<String, String> callersEnvironment) {
        this.callersEnvironment = callersEnvironment;
        this.alias = alias;
        this.pid = pid;
    }

    /** Null for a job that has only its id. */
    @Nullable
    JobNames names() {
        String slurmJob = callersEnvironment.get("SLURM_JOB_ID");
        return alias == null && slurmJob == null
                ? null
                : new JobNames(context().spec().jobId(), alias, slurmJob);
    }

    /** Call this before any request is served, with a coordinator that has this service among its plug-ins. */
    public void attach(Coordinator job) {
        coordinator = job;
    }

    @Override
    public void starting(JobContext given) {
        startMillis = given.timers().nowMillis() - (context == null ? 0 : elapsedMillis());
        context = given;
        state = STARTING;
    }

    @Override
    public void running(JobContext given) {
        state = RUNNING;
    }

    @Override
    public void ending(JobContext given, @Nullable Failure cause) {
        state = ENDING;
        if (debuggers != null) {
            debuggers.hangUp();
            debuggers = null;
        }
    }

    /** The caller has made sure that {@code sender} is the job's owner. {@code reply} gets the reply as JSON, now or later. */
    public void serve(String line, String sender, Consumer<String> reply) {
        Consumer<ControlReply> then = answer -> reply.accept(Json.write(answer));
        try {
            handle(Json.read(line, ControlRequest.class), sender, then);
        } catch (IOException garbled) {
            then.accept(ControlReply.refusing("it did not understand the request"));
        }
    }

    /** The job's report is written. Replies to those who asked for its end. */
    public void exited(int status) {
        if (awaitingEnd.isEmpty()) {
            return;
        }
        ControlReply reply =
                ControlReply.saying(List.of("job " + context().spec().jobId() + " has ended, with status " + status));
        awaitingEnd.forEach(then -> then.accept(reply));
    }

    private void handle(ControlRequest request, String sender, Consumer<ControlReply> then) {
        if (!context().spec().jobId().equals(request.job())) {
            then.accept(ControlReply.refusing("the request is for another job"));
            return;
        }
        // A ring's member answers for a job even while its client is stopped.
        if (ProcessInfo.isStopped(pid)) {
            if (!request.endsJob()) {
                then.accept(ControlReply.stopped(pid));
                return;
            }
            Signal.CONT.sendTo(pid);
        }
        switch (request.verb()) {
            case null -> then.accept(ControlReply.refusing("its jrun doesn't know that request"));

            case PS -> describe(PS_MILLIS, then);
            case TOP -> describe(TOP_MILLIS, then);
            case DEBUG -> debug(request.debug(), then);
            case STACKS -> showStacks(then);
            case KILL -> kill(request.signal(), Objects.requireNonNullElse(request.sender(), sender), then);
            case SIGNAL_GROUPS -> forward(request.signal(), true, then);
            case SIGNAL_PROCESSES -> forward(request.signal(), false, then);
        }
    }

    private void describe(long millis, Consumer<ControlReply> then) {
        if (state.equals(RUNNING)) {
            RankSnapshot.take(context().queries(), millis, usage -> then.accept(status(usage)));
        } else {
            then.accept(status(RankSnapshot.NONE));
        }
    }

    private void debug(@Nullable DebugQuery request, Consumer<ControlReply> then) {
        if (request == null || !state.equals(RUNNING)) {
            then.accept(ControlReply.refusing("it is " + state));
            return;
        }
        debuggers = debuggers == null ? new DebugRelay(context()) : debuggers;
        debuggers.pass(
                request,
                output -> then.accept(ControlReply.of(output)),
                why -> then.accept(ControlReply.refusing(why)));
    }

    private ControlReply status(RankSnapshot usage) {
        JobSpec job = context().spec().job();
        var status = new JobStatus(
                context().spec().jobId(),
                alias,
                callersEnvironment.get("SLURM_JOB_ID"),
                state,
                Processes.hostName(),
                pid,
                elapsedMillis() / 1000,
                job.size(),
                context().queries().hostNames(),
                JobSecrets.of(job, callersEnvironment)
                        .hide(job.programs().getFirst().command()),
                usage.found(),
                usage.verdicts(),
                usage.gaps());
        var programs = new ArrayList<String>();
        for (AppSpec program : job.programs()) {
            programs.addAll(
                    Collections.nCopies(program.rankCount(), program.command().getFirst()));
        }
        return new ControlReply("", List.of(), status, programs, 0, null);
    }

    private void showStacks(Consumer<ControlReply> then) {
        if (state.equals(RUNNING)) {
            StackDump.take(context().queries(), dump -> then.accept(ControlReply.saying(dump.lines())));
        } else {
            then.accept(ControlReply.refusing("it is " + state));
        }
    }

    private void kill(@Nullable Signal signal, String sender, Consumer<ControlReply> then) {
        Coordinator job = Objects.requireNonNull(coordinator);
        if (signal != null && ControlRequest.ENDING.contains(signal)) {
            awaitingEnd.add(then);
            job.endOnRequest(signal, sender + " ended the job with jrun kill, by SIG" + signal);
        } else {
            forward(signal != null && ControlRequest.PASSED_ON.contains(signal) ? signal : null, true, then);
        }
    }

    private void forward(@Nullable Signal signal, boolean toGroups, Consumer<ControlReply> then) {
        if (signal == null) {
            then.accept(ControlReply.refusing("its jrun doesn't send that signal"));
        } else if (state.equals(STARTING)) {
            then.accept(ControlReply.refusing("no rank has started yet"));
        } else {
            Objects.requireNonNull(coordinator).forward(signal, toGroups);
            then.accept(ControlReply.saying(List.of()));
        }
    }

    private long elapsedMillis() {
        return context().timers().nowMillis() - startMillis;
    }

    private JobContext context() {
        return Objects.requireNonNull(context);
    }
}
