package dev.jrun.launcher.net.stream;

import dev.jrun.launcher.base.loop.Timers;
import dev.jrun.launcher.base.loop.Timers.Timer;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Set;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes chunks from many sources in turn. Owned by the loop's thread.
 *
 * <p>An open line goes up like any chunk, and waits for its end in the launcher's {@link LineAssembler}. Only a line that
 * doesn't fit its host's {@link OpenLineBudget} is exclusive: every merger on its way stays with its source until the
 * line ends, for at most {@link #MAX_HOLD_MILLIS}, since a longer hold could deadlock a barrier. So long lines stay whole
 * in bounded memory however many ranks write them, and one credit window per link is enough: the rest of such a line
 * never waits behind output that is itself waiting for that line.
 */
public final class LineMerger {
    public static final long MAX_HOLD_MILLIS = 2_000;
    public static final int MAX_WHOLE_LINE_BYTES = 1 << 20;

    private final Timers timers;
    private final Sink sink;
    private final OpenLineBudget budget;
    private final Runnable onEmpty;
    /** The sources that have chunks queued, except the holder. */
    private final ArrayDeque<Source> waiting = new ArrayDeque<>();
    /** The writers whose open line has used up its hold. A progress bar would otherwise get a new hold at every step. */
    private final Set<Long> spentWriters = new HashSet<>();

    private @Nullable Source holder;
    private long holdingWriter;
    private long heldBytes;
    private long lineOpenSinceMillis;
    private Timer holdTimer = Timer.NONE;
    private boolean pumping;
    private long rankChunkCount;

    private record Arrival(Chunk chunk, long atMillis) {}

    /** One rank's stream, or one link. */
    public final class Source {
        private final ArrayDeque<Arrival> queue = new ArrayDeque<>(2);
        private final boolean link;
        private final int quota;
        private final IntConsumer consumed;
        private long queuedCost;
        private long throttledUntilMillis = Long.MIN_VALUE;

        private Source(boolean link, int quota, IntConsumer consumed) {
            this.link = link;
            this.quota = quota;
            this.consumed = consumed;
        }

        public void offer(Chunk chunk) {
            if (queue.isEmpty() && !equals(holder)) {
                waiting.add(this);
            }
            queue.add(new Arrival(chunk, timers.nowMillis()));
            queuedCost += chunk.cost();
            pump();
        }

        /** Whether the producer should pause. */
        public boolean isFull() {
            return queuedCost >= quota;
        }
    }

    /** {@code onEmpty} is called whenever all that was offered has gone to the sink. */
    LineMerger(Timers timers, Sink sink, OpenLineBudget budget, Runnable onEmpty) {
        this.timers = timers;
        this.sink = sink;
        this.budget = budget;
        this.onEmpty = onEmpty;
    }

    /** {@code consumed} is given the cost of each chunk that leaves the source's queue. */
    public Source addSource(int quota, IntConsumer consumed) {
        return new Source(false, quota, consumed);
    }

    /** As {@link #addSource}, for chunks that have been through their host's merger. */
    public Source addLink(int quota, IntConsumer consumed) {
        return new Source(true, quota, consumed);
    }

    public boolean isEmpty() {
        return waiting.isEmpty() && (holder == null || holder.queue.isEmpty());
    }

    /** How many of the ranks' chunks have gone to the sink. */
    long rankChunkCount() {
        return rankChunkCount;
    }

    public void pump() {
        if (pumping) {
            return;
        }
        pumping = true;
        Source next;
        while (sink.hasRoom() && (next = nextSource()) != null) {
            forward(next);
        }
        pumping = false;
        if (isEmpty()) {
            onEmpty.run();
        }
    }

    private @Nullable Source nextSource() {
        Source current = holder;
        if (current == null) {
            return waiting.poll();
        }
        Arrival next = current.queue.peek();
        boolean brokenBelow = next != null && next.chunk().writer() != holdingWriter;
        boolean tooLong = heldBytes > MAX_WHOLE_LINE_BYTES && !waiting.isEmpty();
        if (brokenBelow || tooLong || (next == null && holdHasRunOut())) {
            if (timers.nowMillis() - lineOpenSinceMillis >= MAX_HOLD_MILLIS) {
                spentWriters.add(holdingWriter);
            }
            release(current);
            return waiting.poll();
        }
        return next == null ? null : current;
    }

    /** A line is broken only when it has been open for the whole limit, and another has waited as long. */
    private boolean holdHasRunOut() {
        if (waiting.isEmpty()) {
            return false;
        }
        long sinceMillis = Math.max(
                lineOpenSinceMillis, waiting.getFirst().queue.getFirst().atMillis());
        long leftMillis = sinceMillis + MAX_HOLD_MILLIS - timers.nowMillis();
        if (leftMillis > 0 && holdTimer.equals(Timer.NONE)) {
            holdTimer = timers.after(leftMillis, () -> {
                holdTimer = Timer.NONE;
                pump();
            });
        }
        return leftMillis <= 0;
    }

    private void forward(Source source) {
        if (source.isFull()) {
            source.throttledUntilMillis = timers.nowMillis();
        }
        Arrival arrival = source.queue.removeFirst();
        Chunk chunk = source.link ? arrival.chunk() : budget.admit(arrival.chunk());
        source.queuedCost -= chunk.cost();
        if (!chunk.open() && !spentWriters.isEmpty()) {
            spentWriters.remove(chunk.writer());
        }
        if (chunk.end() == Chunk.End.OPEN_EXCLUSIVE && !spentWriters.contains(chunk.writer())) {
            hold(source, arrival);
        } else {
            release(source);
        }
        if (chunk.rank() != Chunk.JRUN) {
            rankChunkCount++;
        }
        sink.accept(chunk);
        source.consumed.accept(chunk.cost());
    }

    private void hold(Source source, Arrival arrival) {
        if (holder == null) {
            holder = source;
            holdingWriter = arrival.chunk().writer();
            heldBytes = 0;
            lineOpenSinceMillis = arrival.atMillis();
            holdTimer.cancel();
            holdTimer = Timer.NONE;
        }
        heldBytes += arrival.chunk().length();
        // Time in which flow control blocked the rank doesn't count against its hold.
        lineOpenSinceMillis = Math.max(lineOpenSinceMillis, source.throttledUntilMillis);
    }

    private void release(Source source) {
        holder = null;
        if (!source.queue.isEmpty()) {
            waiting.add(source);
        }
    }
}
