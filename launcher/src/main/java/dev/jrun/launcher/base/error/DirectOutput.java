package dev.jrun.launcher.base.error;

import static dev.jrun.posix.libc.Descriptors.STDERR;
import static dev.jrun.posix.libc.Descriptors.STDOUT;

import dev.jrun.launcher.base.process.ResourceShortage;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Signal;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What jrun writes while no job's output is in the way. */
public final class DirectOutput {
    /** Empty in an agent, whose stderr a program reads. */
    private static volatile Map<String, String> usersEnvironment = Map.of();

    private DirectOutput() {}

    /** Says that this process's stderr is the user's, who may want colour there. */
    public static void speakTo(Map<String, String> environment) {
        usersEnvironment = environment;
    }

    /** To stdout, as it is. Returns the exit status. */
    public static int print(String text) {
        return print(STDOUT, text);
    }

    /** To stdout, escaped. */
    public static int printLines(List<String> lines) {
        var text = new StringBuilder();
        lines.forEach(line -> text.append(ByteText.printable(line)).append('\n'));
        return print(text.toString());
    }

    /** To the stdout of the process that asked for a job. */
    public static int print(int stdout, String text) {
        try {
            Descriptors.writeFully(stdout, ByteText.bytes(text));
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
        say(STDERR, usersEnvironment, lines);
    }

    /** To the stderr of the process that asked for a job. */
    public static void say(int stderr, Map<String, String> environment, List<String> lines) {
        try {
            byte[] report = ReportLines.of(lines);
            Descriptors.writeFully(
                    stderr,
                    !lines.isEmpty() && ReportLines.wantsColour(stderr, environment)
                            ? ReportLines.inColour(report)
                            : report);
        } catch (Errno unwritable) {
            // There is nowhere left to say so.
        }
    }

    /** For a fault of jrun's own. A fault that comes of a resource limit is reported as that limit, with no stack trace. */
    public static void sayBug(int stderr, Throwable bug) {
        ResourceShortage shortage = ResourceShortage.of(bug);
        if (shortage != null) {
            say(stderr, Map.of(), List.of(shortage.problem(), shortage.remedy()));
            return;
        }
        var trace = new StringWriter();
        bug.printStackTrace(new PrintWriter(trace));
        var lines = new ArrayList<>(List.of("internal error. Please report it, with these lines:"));
        trace.toString().lines().forEach(line -> lines.add(line.strip()));
        say(stderr, Map.of(), lines);
    }
}
