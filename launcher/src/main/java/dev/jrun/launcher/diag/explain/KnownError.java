package dev.jrun.launcher.diag.explain;

import java.util.List;

/**
 * One known error. A text that the catalogue doesn't give is empty.
 *
 * @param patterns a rank shows the error if a line of its output matches one of these, and none matches {@code unless}
 * @param signal a rank that this signal kills shows it too; or 0
 * @param variables those whose values in the ranks' environment are evidence
 * @param otherwise what to try when the check speaks against the usual cause
 */
record KnownError(
        String name,
        Kind kind,
        List<LinePattern> patterns,
        List<LinePattern> unless,
        int signal,
        HostCheckKind check,
        Blame blame,
        List<String> variables,
        String meaning,
        String cause,
        String remedy,
        String otherwise) {

    /** Whether the error points at the host that shows it, so that a restart replaces that host. */
    enum Blame {
        NONE,
        HOST
    }

    /** How a message bears on a failure, the weightiest first. */
    public enum Kind {
        /** The error stops the rank that prints it. */
        ERROR,
        /** A peer doesn't answer. It may be dead, or the way to it broken. */
        NO_REPLY,
        /** The rank waited for its peers until a time limit. */
        WAITED,
        /** A peer is gone. */
        CONSEQUENCE,
        /** Something is wrong, but the rank may go on. */
        SYMPTOM,
        /** Jobs succeed in spite of it, at worst slowly. */
        WARNING,
        OFF;

        public boolean countsAfter(FailureKind ending) {
            return switch (this) {
                case ERROR, NO_REPLY, WAITED, SYMPTOM -> true;
                // Had a peer really gone, its death would have ended the job.
                case CONSEQUENCE -> ending == FailureKind.RANK_FAILED;
                case WARNING -> ending == FailureKind.TIMEOUT;
                case OFF -> false;
            };
        }

        public boolean blamesPeer() {
            return this == NO_REPLY || this == WAITED || this == CONSEQUENCE;
        }
    }
}
