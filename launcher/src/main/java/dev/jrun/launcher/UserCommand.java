package dev.jrun.launcher;

import dev.jrun.launcher.base.error.DirectOutput;
import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.error.ReportLines;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.launcher.base.process.RawCommandLine;
import dev.jrun.launcher.cli.command.CommandLineReader;
import dev.jrun.launcher.cli.command.CommandNames;
import dev.jrun.launcher.cli.command.LaunchCommand;
import dev.jrun.launcher.cli.options.Command;
import dev.jrun.launcher.control.batch.HostLedger;
import dev.jrun.launcher.control.run.JobRunner;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.launcher.plan.job.JobSecrets;
import dev.jrun.launcher.plan.job.RingAvailability;
import dev.jrun.launcher.plan.slots.SlotDemand;
import dev.jrun.launcher.plan.slots.SlotLedger;
import dev.jrun.launcher.ring.admin.RingClient;
import dev.jrun.launcher.ring.mpd.MpdCleanup;
import dev.jrun.launcher.ring.mpd.MpdCommands;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Processes;
import dev.jrun.scheduler.Schedulers;
import java.util.List;

/** jrun as the user's command: runs a subcommand or a job, with this process's environment, directory and host. */
final class UserCommand {
    private final ProcessContext context;
    private final RawCommandLine commandLine;

    UserCommand(ProcessContext context, RawCommandLine commandLine) {
        this.context = context;
        this.commandLine = commandLine;
    }

    int run() throws Errno {
        DirectOutput.speakTo(commandLine.environment());
        try {
            CallerContext caller = caller();
            String name = RawCommandLine.fromStartScript(RawCommandLine.startScriptVariables(), "JRUN_NAME");
            List<String> arguments = CommandNames.argumentsOf(name, commandLine.arguments());
            if (CommandNames.isMpdCommand(name)) {
                return MpdCommands.run(name, arguments, new JobRunner(context, caller));
            }
            if (arguments.size() == 2 && arguments.getFirst().equals(MpdCleanup.FLAG)) {
                return MpdCleanup.end(context, arguments.getLast());
            }
            if (!arguments.isEmpty() && CommandNames.isSubcommand(name, arguments.getFirst())) {
                return Subcommands.run(
                        arguments.getFirst(), arguments.subList(1, arguments.size()), new JobRunner(context, caller));
            }
            var ring = new RingAvailability.Cold(
                    RawCommandLine.startScriptVariables().getOrDefault("JRUN_DECLINED", ""),
                    ringName -> RingClient.hostsOf(context, ringName));
            CallerContext reading = caller.withRing(ring).readingOnce();
            return new LaunchCommand(new JobRunner(context, caller), arguments)
                    .run(CommandLineReader.parse(name, arguments, reading), this::ledgerOf, offered ->
                            (Command.Launch) CommandLineReader.parse(name, arguments, reading.offering(offered)));
        } catch (LaunchException fault) {
            DirectOutput.say(ReportLines.lines(
                    Failure.of(JobSecrets.hideIn(fault, commandLine.arguments(), commandLine.environment()))));
            return fault.status();
        }
    }

    private SlotLedger ledgerOf(SlotDemand demand) {
        return demand.ring().isEmpty()
                ? new HostLedger(Schedulers.jobOf(commandLine.environment()))
                : RingClient.ledgerOf(context, demand.ring());
    }

    private CallerContext caller() {
        String hostName = Processes.hostName();
        return new CallerContext(
                commandLine.environment(),
                commandLine.directory(Processes.pid()),
                hostName,
                Processes.cpuCount(),
                FileSystem::read);
    }
}
