package dev.jrun.launcher.job;

/**
 * How a job is launched, watched and ended.
 *
 * @param fanout how many agents one process starts, and how many logins it has under way at once
 * @param stdinRank the rank that gets jrun's standard input, or {@link #STDIN_ALL} or {@link #STDIN_NONE}
 * @param graceMillis the time between the first signal and KILL, or {@link #UNSET} for the default of each ending
 * @param timeoutMillis the limit on the whole job, or {@link #UNSET}
 * @param startTimeoutMillis the limit on the arrival of hosts and ranks, or {@link #UNSET} for a default on hosts only
 * @param lostAfterMillis how long a link may be silent
 */
public record Settings(
        int fanout,
        boolean verbose,
        boolean keepGoing,
        int stdinRank,
        long graceMillis,
        long timeoutMillis,
        long startTimeoutMillis,
        long lostAfterMillis,
        OutputStyle output) {

    public static final long UNSET = -1;
    public static final int STDIN_ALL = -1;
    public static final int STDIN_NONE = -2;

    public static final int DEFAULT_FANOUT = 32;
    public static final long DEFAULT_LOST_AFTER_MILLIS = 60_000;
    public static final long DEFAULT_HOST_START_MILLIS = 120_000;
    /** Programs write a checkpoint when they are signalled. */
    public static final long DEFAULT_SIGNAL_GRACE_MILLIS = 30_000;

    public static final long DEFAULT_FAILURE_GRACE_MILLIS = 2_000;

    public long graceMillisOr(long defaultMillis) {
        return graceMillis == UNSET ? defaultMillis : graceMillis;
    }

    public boolean feedsStdinTo(int rank) {
        return stdinRank == STDIN_ALL || stdinRank == rank;
    }
}
