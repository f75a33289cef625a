package dev.jrun.launcher;

import static dev.jrun.posix.libc.Descriptors.STDERR;
import static dev.jrun.posix.libc.Descriptors.STDIN;
import static dev.jrun.posix.libc.Descriptors.STDOUT;

import dev.jrun.launcher.cli.Arguments;
import dev.jrun.launcher.cli.Caller;
import dev.jrun.launcher.cli.Recording;
import dev.jrun.launcher.cli.Request;
import dev.jrun.launcher.cli.Restarts;
import dev.jrun.launcher.console.Console;
import dev.jrun.launcher.coordinator.Aide;
import dev.jrun.launcher.coordinator.Report;
import dev.jrun.launcher.doctor.Preflight;
import dev.jrun.launcher.explain.Explainer;
import dev.jrun.launcher.hang.HangAide;
import dev.jrun.launcher.job.Failure;
import dev.jrun.launcher.job.Job;
import dev.jrun.launcher.job.LaunchException;
import dev.jrun.launcher.process.Invocation;
import dev.jrun.launcher.process.Machine;
import dev.jrun.launcher.records.Recorder;
import dev.jrun.launcher.restart.Attempts;
import dev.jrun.launcher.runner.OwnOutput;
import dev.jrun.launcher.runner.Runner;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Processes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** jrun as the user's command: it gives the command line and the coordinator this process's surroundings. */
final class UserCommand {
    private final Machine machine;
    private final Invocation invocation;

    UserCommand(Machine machine, Invocation invocation) {
        this.machine = machine;
        this.invocation = invocation;
    }

    int run() throws Errno {
        try {
            Caller caller = caller();
            List<String> words = invocation.arguments();
            if (!words.isEmpty() && !words.getFirst().startsWith("-")) {
                Subcommands.Subcommand subcommand = Subcommands.named(words.getFirst());
                if (subcommand != null) {
                    return subcommand.run(words.subList(1, words.size()), new Runner(machine, caller));
                }
            }
            Request request = Arguments.parse(words, caller);
            OwnOutput.say(request.warnings());
            return switch (request) {
                case Request.Print print -> OwnOutput.print(print.text());
                case Request.Launch launch -> launch(new Runner(machine, caller), launch);
            };
        } catch (LaunchException fault) {
            OwnOutput.say(Report.lines(Failure.of(fault)));
            return fault.status();
        }
    }

    private Caller caller() {
        String hostName = Processes.hostName();
        return new Caller(
                invocation.environment(), invocation.directory(), hostName, Processes.cpuCount(), FileSystem::read);
    }

    private int launch(Runner runner, Request.Launch request) throws Errno {
        Recording recording = request.recording();
        if (recording == null) {
            return launch(runner, request, null);
        }
        var recorder = new Recorder(recording, request.job(), invocation.arguments(), runner.caller());
        return recorder.record(() -> launch(runner, request, recorder));
    }

    private int launch(Runner runner, Request.Launch request, @Nullable Aide recorder) throws Errno {
        Job job = request.job();
        var console = new Console(machine.loop(), job, STDIN, STDOUT, STDERR);
        Restarts restarts = request.restarts();
        return restarts == null
                ? runner.run(job, console, aides(runner, request, recorder))
                : Attempts.run(runner, job, console, restarts, () -> aides(runner, request, recorder));
    }

    /** Those of one attempt. */
    private List<Aide> aides(Runner runner, Request.Launch request, @Nullable Aide recorder) {
        var aides = new ArrayList<Aide>();
        if (request.preflight()) {
            aides.add(new Preflight());
        }
        if (request.hangWatch() != null) {
            aides.add(new HangAide(request.hangWatch()));
        }
        if (recorder != null) {
            aides.add(recorder);
        }
        aides.add(new Explainer(runner.caller(), machine.jrunPath()));
        return aides;
    }
}
