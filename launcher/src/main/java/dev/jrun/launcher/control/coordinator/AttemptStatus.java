package dev.jrun.launcher.control.coordinator;

import dev.jrun.launcher.base.error.Failure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a job has gone so far, as far as that bears on running it again. Used on the coordinator's thread. */
public interface AttemptStatus {
    /**
     * What forbids another attempt, even if it was not the first cause: a signal, the timeout, the scheduler, a plug-in,
     * or a stream that failed.
     */
    @Nullable
    Failure restartBlocker();

    /** The hosts that were lost or could not be reached, in order. Hosts behind those in the tree are left out. */
    List<Integer> lostHosts();

    /** The hosts that a plug-in has found to be at fault. */
    List<Integer> faultyHosts();

    void markFaulty(int host);

    /** The host of the first cause, or -1. */
    int hostOfCause();

    /** The first cause says nothing against its host. */
    void clearHostOfCause();

    /** The lines that a plug-in has added to the first cause, such as the place of a crash. */
    List<String> details();

    void addDetails(List<String> lines);

    /** How much longer a lost host may still have ranks. Zero or less once no host can. */
    long lingerMillis();

    /** Brings the timeout forward, since earlier attempts have used some of the time. */
    void timeOutAfter(long millis);

    /** Long.MAX_VALUE if the job has no timeout. */
    long millisUntilTimeout();

    /** Whether the ranks have been told that their time is nearly over, so that another attempt is of no use. */
    boolean ranksWereWarned();

    void noteWarning();
}
