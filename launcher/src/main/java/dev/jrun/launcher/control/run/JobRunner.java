package dev.jrun.launcher.control.run;

import dev.jrun.env.EnvForwarding;
import dev.jrun.launcher.agent.ranks.InProcessConnector;
import dev.jrun.launcher.base.error.DirectOutput;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.process.ClientProcess;
import dev.jrun.launcher.base.process.LocalClientProcess;
import dev.jrun.launcher.base.process.ProcessAttributes;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.launcher.control.batch.SchedulerLaunch;
import dev.jrun.launcher.control.coordinator.Connectors;
import dev.jrun.launcher.control.coordinator.Coordinator;
import dev.jrun.launcher.control.coordinator.HostSurvey;
import dev.jrun.launcher.control.coordinator.JobPlugin;
import dev.jrun.launcher.control.coordinator.JobState;
import dev.jrun.launcher.control.coordinator.JobStdio;
import dev.jrun.launcher.control.coordinator.SchedulerLauncher;
import dev.jrun.launcher.control.socket.ControlService;
import dev.jrun.launcher.control.socket.ControlSocket;
import dev.jrun.launcher.net.ssh.SshConnector;
import dev.jrun.launcher.net.tree.Connector;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.launcher.plan.job.JobSettings;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.OutputStyle;
import dev.jrun.launcher.plan.job.WorldSpec;
import dev.jrun.launcher.plan.placement.PendingPlan;
import dev.jrun.posix.RandomBytes;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Rlimit;
import dev.jrun.posix.libc.Signal;
import dev.jrun.posix.libc.Terminals;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs each attempt's coordinator, with the limits and signals of the job's client. Owned by the loop's thread. */
public final class JobRunner {
    private static final int JOB_ID_BYTES = 8;

    private final ProcessContext process;
    private final CallerContext caller;
    private final ClientProcess client;
    private final @Nullable Function<WorldSpec, Connector> ring;
    private @Nullable SignalHandler signals;
    private @Nullable SchedulerLaunch scheduler;
    private @Nullable Joined joined;
    private @Nullable String alias;
    private boolean startsRing;
    private @Nullable String dismissal;

    /** A survey whose agents wait for the job's first attempt. */
    private @Nullable Surveyed surveyed;

    /** The last attempt, while its agents wait for the next. */
    private @Nullable Coordinator earlier;

    private record Joined(SchedulerLauncher launcher, Connector connector, String address) {}

    private record Surveyed(HostSurvey survey, String id, ControlSocket socket) {}

    public JobRunner(ProcessContext process, CallerContext caller) {
        this(process, caller, new LocalClientProcess(process.loop()), null);
    }

    /** {@code ring} gives a job's way to the other members, or is null for a cold launch. */
    public JobRunner(
            ProcessContext process,
            CallerContext caller,
            ClientProcess client,
            @Nullable Function<WorldSpec, Connector> ring) {
        this.client = client;
        this.ring = ring;
        this.process = process;
        this.caller = caller;
    }

    public ProcessContext process() {
        return process;
    }

    public CallerContext caller() {
        return caller;
    }

    public ClientProcess client() {
        return client;
    }

    /** On the client's stderr, while no attempt runs. */
    public void say(List<String> lines) {
        DirectOutput.say(client.stderr(), caller.environment(), lines);
    }

    /** The last INT, TERM or HUP, even if it came when a job was ending for another reason. */
    public @Nullable Signal interruption() {
        return signals == null ? null : signals.interruption();
    }

    /** Says that the job's agents will start a ring's members, which must outlive each other's hosts. */
    public void startsRing() {
        startsRing = true;
    }

    /** For hosts that have joined by themselves, and know this one as {@code address}. */
    public void takeAgentsFrom(SchedulerLauncher launcher, Connector connector, String address) {
        joined = new Joined(launcher, connector, address);
    }

    /** Lets the scheduler's starters of the running job, if it has any, outlive this process. */
    public void keepStarters() {
        if (scheduler != null) {
            scheduler.keepStarters();
        }
    }

    /** Ends the job as TERM would, but with this cause in its report. */
    public void dismiss(String message) {
        dismissal = message;
        if (signals != null) {
            signals.dismiss(message);
        }
    }

    /** For a job that waits to start: throws a {@link LaunchException} if it has been dismissed. */
    public void checkWanted() {
        if (dismissal != null) {
            throw new LaunchException(dismissal, "");
        }
    }

    /** The name by which jrun ps knows the jobs that run from now on. */
    public void setAlias(@Nullable String name) {
        alias = name;
    }

    /** The control socket of one job, for all its attempts. */
    public ControlSocket newSocket() {
        return surveyed != null
                ? surveyed.socket()
                : new ControlSocket(process.loop(), new ControlService(client.pid(), alias, caller.environment()));
    }

    /**
     * Runs the loop until the hosts have reported and the job is planned. The next attempt runs on the same agents.
     *
     * @param provisional the job as planned without the reports
     * @param observers hear how the survey ends, if it ends the job
     */
    public SurveyResult survey(JobSpec provisional, PendingPlan plan, boolean restartable, List<JobPlugin> observers)
            throws Errno {
        EventLoop loop = process.loop();
        ControlSocket socket = newSocket();
        var world = new WorldSpec(RandomBytes.hex(JOB_ID_BYTES), provisional, attributes(provisional.settings()));
        var asked = new WorldSpec(world.id(), provisional.toSurvey(plan.firstHosts()), world.attributes());
        Coordinator coordinator =
                coordinator(asked, connectors(world), new SurveyStdio(client.stderr()), observers, socket);
        HostSurvey survey = coordinator.startSurvey(plan, restartable, () -> loop.stop(ExitStatus.SUCCESS));
        // A failure can come in the same turn of the loop as the plan.
        while (true) {
            int status = loop.run();
            if (survey.job() != null) {
                surveyed = new Surveyed(survey, world.id(), socket);
                return new SurveyResult(survey.job(), status);
            }
            if (coordinator.state() == JobState.OVER) {
                socket.close(status);
                return new SurveyResult(null, status);
            }
        }
    }

