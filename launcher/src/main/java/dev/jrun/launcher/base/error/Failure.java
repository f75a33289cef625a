package dev.jrun.launcher.base.error;

import java.util.List;
import java.util.stream.Stream;

/**
 * A reason to end a job, as it will be reported.
 *
 * @param message one line that says what happened and where
 * @param lastLines what the rank or program at fault last wrote on its standard error
 * @param hint what to try, or empty
 * @param rank the rank at fault, such as "rank 3 on a", or empty
 * @param survivable whether {@code --keep-going} may let the other ranks go on
 * @param secondary whether the rank said that a peer is gone or late, so that the peer is the likely cause
 * @param stdoutLines what the rank last wrote on its standard output, if that may say why it failed
 */
public record Failure(
        int status,
        String message,
        List<String> lastLines,
        String hint,
        String rank,
        boolean survivable,
        boolean secondary,
        List<String> stdoutLines) {
    /** A failure that is no rank's. */
    public Failure(int status, String message, List<String> lastLines, String hint) {
        this(status, message, lastLines, hint, "", false, false, List.of());
    }

    public Failure(int status, String message, String hint) {
        this(status, message, List.of(), hint);
    }

    /** Of stdout, then of stderr. */
    public List<String> quotedLines() {
        return Stream.concat(stdoutLines.stream(), lastLines.stream()).toList();
    }

    public static Failure of(LaunchException fault) {
        return new Failure(fault.status(), fault.message(), fault.hint());
    }

    /** A failure of jrun's own, with status 125. */
    public static Failure ofJrun(String message, String hint) {
        return new Failure(ExitStatus.JRUN_FAILED, message, hint);
    }
}
