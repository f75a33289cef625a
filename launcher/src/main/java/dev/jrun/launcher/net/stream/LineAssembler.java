package dev.jrun.launcher.net.stream;

import static dev.jrun.launcher.net.stream.LineMerger.MAX_HOLD_MILLIS;
import static dev.jrun.launcher.net.stream.LineMerger.MAX_WHOLE_LINE_BYTES;

import dev.jrun.launcher.base.loop.Timers;
import dev.jrun.launcher.base.loop.Timers.Timer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps lines whole at the end of one output channel, without ever making a rank wait for another's. Owned by the loop's thread.
 *
 * <ol>
 *   <li>An open line is <i>kept</i>, and finished lines go ahead of it. It follows when it ends.
 *   <li>It may be a prompt, so it is <i>shown</i> unfinished once the other writers are silent, as {@link Medium} says.
 *   <li>Finished lines are then <i>deferred</i> until the shown line ends.
 *   <li>The shown line is <i>broken</i> when other output has waited {@link LineMerger#MAX_HOLD_MILLIS} for it, or fills
 *       the buffer. Its rest is kept as in step 1, but defers nothing again. The console adds the newline.
 * </ol>
 *
 * <p>A line that outgrows {@link LineMerger#MAX_WHOLE_LINE_BYTES} is written as it is, and counts as broken. No wait
 * runs while the sink is full or an exclusive line has the links, since the rest of a line may then be queued below.
 */
final class LineAssembler implements Sink {
    static final int MAX_DEFERRED_COST = 8 << 20;

    /** Smaller pieces are joined, so that a line of single bytes takes no more memory than its length. */
    private static final int SMALL_BYTES = 1024;

    private final Timers timers;
    private final Sink sink;
    private final Medium medium;
    private final long maxKeptBytes;
    private final Map<Long, Line> open = new HashMap<>();
    /** The open lines that have pieces, oldest first. */
    private final LinkedHashSet<Line> kept = new LinkedHashSet<>();

    private final ArrayDeque<Chunk> deferred = new ArrayDeque<>();
    private @Nullable Line shown;
    private long keptBytes;
    private long deferredCost;
    private long deferredSinceMillis;
    private long lastWriter = Long.MIN_VALUE;
    private long lastChunkMillis;
    /** When the last chunk came that was not {@link #lastWriter}'s, or else the first of all. */
    private long lastOtherMillis;

    private long throttledUntilMillis = Long.MIN_VALUE;
    private long exclusiveUntilMillis = Long.MIN_VALUE;
    private boolean sinkWasFull;
    private Timer timer = Timer.NONE;
    private long timerDueMillis = Long.MAX_VALUE;

    private static final class Line {
        final long writer;
        final ArrayDeque<Chunk> pieces = new ArrayDeque<>(2);
        int length;
        long keptSinceMillis;
        long exclusiveSinceMillis = Long.MAX_VALUE;
        boolean broken;

        Line(long writer) {
            this.writer = writer;
        }
    }

    /** {@code budgetBytes} is the sum of the hosts' shares. */
    LineAssembler(Timers timers, Sink sink, Medium medium, long budgetBytes) {
        this.timers = timers;
        this.sink = sink;
        this.medium = medium;
        // An exclusive line comes on top of the shares, and is only too long after one more chunk.
        maxKeptBytes = budgetBytes + 2L * MAX_WHOLE_LINE_BYTES;
    }

    @Override
    public boolean hasRoom() {
        return sink.hasRoom();
    }

    @Override
    public void accept(Chunk chunk) {
        noteArrival(chunk);
        if (chunk.open()) {
            extend(chunk);
        } else {
            finish(chunk);
        }
        update();
    }

    private void noteArrival(Chunk chunk) {
        long nowMillis = timers.nowMillis();
        if (chunk.writer() != lastWriter) {
            lastOtherMillis = lastWriter == Long.MIN_VALUE ? nowMillis : lastChunkMillis;
            lastWriter = chunk.writer();
        }
        lastChunkMillis = nowMillis;
        exclusiveUntilMillis = Math.min(exclusiveUntilMillis, nowMillis);
    }

    private void extend(Chunk chunk) {
        Line line = open.get(chunk.writer());
        if (line == null) {
            line = new Line(chunk.writer());
            open.put(line.writer, line);
        }
        if (chunk.end() == Chunk.End.OPEN_EXCLUSIVE) {
            line.exclusiveSinceMillis = Math.min(line.exclusiveSinceMillis, lastChunkMillis);
            long untilMillis = Math.max(line.exclusiveSinceMillis, throttledUntilMillis) + MAX_HOLD_MILLIS;
            exclusiveUntilMillis = Math.max(exclusiveUntilMillis, untilMillis);
        }
        if (line.equals(shown)) {
            sink.accept(chunk);
        } else {
            keep(line, chunk);
        }
        line.length += chunk.length();
        if (line.length > MAX_WHOLE_LINE_BYTES) {
            line.length = 0;
            line.exclusiveSinceMillis = Long.MAX_VALUE;
            giveUp(line);
        }
        while (keptBytes > maxKeptBytes) {
            giveUp(kept.getFirst());
        }
    }

    private void keep(Line line, Chunk chunk) {
        if (kept.add(line)) {
            line.keptSinceMillis = lastChunkMillis;
        }
        byte[] bytes = chunk.bytes();
        keptBytes += bytes.length;
        if (!line.pieces.isEmpty() && line.pieces.getLast().length() + bytes.length <= SMALL_BYTES) {
            byte[] start = line.pieces.removeLast().bytes();
            byte[] both = Arrays.copyOf(start, start.length + bytes.length);
            System.arraycopy(bytes, 0, both, start.length, bytes.length);
            line.pieces.add(new Chunk(chunk.rank(), chunk.stream(), both, chunk.end()));
        } else {
            line.pieces.add(chunk);
        }
    }

    private void finish(Chunk chunk) {
        Line line = open.isEmpty() ? null : open.remove(chunk.writer());
        if (line != null && line.equals(shown)) {
            sink.accept(chunk);
            endShown();
            return;
        }
        if (line != null) {
            passPieces(line);
        }
        pass(chunk);
    }

    /** Passes on what is kept of a line that can't stay whole. */
    private void giveUp(Line line) {
        line.broken = true;
        if (line.equals(shown)) {
            if (!deferred.isEmpty()) {
                endShown();
            }
        } else {
            passPieces(line);
            shown = shown == null ? line : shown;
        }
    }

    private void passPieces(Line line) {
        kept.remove(line);
        while (!line.pieces.isEmpty()) {
            Chunk piece = line.pieces.remove();
            keptBytes -= piece.length();
            pass(piece);
        }
    }

    private void pass(Chunk chunk) {
        if (shown == null || shown.broken) {
            shown = null;
            sink.accept(chunk);
            return;
        }
        if (deferred.isEmpty()) {
            deferredSinceMillis = lastChunkMillis;
        }
        deferred.add(chunk);
        deferredCost += chunk.cost();
    }

    /** The shown line has ended, or is broken here. */
    private void endShown() {
        if (shown != null) {
            shown.broken = true;
            shown = null;
        }
        deferredCost = 0;
        while (!deferred.isEmpty()) {
            sink.accept(deferred.remove());
        }
    }

    private void showOldest() {
        Line line = kept.getFirst();
        passPieces(line);
        shown = line;
    }

    /** Takes the steps that are due. The owner also calls this when the sink may have room again. */
    void update() {
        long nowMillis = timers.nowMillis();
        if (deferredCost > MAX_DEFERRED_COST) {
            endShown();
        }
        if (sinkWasFull) {
            throttledUntilMillis = nowMillis;
        }
        while (sink.hasRoom() && dueMillis() <= nowMillis) {
            boolean forOpenLine = deferred.isEmpty();
            endShown();
            if (forOpenLine) {
                showOldest();
            }
        }
        sinkWasFull = !sink.hasRoom();
        // A flood moves the deadline with every chunk, so a pending timer is reused wherever it is early enough.
        long dueMillis = dueMillis();
        if (!sinkWasFull && dueMillis < timerDueMillis) {
            timer.cancel();
            timerDueMillis = dueMillis;
            timer = timers.after(dueMillis - nowMillis, () -> {
                timerDueMillis = Long.MAX_VALUE;
                update();
            });
        }
    }

    /** When the deferred lines are to be written or, with none, the oldest kept line is to be shown. */
    private long dueMillis() {
        if (!deferred.isEmpty()) {
            return startOfWait(deferredSinceMillis) + MAX_HOLD_MILLIS;
        }
        if (kept.isEmpty()) {
            return Long.MAX_VALUE;
        }
        Line line = kept.getFirst();
        long sinceMillis = startOfWait(line.keptSinceMillis);
        if (shown != null) {
            return sinceMillis + medium.minWaitMillis + MAX_HOLD_MILLIS;
        }
        long otherMillis = startOfWait(line.writer == lastWriter ? lastOtherMillis : lastChunkMillis);
        return Math.clamp(
                otherMillis + medium.quietMillis,
                sinceMillis + medium.minWaitMillis,
                sinceMillis + medium.maxWaitMillis);
    }

    private long startOfWait(long millis) {
        return Math.max(millis, Math.max(throttledUntilMillis, exclusiveUntilMillis));
    }

    /** Writes all that waits. */
    void flush() {
        endShown();
        while (!kept.isEmpty()) {
            showOldest();
            endShown();
        }
    }
}