    /** In place of an attempt: ends the survey's agents in good order, reports the fault, and returns the exit status. */
    public int failSurvey(LaunchException fault) {
        Surveyed ended = Objects.requireNonNull(surveyed);
        surveyed = null;
        process.loop().execute(() -> ended.survey().fail(Failure.of(fault)));
        int status = process.loop().run();
        ended.socket().close(status);
        return status;
    }

    /** The planned job, or else the exit status. */
    public record SurveyResult(@Nullable JobSpec job, int status) {}

    /** What a survey has used of the time limit of the attempt that comes next. */
    long surveyMillis() {
        return surveyed == null ? 0 : surveyed.survey().elapsedMillis();
    }

    /** Runs the loop until the job is over, and returns its status. */
    public int run(JobSpec job, JobStdio stdio, List<JobPlugin> plugins) throws Errno {
        ControlSocket socket = newSocket();
        int status = runAttempt(job, stdio, plugins, socket, false);
        socket.close(status);
        return status;
    }

    /**
     * As {@link #run}, but the socket stays open, so that no request is lost between two attempts.
     *
     * @param mayRestart whether to keep the agents after a failure, until the next attempt or {@link #dismissAgents}
     */
    int runAttempt(JobSpec job, JobStdio stdio, List<JobPlugin> plugins, ControlSocket socket, boolean mayRestart)
            throws Errno {
        String id = surveyed == null ? RandomBytes.hex(JOB_ID_BYTES) : surveyed.id();
        var world = new WorldSpec(id, job, attributes(job.settings()));
        Coordinator coordinator = coordinator(world, connectors(world), stdio, plugins, socket);
        // A ring's members and hosts that have joined stay anyway.
        if (mayRestart && ring == null && joined == null) {
            coordinator.expectRestart();
        }
        if (surveyed != null) {
            coordinator.startAfter(surveyed.survey());
            surveyed = null;
        } else if (earlier != null) {
            coordinator.startAfter(earlier);
        } else {
            coordinator.start();
        }
        int status = process.loop().run();
        earlier = coordinator.hasKeptAgents() ? coordinator : null;
        return status;
    }

    /** Runs the loop until the agents that the last attempt kept are gone. */
    void dismissAgents() {
        Coordinator last = earlier;
        if (last != null) {
            earlier = null;
            EventLoop loop = process.loop();
            loop.execute(() -> last.dismissAgents(() -> loop.stop(ExitStatus.SUCCESS)));
            var _ = loop.run();
        }
    }

    /** The coordinator gets the client's signals and requests once the loop runs, and stops the loop with its status. */
    private Coordinator coordinator(
            WorldSpec world, Connectors connectors, JobStdio stdio, List<JobPlugin> plugins, ControlSocket socket) {
        EventLoop loop = process.loop();
        if (signals == null) {
            signals = new SignalHandler(loop, client);
            signals.start();
        }
        SignalHandler handler = signals;
        var allPlugins = new ArrayList<>(plugins);
        allPlugins.add(socket.service());
        allPlugins.add(socket);
        var coordinator = new Coordinator(world, caller, loop, stdio, connectors, allPlugins, status -> {
            handler.release();
            loop.stop(status);
        });
        socket.service().attach(coordinator);
        handler.control(coordinator);
        return coordinator;
    }

    private Connectors connectors(WorldSpec world) {

        ProcessContext ownHost = joined != null
                ? process
                : process.withEnvironment(EnvForwarding.keptOnOwnHost(
                        process.environment(), world.job().forwarded()));
        Connector own = InProcessConnector.inLauncher(ownHost);
        if (joined != null) {
            return new Connectors(own, joined.connector(), joined.launcher());
        }
        if (ring != null) {
            return new Connectors(own, ring.apply(world), null);
        }
        if (!world.settings().scheduler().isEmpty()) {
            if (scheduler == null || (surveyed == null && earlier == null)) {
                scheduler = new SchedulerLaunch(process, world.settings(), caller, startsRing);
            }
            return new Connectors(own, scheduler.connector(), scheduler);
        }
        boolean forks = world.settings().launchMethod() == JobSettings.LaunchMethod.FORK;
        return new Connectors(own, new SshConnector(world, forks ? ownHost : process, true), null);
    }

    private ProcessAttributes attributes(JobSettings settings) {
        return new ProcessAttributes(
                settings.umask() == JobSettings.UNSET ? client.umask() : settings.umask(),
                client.softLimit(Rlimit.STACK),
                client.softLimit(Rlimit.CORE),
                client.softLimit(Rlimit.LOCKED_MEMORY),
                settings.output().showsStdout() ? Terminals.size(client.stdout()) : null,
                sharesOneFile(settings.output()),
                EnvForwarding.ownAccount(),
                joined == null ? caller.hostName() : joined.address());
    }

    private boolean sharesOneFile(OutputStyle output) {
        return output.joinsStreams()
                || FileSystem.nameOf(client.stdout()).equals(FileSystem.nameOf(client.stderr()))
                || FileSystem.standardStreamAt(output.stdoutFile()) == Descriptors.STDERR
                || FileSystem.standardStreamAt(output.stderrFile()) == Descriptors.STDOUT;
    }
}
