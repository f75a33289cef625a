package dev.jrun.launcher.control.coordinator;

import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.loop.PausableClock;
import dev.jrun.launcher.base.loop.Timers;
import dev.jrun.launcher.net.protocol.HostState;
import dev.jrun.launcher.net.protocol.Message;
import dev.jrun.launcher.net.stream.OutputMergers;
import dev.jrun.launcher.net.tree.ChildLinks;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.launcher.plan.job.JobSettings;
import dev.jrun.launcher.plan.job.WorldSpec;
import dev.jrun.launcher.plan.placement.PendingPlan;
import dev.jrun.launcher.plan.placement.TwinAddresses;
import dev.jrun.posix.libc.Signal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The one state machine that takes a job from its first login to its exit status. {@link #advanceTo} has the stages in
 * order, and {@link #received} has what the hosts say. {@link FirstCause} picks the status. Owned by the loop's thread.
 */
public final class Coordinator implements ChildLinks.Listener {
    static final int INPUT_WINDOW = 1 << 20;

    /** How long an abandoned job's report has to get written. */
    private static final long LAST_WRITE_MILLIS = 300;

    private final WorldSpec world;
    private final CallerContext caller;
    private final PausableClock timers;
    private final JobStdio stdio;
    private final IntConsumer exit;
    private final OutputMergers mergers;
    private final HostStages stages;
    private final FirstCause cause;
    private final JobPlugins plugins;
    private final Reporter reporter;
    private final ChildLinks links;
    private final AgentLauncher agents;
    private final StartupWatchdog startup;
    private final Shutdown shutdown;
    private final AttemptTracker attempt;
    private final TwinAddresses addresses = new TwinAddresses();

    /** Null unless the job is fault-tolerant. */
    private final @Nullable FaultTolerance tolerance;

    /** Made when a rank first asks for something. */
    private @Nullable RankRequests requests;

    /** Made when a host first lacks the fabric. */
    private @Nullable FabricFailures fabricFailures;

    /** The survey that this coordinator runs in place of a job. */
    private @Nullable HostSurvey survey;

    /** The survey that planned this coordinator's job. */
    private @Nullable HostSurvey plannedBy;

    private Set<Integer> keptHosts = Set.of();
    private JobState state = JobState.NEW;

    /** {@code exit} is given the job's status, once. */
    public Coordinator(
            WorldSpec world,
            CallerContext caller,
            Timers realTime,
            JobStdio stdio,
            Connectors connectors,
            List<JobPlugin> pluginList,
            IntConsumer exit) {
        this.world = world;
        this.caller = caller;
        this.stdio = stdio;
        this.exit = exit;
        timers = new PausableClock(realTime);
        mergers = OutputMergers.atRoot(world, timers, stdio::sink, stdio::medium);
        stages = new HostStages(world.job());
        cause = new FirstCause(world.settings().keepGoing());
        plugins = new JobPlugins(pluginList, this, world, timers, stages, mergers);
        reporter = new Reporter(this, world.job(), caller.environment(), timers, stdio, mergers);
        links = new ChildLinks(world, true, mergers, connectors.remote(), this);
        agents = new AgentLauncher(this, links, stages, connectors, reporter);
        startup = new StartupWatchdog(this, world, timers, stages);
        shutdown = new Shutdown(
                this, world.settings(), timers, stages, stdio, cause, links, plugins, connectors.scheduler());
        attempt = new AttemptTracker(timers, cause, this::timeOut);
        tolerance = world.settings().faultTolerant() ? new FaultTolerance(this, world) : null;
    }

    public void start() {
        advanceTo(JobState.LAUNCHING);
    }

    /** In place of {@link #start}: asks the world's hosts, and runs {@code onPlanned} when the job is planned. */
    public HostSurvey startSurvey(PendingPlan plan, boolean restartable, Runnable onPlanned) {
        var started = new HostSurvey(parts(), world, plan, restartable, onPlanned);
        survey = started;
        links.survey();
        advanceTo(JobState.SURVEYING);
        return started;
    }

    /** In place of {@link #start}: runs the job that the survey has planned, on the survey's agents. */
    public void startAfter(HostSurvey finished) {
        plannedBy = finished;
        start();
    }

    /** In place of {@link #start}: runs the job on the agents that an earlier attempt has kept, where it can. */
    public void startAfter(Coordinator earlier) {
        keptHosts = links.takeOverIdle(earlier.links);
        start();
    }

    /** Has a failure leave the agents running. The caller must then hand them to another attempt, or dismiss them. */
    public void expectRestart() {
        shutdown.expectRestart();
    }

    public boolean hasKeptAgents() {
        return links.keepsAgents();
    }

    public void dismissAgents(Runnable then) {
        shutdown.dismissAgents(then);
    }

    private HostSurvey.Parts parts() {
        return new HostSurvey.Parts(this, timers, stages, links, agents, startup, attempt, reporter);
    }

    public JobState state() {
        return state;
    }

    /** Begins a stage, unless the job is already that far. A failure, a signal or the timeout skips to ENDING. */
    void advanceTo(JobState next) {
        if (!state.isBefore(next)) {
            return;
        }
        state = next;
        switch (next) {
            case NEW -> throw new IllegalStateException("a job never goes back");
            // Lasts until the job is planned: see HostSurvey.
            case SURVEYING -> launchAgents();
            // Lasts until every host is READY: see hostAdvanced.
            case LAUNCHING -> launchAgents();
            case READY -> {
                shutdown.hostsAreReady();
                stdio.whenOpen(this::askPluginsToStart);
            }
            // Lasts until every host is DONE: see endIfDone.
            case RUNNING -> startRanks();
            // Lasts until every link has closed: see closed.
            case ENDING -> endRanks();
            case DISCONNECTED -> shutdown.closeScheduler(() -> advanceTo(JobState.DRAINING));
            case DRAINING -> drainOutput();
            // The report comes last, since writing the ranks' output can itself fail.
            case REPORTING -> {
                say(finalReport());
                drainOutput();
            }
            case ABANDONED -> timers.after(LAST_WRITE_MILLIS, () -> advanceTo(JobState.OVER));
            case OVER -> exit.accept(cause.status());
        }
    }

    private void launchAgents() {
        startup.start();
        stdio.setListener(new StdioListener(this, cause, shutdown, mergers));
        Set<Integer> surveyed =
                plannedBy == null ? keptHosts : plannedBy.handOver(parts(), world.job(), caller.hostName());
        if (surveyed != null) {
            agents.launch(world, surveyed);
        }
        if (world.settings().timeoutMillis() != JobSettings.UNSET) {
            long spentMillis = plannedBy == null ? 0 : plannedBy.elapsedMillis();
            attempt.timeOutAfter(Math.max(0, world.settings().timeoutMillis() - spentMillis));
        }
        plugins.starting();
    }

    private void askPluginsToStart() {
        if (state == JobState.READY) {
            plugins.ready(() -> advanceTo(JobState.RUNNING));
        }
    }

    private void startRanks() {
        startWorld(0);
        shutdown.ranksStarted();
        startup.watchRanksIfAwaited();
        if (world.settings().stdinRank() != JobSettings.STDIN_NONE) {
            stdio.allowInput(INPUT_WINDOW);
        }
        plugins.running();
    }

    void startWorld(int number) {
        send(new Message.Start(number, addresses.twins(), number == 0 ? plugins.rendezvous() : null));
    }

    private void endRanks() {
        cause.jobIsEnding();
        plugins.ending(cause.failure());
        shutdown.start();
    }

    private void drainOutput() {
        mergers.whenEmpty(() -> {
            mergers.flush();
            stdio.flush();
            advanceIfWritten();
        });
    }

    void advanceIfWritten() {
        if ((state == JobState.DRAINING || state == JobState.REPORTING) && !outputWaits()) {
            advanceTo(state == JobState.DRAINING ? JobState.REPORTING : JobState.OVER);
        }
    }

    private List<String> finalReport() {
        var lines = new ArrayList<>(cause.finalReport());
        lines.addAll(plugins.ended(cause.failure()));
        return lines;
    }

    /** Drops the links that are left, and writes the report past all output that still waits. */
    void abandon() {
        if (!state.isBefore(JobState.ABANDONED)) {
            return;
        }
        links.abort();
        cause.gaveUpWaiting();
        var lines = new ArrayList<>(state == JobState.REPORTING ? List.of() : finalReport());
        advanceTo(JobState.ABANDONED);
        if (stages.anyUnclean()) {
            lines.add("did not wait for " + stages.describeUnclean() + "; each host ends its own ranks");
        }
        reporter.sayPastOutput(lines);
    }

    @Override
    public void received(Message.Up message) {
        switch (message) {
            case Message.StateChanged changed -> hostAdvanced(changed.host(), changed.stage());
            case Message.Hardware hardware -> Objects.requireNonNull(survey).reported(hardware);
            case Message.HostAddresses told -> addresses.add(told.machine(), told.addresses());
            case Message.Request request -> ifRunning(() -> requests().run(request));
            case Message.WorldStateChanged changed -> ifRunning(() -> requests().worldAdvanced(changed));
            case Message.PrepareFailed failed -> prepareFailed(failed);
            case Message.Unreachable unreachable -> agents.takeBack(unreachable);
            case Message.Failed failed -> hostFailed(failed.host(), failed.failure());
            case Message.RankDied death -> rankDied(death);
            case Message.Signalled signalled -> shutdown.hostSignalled(signalled.host(), signalled.signal());
            case Message.Lost lost -> hostLost(lost);
            case Message.Notice notice -> reporter.notice(notice);
            case Message.Answer answer -> plugins.queries().answered(answer);
            case Message.Ended ended -> cause.ranksEnded(ended.rankCount(), ended.killedCount());
            case Message.WireupProgress progress -> {
                if (progress.world() == 0) {
                    startup.update(progress);
                } else {
                    requests().update(progress);
                }
            }
            case Message.InputTaken taken -> {
                if (taken.byteCount() != Message.InputTaken.ALL) {
                    stdio.allowInput(taken.byteCount() + INPUT_WINDOW);
                }
            }
            case Message.InputConsumed consumed -> stdio.inputConsumed(consumed.byteCount());
            case Message.Fence fence -> release(fence);
            case Message.Modex modex -> answerForLostHost(modex);
            // ChildLinks handles these itself.
            case Message.LeftFences _, Message.Output _, Message.Bye _, Message.Idle _, Message.SurveyOver _ -> {}
        }
    }

    @Override
    public void closed() {
        shutdown.linksClosed();
    }

    private void release(Message.Fence fence) {
        if (tolerance != null) {
            tolerance.fenceCompleted(fence.id());
        }
        send(new Message.FenceResult(fence.id(), fence.bytes()));
    }

    /** A Modex comes this far only when its host is lost. */
    private void answerForLostHost(Message.Modex modex) {
        if (!modex.isAnswer()) {
            send(new Message.Modex(
                    /* toHost= */ modex.fromHost(),
                    /* fromHost= */ modex.toHost(),
                    modex.requestId(),
                    true,
                    new byte[0]));
        }
    }

    private void hostAdvanced(int host, HostState stage) {
        stages.set(host, stage);
        plugins.reached(host, stage);
        reporter.sayIfVerbose(stages.nameOf(host) + ": " + stage.description());
        if (!stages.allAt(HostState.READY)) {
            endIfDone();
        } else if (fabricFailures != null) {
            fail(fabricFailures.failure(""));
        } else {
            advanceTo(JobState.READY);
        }
    }

    private void ifRunning(Runnable step) {
        if (state == JobState.RUNNING) {
            step.run();
            endIfDone();
        }
    }

    private void endIfDone() {
        if (state == JobState.RUNNING && stages.allDoneOrLost() && (requests == null || !requests.anyWorldRuns())) {
            advanceTo(JobState.ENDING);
        }
    }

    private RankRequests requests() {
        if (requests == null) {
            requests = new RankRequests(this, world, caller, timers, stages, stdio, agents);
        }
        return requests;
    }

    private void prepareFailed(Message.PrepareFailed failed) {
        if (failed.world() > 0) {
            ifRunning(() -> requests().prepareFailed(failed));
            return;
        }
        if (plugins.hostFailed(failed.host(), JobPlugin.HostFault.LACKS_FABRIC, failed.failure())) {
            return;
        }
        if (fabricFailures == null) {
            var hosts = new FabricFailures(world.job());
            timers.after(FabricFailures.WAIT_MILLIS, () -> fail(hosts.failure(stages.describeUnready())));
            fabricFailures = hosts;
        }
        fabricFailures.add(failed.host(), failed.failure());
    }

    @Override
    public void loginFailed(Message.Unreachable message) {
        attempt.unreachable(message.hosts().subList(0, 1));
        if (goesOnWithout(message.hosts().getFirst(), JobPlugin.HostFault.NO_LOGIN, message.failure())) {
            links.startFlat(message.hosts().subList(1, message.hosts().size()));
        } else {
            fail(message.failure());
        }
    }

    private boolean goesOnWithout(int host, JobPlugin.HostFault fault, Failure failure) {
        if (survey != null) {
            return fault == JobPlugin.HostFault.NO_LOGIN && survey.goesOnWithout(List.of(host), failure);
        }
        boolean handled = plugins.hostFailed(host, fault, failure) && state.isStarting();
        if (handled) {
            stages.set(host, HostState.CLEAN);
        }
        return handled;
    }

    private void hostFailed(int host, Failure failure) {
        if (!goesOnWithout(host, JobPlugin.HostFault.FAILED, failure)) {
            attempt.failed(host, failure);
            perform(cause.hostFailed(failure));
        }
    }

    private void rankDied(Message.RankDied death) {
        if (tolerance == null || !tolerance.survive(death, requests())) {
            hostFailed(death.host(), death.failure());
        }
    }

    private void perform(FirstCause.Action action) {
        switch (action) {
            case NONE -> {}
            case AWAIT_REAL_CAUSE -> timers.after(FirstCause.REAL_CAUSE_MILLIS, () -> perform(cause.takeHeld()));
            case REPORT_AND_GO_ON -> {
                say(cause.earlyReport());
                say("the other ranks go on; any that need that one may wait until you end the job");
            }
            case END_JOB ->
                plugins.beforeEnd(Objects.requireNonNull(cause.failure()), () -> advanceTo(JobState.ENDING));
        }
    }

    private void hostLost(Message.Lost lost) {
        lost.hosts().forEach(host -> stages.set(host, HostState.CLEAN));
        attempt.lost(lost, world.settings().lostAfterMillis());
        if (survey != null && survey.goesOnWithout(lost.hosts(), lost.failure())) {
            return;
        }
        if (tolerance != null && tolerance.survive(lost, requests())) {
            endIfDone();
            return;
        }
        plugins.hostFailed(lost.hosts().getFirst(), JobPlugin.HostFault.LOST, lost.failure());
        cause.hostLost(lost.failure());
        advanceTo(JobState.ENDING);
    }

    void fail(Failure failure) {
        cause.launcherFailed(failure);
        advanceTo(JobState.ENDING);
    }

    /** As {@link #fail}, but --restart starts no further attempt. */
    void failWithoutRestart(Failure failure) {
        cause.stopped(failure);
        advanceTo(JobState.ENDING);
    }

    void giveUpStart(Failure failure) {
        attempt.unreachable(stages.beingContacted());
        if (survey == null || !survey.goesOnWithoutUnheard(failure)) {
            fail(failure);
        }
    }

    private void timeOut() {
        // The timeout is recorded first, since the ranks may finish while a plug-in takes their stacks.
        // A restart's wait for slots doesn't count.
        Failure timeout =
                state == JobState.OVER ? null : cause.timedOut(world.settings().timeoutMillis());
        if (timeout != null) {
            plugins.beforeEnd(timeout, shutdown::endByTimeout);
        }
    }

    void blame(int host, Failure failure) {
        attempt.failed(host, failure);
        cause.found(failure);
        advanceTo(JobState.ENDING);
    }

    AttemptTracker attempt() {
        return attempt;
    }

    /** For INT, TERM and HUP, which end the job, and USR1 and USR2, which are only passed on. */
    public void signalled(Signal signal) {
        if (signal == Signal.USR1 || signal == Signal.USR2) {
            forward(signal, true);
        } else {
            endOnRequest(signal, "got SIG" + signal + ", and ended the job");
        }
    }

    /** Signals the ranks, or their whole process groups. The job goes on. */
    public void forward(Signal signal, boolean toGroups) {
        send(new Message.SendSignal(signal, toGroups));
    }

    /** {@code message} is for the report, and says who asked. */
    public void endOnRequest(Signal signal, String message) {
        shutdown.endOnRequest(signal, message);
    }

    public void suspend(boolean suspended) {
        timers.setPaused(suspended);
        send(new Message.Suspend(suspended));
    }

    void send(Message.Down message) {
        links.send(message);
    }

    void say(String line) {
        say(List.of(line));
    }

    void say(List<String> lines) {
        reporter.say(lines);
    }

    boolean outputWaits() {
        return !mergers.isEmpty() || !stdio.isWritten();
    }
}
