package dev.jrun.launcher;

import static dev.jrun.posix.libc.Descriptors.STDERR;
import static dev.jrun.posix.libc.Descriptors.STDIN;
import static dev.jrun.posix.libc.Descriptors.STDOUT;

import dev.jrun.env.Forwarding;
import dev.jrun.launcher.agent.LocalConnector;
import dev.jrun.launcher.batch.Batch;
import dev.jrun.launcher.cli.Arguments;
import dev.jrun.launcher.cli.Caller;
import dev.jrun.launcher.cli.Request;
import dev.jrun.launcher.console.Console;
import dev.jrun.launcher.coordinator.Connectors;
import dev.jrun.launcher.coordinator.Coordinator;
import dev.jrun.launcher.coordinator.Report;
import dev.jrun.launcher.job.ExitStatus;
import dev.jrun.launcher.job.Failure;
import dev.jrun.launcher.job.Inheritance;
import dev.jrun.launcher.job.Job;
import dev.jrun.launcher.job.Launch;
import dev.jrun.launcher.job.LaunchException;
import dev.jrun.launcher.job.Settings;
import dev.jrun.launcher.login.SshConnector;
import dev.jrun.launcher.loop.EventLoop;
import dev.jrun.launcher.process.Invocation;
import dev.jrun.launcher.process.Machine;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Limit;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Signal;
import dev.jrun.posix.libc.Terminals;
import java.util.HexFormat;
import java.util.List;

/** jrun as the user's command: it gives the command line and the coordinator this process's surroundings. */
final class UserCommand {
    private static final int JOB_ID_BYTES = 8;

    private final Machine machine;
    private final Invocation invocation;

    UserCommand(Machine machine, Invocation invocation) {
        this.machine = machine;
        this.invocation = invocation;
    }

    int run() throws Errno {
        try {
            Caller caller = caller();
            Request request = Arguments.parse(invocation.arguments(), caller);
            say(request.warnings());
            return switch (request) {
                case Request.Print print -> print(print.text());
                case Request.Launch launch -> launch(launch.job(), caller);
            };
        } catch (LaunchException fault) {
            say(Report.lines(Failure.of(fault)));
            return fault.status();
        }
    }

    private Caller caller() {
        String hostName = FileSystem.readOrEmpty("/proc/sys/kernel/hostname").trim();
        return new Caller(
                invocation.environment(), invocation.directory(), hostName, Processes.cpuCount(), FileSystem::read);
    }

    private static int print(String text) {
        try {
            Descriptors.writeFully(STDOUT, ByteText.bytes(text));
            return ExitStatus.SUCCESS;
        } catch (Errno error) {
            if (error.code() == Errno.EPIPE) {
                return ExitStatus.ofSignal(Signal.PIPE.number());
            }
            throw new LaunchException("cannot write to stdout: " + error.getMessage(), "");
        }
    }

    private int launch(Job job, Caller caller) throws Errno {
        EventLoop loop = machine.loop();
        String id = HexFormat.of().formatHex(FileSystem.read("/dev/urandom", JOB_ID_BYTES));
        var launch = new Launch(id, job, inheritance(job.settings()));
        var console = new Console(loop, job, STDIN, STDOUT, STDERR);
        var jobControl = new JobControl(loop);
        var ownHost = new Machine(
                loop,
                machine.children(),
                Forwarding.keptOnOwnHost(machine.environment(), job.forwarded()),
                machine.jrunPath());
        jobControl.control(new Coordinator(
                launch, caller, loop, console, connectors(launch, caller, ownHost), List.of(), loop::stop));
        return loop.run();
    }

    private Connectors connectors(Launch launch, Caller caller, Machine ownHost) {
        var own = new LocalConnector(ownHost);
        if (!launch.settings().scheduler().isEmpty()) {
            var batch = new Batch(machine, launch.settings(), caller);
            return new Connectors(own, batch.connector(), batch);
        }
        boolean forks = launch.settings().launchMethod() == Settings.LaunchMethod.FORK;
        return new Connectors(own, new SshConnector(launch, forks ? ownHost : machine, true), null);
    }

    private static Inheritance inheritance(Settings settings) {
        int umask = Processes.setUmask(0);
        Processes.setUmask(umask);
        return new Inheritance(
                settings.umask() == Settings.UNSET ? umask : settings.umask(),
                Limit.STACK.soft(),
                Limit.CORE.soft(),
                Limit.LOCKED_MEMORY.soft(),
                settings.output().showsStdout() ? Terminals.size(STDOUT) : null,
                settings.output().joinsStreams() || FileSystem.nameOf(STDOUT).equals(FileSystem.nameOf(STDERR)));
    }

    static void say(List<String> lines) {
        try {
            Descriptors.writeFully(STDERR, Report.of(lines));
        } catch (Errno unwritable) {
            // There is nowhere left to say so.
        }
    }
}
