package dev.jrun.launcher.plan.slots;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One job's access to the ledger of its ring or allocation. The job's entry goes when this is closed, or its process ends.
 * All calls are on the job's thread. Hosts are named as the ring or the scheduler names them.
 */
public interface SlotLedger extends AutoCloseable {
    /** What is to happen if a claim doesn't fit. */
    enum Otherwise {
        /** Nothing is entered. */
        NOTHING,
        /** The job keeps or takes its place in the queue. It also stays there if it fits, while an earlier job waits for one of its hosts. */
        QUEUE,
        ENTER_ANYWAY
    }

    /**
     * A claim on some hosts.
     *
     * @param room all that those hosts have
     * @param anyHost whether the job would take other hosts too
     */
    record Request(Map<String, Share> claim, Map<String, Share> room, boolean anyHost, Otherwise otherwise) {
        public static Request entering(Map<String, Share> claim) {
            return new Request(claim, Map.of(), false, Otherwise.ENTER_ANYWAY);
        }
    }

    /** {@code busy} is what other jobs hold, and {@code ahead} how many of them come first in the queue. */
    record Reply(boolean granted, Map<String, Share> busy, int ahead) {}

    /** Checks and enters a claim in one step. Null if the ledger can't be reached just now. It may run the loop. */
    @Nullable
    Reply ask(Request request);

    /** For a running job whose hosts have changed. It doesn't wait. */
    void replace(Map<String, Share> claim);

    @Override
    void close();
}
