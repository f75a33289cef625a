package dev.jrun.launcher.runner;

import static dev.jrun.posix.libc.Descriptors.STDERR;
import static dev.jrun.posix.libc.Descriptors.STDOUT;

import dev.jrun.launcher.coordinator.Report;
import dev.jrun.launcher.job.ExitStatus;
import dev.jrun.launcher.job.LaunchException;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Signal;
import java.util.List;

/** What jrun writes while no job's output is in the way. */
public final class OwnOutput {
    private OwnOutput() {}

    /** To stdout, as it is. Returns the exit status. */
    public static int print(String text) {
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

    /** To stderr, escaped and with "jrun:" before each line. */
    public static void say(List<String> lines) {
        try {
            Descriptors.writeFully(STDERR, Report.of(lines));
        } catch (Errno unwritable) {
            // There is nowhere left to say so.
        }
    }
}
