package dev.jrun.launcher.ring.admin;

import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.launcher.control.run.JobRunner;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Runs a few jobs that do nothing on a new ring, so that the user's first job meets compiled code. */
final class RingWarmUp {
    private static final int JOB_COUNT = 4;

    private static final String ARGUMENTS =
            "--launcher ring --timeout 2 --grace 0 --oversubscribe --bind-to none -wdir / -np 16 /bin/true";

    private RingWarmUp() {}

    /** Stops at a job that fails, and says nothing: the user's own job will tell what is wrong. */
    static void run(JobRunner runner, String ringName) {
        ProcessContext process = runner.process();
        var command = new ArrayList<>(List.of(process.commandPath(), "--ring", ringName));
        command.addAll(List.of(ARGUMENTS.split(" ")));
        // The user's settings, such as JRUN_RECORD_DIR, are for the user's jobs.
        var environment = new HashMap<>(runner.caller().environment());
        environment.keySet().removeIf(name -> name.startsWith("JRUN_"));
        for (int job = 0; job < JOB_COUNT; job++) {
            if (!RingClient.<Boolean>await(process.loop(), then -> start(process, command, environment, then))) {
                return;
            }
        }
    }

    private static void start(
            ProcessContext process, List<String> command, Map<String, String> environment, Consumer<Boolean> onEnd) {
        try {
            int nothing = FileSystem.openNull();
            try {
                var _ = process.spawner()
                        .startHelper(
                                command,
                                ProcessContext.entries(environment),
                                List.of(nothing, nothing, nothing),
                                exit -> onEnd.accept(ExitStatus.of(exit) == ExitStatus.SUCCESS));
            } finally {
                Descriptors.close(nothing);
            }
        } catch (Errno refused) {
            onEnd.accept(false);
        }
    }
}
