package dev.jrun.launcher.base.loop;

import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Processes.Command;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Starts a rank whose peak memory is to be measured. Linux counts the memory that a process had before its exec, which after
 * posix_spawn is the JVM's. So jrun-step, which is small, makes another child of this process, and that becomes the rank.
 */
final class SiblingStep {
    private SiblingStep() {}

    /** Returns the rank's id, once its exec has succeeded. */
    static int start(String stepPath, Command command, Reaper reaper, ProcessSpawner parent) throws Errno {
        Descriptors.Pair report = Descriptors.pipe();
        try {
            int pid = reaper.start(() -> spawn(stepPath, command, report), parent);
            ExecStep.checkExec(report.reader());
            return pid;
        } finally {
            Descriptors.close(report.reader());
        }
    }

    private static int spawn(String stepPath, Command command, Descriptors.Pair report) throws Errno {
        int step;
        try {
            step = Processes.spawn(
                    ExecStep.through(stepPath, command, report.writer(), "sibling", command.openFileLimit()));
        } finally {
            Descriptors.close(report.writer());
        }
        byte[] id = Descriptors.readBlocking(report.reader(), Integer.BYTES);
        return id.length == Integer.BYTES
                ? ByteBuffer.wrap(id).order(ByteOrder.nativeOrder()).getInt()
                : step;
    }
}
