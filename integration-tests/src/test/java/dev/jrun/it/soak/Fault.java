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
    STALL_READER,
    /** The ring's member that took the job from its client. */
    KILL_OWN_MEMBER,
    /** One that has no part in the job. */
    KILL_OTHER_MEMBER,
    STOP_RING;

    /** Whether the job must still succeed, with all of its output. */
    boolean isHarmless() {
        return this == NONE || this == SHORT_CUT || this == STALL_READER || this == KILL_OTHER_MEMBER;
    }

    boolean needsRing() {
        return this == KILL_OWN_MEMBER || this == KILL_OTHER_MEMBER || this == STOP_RING;
    }

    boolean needsRemoteHost() {
        return this == KILL_AGENT || this == LONG_CUT || this == SHORT_CUT;
    }
}
