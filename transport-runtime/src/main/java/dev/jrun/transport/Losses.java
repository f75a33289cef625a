package dev.jrun.transport;

import dev.jrun.transport.backend.Operation;
import dev.jrun.transport.tcp.Watch;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** Which ranks are gone, as the backend and the watch have seen it, and which operations that ends. */
final class Losses {
    /** A lost rank's last messages have been read once the backend has been idle this long. */
    private static final long DRAIN_NANOS = 250_000_000;

    /** Other ranks may keep the backend busy for ever. */
    private static final long MAX_DRAIN_NANOS = 5_000_000_000L;

    private final Roster roster;
    private final Watch watch;
    private final Map<Integer, String> seenByBackend = new HashMap<>();
    private final Map<Integer, Long> drainingSinceNanos = new HashMap<>();
    private final BitSet lost = new BitSet();
    private final BitSet faulty = new BitSet();
    private final BitSet drained = new BitSet();
    private final BitSet reported = new BitSet();
    private int endsSeen;
    private boolean watchesAll;

    Losses(Roster roster, Watch watch) {
        this.roster = roster;
        this.watch = watch;
    }

    void add(int peer, String reason) {
        seenByBackend.putIfAbsent(peer, reason);
        lost.set(peer);
        // It can tell a death from a close.
        watch.watch(peer);
    }

    /** {@link Operation#ANY_PEER} has all watched. */
    void watch(int peer) {
        if (peer != Operation.ANY_PEER) {
            watch.watch(peer);
        } else if (!watchesAll) {
            watchesAll = true;
            for (int each = 0; each < roster.size(); each++) {
                watch.watch(each);
            }
        }
    }

    boolean isLost(int peer) {
        catchUp();
        return lost.get(peer);
    }

    private void catchUp() {
        int news = watch.newsCount();
        if (news != endsSeen) {
            endsSeen = news;
            watch.ends().forEach((peer, end) -> {
                lost.set(peer);
                faulty.set(peer, end.isFault());
            });
        }
    }

    /**
     * The lost rank that this operation can't do without, or -1. A collective needs all. A receive from any rank fails
     * once for each death, and whenever no other rank is left.
     */
    int inTheWayOf(Operation operation) {
        catchUp();
        if (Collectives.nameOf(operation.tag()) != null && !faulty.isEmpty()) {
            return faulty.nextSetBit(0);
        }
        if (operation.peer() != Operation.ANY_PEER) {
            return lost.get(operation.peer()) ? operation.peer() : -1;
        }
        for (int peer = faulty.nextSetBit(0); peer >= 0; peer = faulty.nextSetBit(peer + 1)) {
            if (!reported.get(peer)) {
                return peer;
            }
        }
        return lost.cardinality() == roster.size() - 1 ? lost.nextSetBit(0) : -1;
    }

    boolean isDrained(int peer, long now, long idleNanos) {
        long draining = now - drainingSinceNanos.computeIfAbsent(peer, _ -> now);
        if (Math.min(idleNanos, draining) > DRAIN_NANOS) {
            drained.set(peer);
        }
        return drained.get(peer) || draining > MAX_DRAIN_NANOS;
    }

    /** Such as "rank 1 on n2 died". */
    String report(int peer) {
        reported.set(peer);
        Watch.End end = watch.ends().get(peer);
        String seen = seenByBackend.get(peer);
        if (end == null) {
            return roster.name(peer) + ": " + seen;
        }
        return roster.name(peer) + " " + end.how() + (seen == null || !end.isFault() ? "" : " (" + seen + ")");
    }
}
