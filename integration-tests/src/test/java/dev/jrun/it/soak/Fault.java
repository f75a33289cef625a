package dev.jrun.it.soak;

/** What the soak does to a job. */
enum Fault {
    NONE,
    KILL_RANK,
    KILL_AGENT,
    KILL_JRUN,
    SIGNAL_JRUN,
    LONG_CUT,
    SHORT_CUT,
    STALL_READER;

    /** Whether the job must still succeed, with all of its output. */
    boolean isHarmless() {
        return this == NONE || this == SHORT_CUT || this == STALL_READER;
    }

    boolean needsRemoteHost() {
        return this == KILL_AGENT || this == LONG_CUT || this == SHORT_CUT;
    }
}
