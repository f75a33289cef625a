package dev.jrun.launcher.cli.command;

import dev.jrun.env.Framework;
import dev.jrun.launcher.agent.main.JoinedAgent;
import dev.jrun.launcher.base.error.DirectOutput;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.cli.options.Command;
import dev.jrun.launcher.control.batch.AllocationClock;
import dev.jrun.launcher.control.console.Console;
import dev.jrun.launcher.control.coordinator.JobPlugin;
import dev.jrun.launcher.control.join.JoinServer;
import dev.jrun.launcher.control.load.LoadPlugin;
import dev.jrun.launcher.control.rendezvous.RendezvousPlugin;
import dev.jrun.launcher.control.restart.HostCheckPlugin;
import dev.jrun.launcher.control.run.JobRunner;
import dev.jrun.launcher.control.run.RestartLoop;
import dev.jrun.launcher.control.terminal.TerminalPlugin;
import dev.jrun.launcher.diag.cause.FailureDetails;
import dev.jrun.launcher.diag.cause.RealCauseFinder;
import dev.jrun.launcher.diag.doctor.Preflight;
import dev.jrun.launcher.diag.explain.Explainer;
import dev.jrun.launcher.diag.record.Recorder;
import dev.jrun.launcher.diag.watch.HangPlugin;
import dev.jrun.launcher.diag.watch.HangTimeout;
import dev.jrun.launcher.diag.watch.StacksAtSchedulersEnd;
import dev.jrun.launcher.diag.watch.TimeWarningPlugin;
import dev.jrun.launcher.diag.watch.Timing;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.OutputStyle;
import dev.jrun.launcher.plan.job.RecordSettings;
import dev.jrun.launcher.plan.job.RestartPolicy;
import dev.jrun.launcher.plan.job.StackDumpPolicy;
import dev.jrun.launcher.plan.slots.SlotDemand;
import dev.jrun.launcher.plan.slots.SlotLedger;
import dev.jrun.posix.libc.Errno;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Carries out a command line that has been read: it prints, or runs a job with the plug-ins that it asks for. */
public final class LaunchCommand {
    private final JobRunner runner;
    private final List<String> arguments;

    /** The first attempt's, which begins before any survey. */
    private @Nullable Timing firstTiming;

    private @Nullable RendezvousPlugin rendezvous;

    private @Nullable Admission admission;

    public LaunchCommand(JobRunner runner, List<String> arguments) {
        this.runner = runner;
        this.arguments = arguments;
    }

    /** As {@link #run(Command)}, once the job has its slots in the ledger that {@code ledgerOf} opens. */
    public int run(Command command, Function<SlotDemand, SlotLedger> ledgerOf, Admission.Planner planner) throws Errno {
        if (!(command instanceof Command.Launch launch) || launch.demand() == null) {
            return run(command);
        }
        try (var entry = new Admission(runner, ledgerOf, launch, planner)) {
            admission = entry;
            return run(entry.admit());
        }
    }

    /** Returns the exit status. It may throw a LaunchException. */
    public int run(Command command) throws Errno {
        runner.say(command.warnings());
        return switch (command) {
            case Command.Print print -> DirectOutput.print(runner.client().stdout(), print.text());
            case Command.Launch launch -> {
                int status = launch(launch);
                if (status == ExitStatus.NOT_FOUND) {
                    runner.say(CommandNames.suggestionFor(arguments.getFirst(), runner.caller()));
                }
                yield status;
            }
            case Command.Join join ->
                join.settings().index() == 0
                        ? coordinate(join)
                        : new JoinedAgent(runner.process(), join.settings()).run();
        };
    }

    /** As index 0. However the job ends, the others get its status. */
    private int coordinate(Command.Join join) throws Errno {
        var server = new JoinServer(
                runner.process().loop(), join.settings(), runner.caller().hostName());
        int status = ExitStatus.JRUN_FAILED;
        try {
            List<String> hosts = server.gather();
            runner.takeAgentsFrom(server, server.connector(), join.settings().host());
            status = run(join.plan().apply(hosts));
            return status;
        } catch (LaunchException fault) {
            status = fault.status();
            throw fault;
        } finally {
            server.finish(status);
        }
    }

