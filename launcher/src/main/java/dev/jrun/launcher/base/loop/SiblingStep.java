package dev.jrun.launcher.base.loop;

import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Processes.Command;
import dev.jrun.posix.libc.Rlimit;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Starts a rank whose peak memory is to be measured. Linux counts the memory that a process had before its exec, which after
 * posix_spawn is the JVM's. So jrun-step, which is small, makes another child of this process, and that becomes the rank.
 */
final class SiblingStep {
    private SiblingStep() {}

    /** Returns the rank's id, once its exec has succeeded. {@code settings} are the step's further ones, or empty. */
    static int start(
            String stepPath,
            String settings,
            Command command,
            Reaper reaper,
            ProcessSpawner parent,
            Runnable checkWanted)
            throws Errno {
        Descriptors.Pair report = Descriptors.pipe();
        try {
            int pid = reaper.start(() -> spawn(stepPath, settings, command, report), parent);
            ExecStep.awaitReport(pid, report.reader(), checkWanted);
            return pid;
        } finally {
            Descriptors.close(report.reader());
        }
    }

    private static int spawn(String stepPath, String settings, Command command, Descriptors.Pair report) throws Errno {
        int step;
        try {
            step = Processes.spawn(ExecStep.through(
                    stepPath,
                    command,
                    report.writer(),
                    "sibling," + settings,
                    settings.isEmpty() ? command.openFileLimit() : Rlimit.UNLIMITED));
        } finally {
            Descriptors.close(report.writer());
        }
        byte[] id = Descriptors.readBlocking(report.reader(), Integer.BYTES);
        return id.length == Integer.BYTES
                ? ByteBuffer.wrap(id).order(ByteOrder.nativeOrder()).getInt()
                : step;
    }
}
