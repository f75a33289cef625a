package dev.jrun.launcher.plan.job;

import dev.jrun.env.Framework;
import java.util.List;

/**
 * How a job is launched, watched and ended.
 *
 * @param scheduler the key of the scheduler that starts the agents, or empty; {@code remoteShells} then holds its
 *     starter
 * @param remoteShells commands that log in to a host, each a program and its first arguments; the first whose program
 *     exists is used
 * @param fabric the value of {@code --fabric}, or empty
 * @param fanout how many agents one process starts, and how many logins it has under way at once
 * @param reportsExits whether each rank's exit code is shown, even 0
 * @param faultTolerant whether the other ranks hear of a dead rank and go on, as ULFM has it
 * @param charmrun whether the command line is charmrun's, so that every rank is expected to check in
 * @param fixedAddresses whether charmrun's ranks start without address randomization, so that threads can migrate
 * @param backtrace whether the ranks get a library that prints a backtrace when they crash
 * @param measured whether each rank's use of CPU and memory will be reported
 * @param sharesHosts whether its bound ranks keep off the cores and GPUs of the user's other such jobs
 * @param framework the library whose variables the ranks get
 * @param umask the ranks', or {@link #UNSET} for the caller's
 * @param stdinRanks the ranks that get jrun's standard input
 * @param graceMillis the time between the first signal and KILL, or {@link #UNSET} for the default of each ending
 * @param timeoutMillis the limit on the whole job, or {@link #UNSET}
 * @param startTimeoutMillis the limit on the arrival of hosts and ranks, or {@link #UNSET} for a default on hosts only
 * @param lostAfterMillis how long a link may be silent
 */
public record JobSettings(
        LaunchMethod launchMethod,
        String scheduler,
        List<List<String>> remoteShells,
        Ports ports,
        String fabric,
        int fanout,
        boolean verbose,
        boolean reportsExits,
        boolean keepGoing,
        boolean faultTolerant,
        boolean charmrun,
        boolean fixedAddresses,
        boolean backtrace,
        boolean measured,
        boolean sharesHosts,
        Framework framework,
        int umask,
        List<RankRange> stdinRanks,
        long graceMillis,
        long timeoutMillis,
        long startTimeoutMillis,
        long lostAfterMillis,
        OutputStyle output) {

    public static final int UNSET = -1;
    public static final int STDIN_ALL = -1;
    public static final int STDIN_NONE = -2;

    public static final int DEFAULT_FANOUT = 32;
    public static final long DEFAULT_LOST_AFTER_MILLIS = 60_000;
    public static final long DEFAULT_HOST_START_MILLIS = 120_000;
    /** As under torchrun. A pod may first have to pull its image. */
    public static final long DEFAULT_JOIN_MILLIS = 600_000;

    /** Twice charmrun's limit. A Charm++ program does no work before it checks in. */
    public static final long DEFAULT_CHECK_IN_MILLIS = 120_000;

    /** The grace after a signal is long, because programs write a checkpoint when they are signalled. */
    public static final long DEFAULT_SIGNAL_GRACE_MILLIS = 30_000;

    public static final long DEFAULT_FAILURE_GRACE_MILLIS = 2_000;

    /** How the agent of another host is started. */
    public enum LaunchMethod {
        /** By ssh, rsh or a program like them. */
        REMOTE_SHELL,
        /** On this machine, whatever the host's name. */
        FORK,
        /** By itself: the same command runs there, with --join. */
        JOIN
    }

    /**
     * Where TCP links listen.
     *
     * @param device the network interface, or empty for any
     * @param first 0 for any port
     */
    public record Ports(String device, int first, int last) {
        public static final Ports ANY = new Ports("", 0, 0);
    }

    /** A range of ranks, with both ends included. */
    public record RankRange(int first, int last) {
        static boolean anyHolds(List<RankRange> ranges, int rank) {
            for (RankRange range : ranges) {
                if (rank >= range.first() && rank <= range.last()) {
                    return true;
                }
            }
            return false;
        }
    }

    /** Whether the job may go on after a rank has failed. */
    public boolean outlivesRanks() {
        return keepGoing || faultTolerant;
    }

    /** The limit on the arrival of hosts. */
    public long hostStartMillis() {
        if (startTimeoutMillis != UNSET) {
            return startTimeoutMillis;
        }
        return launchMethod == LaunchMethod.JOIN ? DEFAULT_JOIN_MILLIS : DEFAULT_HOST_START_MILLIS;
    }

    /** After a rank's failure or the timeout. torchrun leaves time for a checkpoint then too. */
    public long failureGraceMillis() {
        return graceMillisOr(framework == Framework.TORCH ? DEFAULT_SIGNAL_GRACE_MILLIS : DEFAULT_FAILURE_GRACE_MILLIS);
    }

    public long graceMillisOr(long defaultMillis) {
        return graceMillis == UNSET ? defaultMillis : graceMillis;
    }

    /** The one rank that gets input, or {@link #STDIN_NONE}, or {@link #STDIN_ALL} if any host may have a reader. */
    public int stdinRank() {
        if (stdinRanks.isEmpty()) {
            return STDIN_NONE;
        }
        RankRange range = stdinRanks.getFirst();
        return stdinRanks.size() == 1 && range.first() == range.last() ? range.first() : STDIN_ALL;
    }

    public boolean feedsStdinTo(int rank) {
        return RankRange.anyHolds(stdinRanks, rank);
    }
}