    private int launch(Command.Launch command) throws Errno {
        runner.setAlias(command.alias());
        RecordSettings recording = command.recording();
        if (recording == null) {
            return launch(command, null);
        }
        var recorder = new Recorder(recording, command.job(), arguments, runner);
        return recorder.record(() -> launch(command, recorder));
    }

    private int launch(Command.Launch command, @Nullable Recorder recorder) throws Errno {
        JobSpec job = command.job();
        RestartPolicy restarts = command.restarts();
        firstTiming = command.timing() ? Timing.since(runner.client()) : null;
        if (command.pending() != null) {
            JobRunner.SurveyResult survey = runner.survey(
                    job,
                    command.pending(),
                    restarts != null && restarts.limit() > 0,
                    recorder == null ? List.of() : List.of(recorder.ofSurvey()));
            if (survey.job() == null) {
                return survey.status();
            }
            job = survey.job();
            if (recorder != null) {
                recorder.planned(job);
            }
            if (firstTiming != null) {
                firstTiming.surveyed();
            }
        }
        Console console;
        try {
            console = new Console(
                    runner.process().loop(),
                    job,
                    runner.client(),
                    runner.caller().environment());
        } catch (LaunchException fault) {
            if (command.pending() == null) {
                throw fault;
            }
            return runner.failSurvey(fault);
        }
        return restarts == null
                ? runner.run(job, console, plugins(command, recorder))
                : RestartLoop.run(
                        runner,
                        job,
                        console,
                        restarts,
                        () -> plugins(command, recorder),
                        admission == null ? (_, _) -> {} : admission::awaitSlotsOf);
    }

    /** The plug-ins of one attempt: only those that the command line asks for, and those that explain a failure. */
    private List<JobPlugin> plugins(Command.Launch command, @Nullable Recorder recorder) {
        var plugins = new ArrayList<JobPlugin>();
        if (admission != null) {
            plugins.add(admission);
        }
        RestartPolicy restarts = command.restarts();
        if (restarts != null && !restarts.hostCheck().isEmpty()) {
            plugins.add(new HostCheckPlugin(restarts.hostCheck()));
        }
        if (command.preflight()) {
            plugins.add(new Preflight());
        }
        addWatchers(command, plugins);
        if (recorder != null) {
            plugins.add(recorder);
        }
        if (command.summary() || recorder != null) {
            plugins.add(new LoadPlugin(
                    command.summary(),
                    runner.caller().environment(),
                    recorder == null ? _ -> {} : recorder::takeLoads));
        }
        if (command.job().settings().framework() != Framework.NONE) {
            rendezvous = rendezvous == null ? new RendezvousPlugin() : rendezvous;
            plugins.add(rendezvous);
        }
        if (command.job().settings().output().terminals().interactiveRank() != OutputStyle.RankTerminals.NO_RANK) {
            plugins.add(new TerminalPlugin(runner.client()));
        }
        plugins.add(new RealCauseFinder());
        plugins.add(new FailureDetails());
        plugins.add(new Explainer(runner.caller(), runner.process().jrunPath()));
        if (command.timing()) {
            plugins.add(firstTiming == null ? new Timing(System::nanoTime) : firstTiming);
        }
        firstTiming = null;
        return plugins;
    }

    private void addWatchers(Command.Launch command, List<JobPlugin> plugins) {
        StackDumpPolicy stacks = command.stackDumps();
        RestartPolicy restarts = command.restarts();
        EventLoop loop = runner.process().loop();
        if (stacks != null) {
            plugins.add(new HangPlugin(stacks));
        }
        if (stacks != null && stacks.hangMillis() > 0) {
            String checkpoint = restarts == null ? "" : restarts.checkpoint();
            plugins.add(new HangTimeout(stacks.hangMillis(), checkpoint, loop));
        }
        if (stacks != null && stacks.atSchedulersEnd()) {
            plugins.add(new StacksAtSchedulersEnd(new AllocationClock(loop, runner.caller())));
        }
        if (command.warning() != null) {
            plugins.add(new TimeWarningPlugin(command.warning(), new AllocationClock(loop, runner.caller())));
        }
    }
}
