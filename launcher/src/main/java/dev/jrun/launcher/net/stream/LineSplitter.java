package dev.jrun.launcher.net.stream;

import dev.jrun.launcher.base.loop.PipedBytes;
import dev.jrun.launcher.base.loop.Timers;
import dev.jrun.launcher.base.loop.Timers.Timer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Cuts one rank's stream into chunks that end with a line wherever they can. Owned by the loop's thread. */
public final class LineSplitter {
    /** How long the start of a line waits for its end before it is shown as a prompt. */
    static final long PROMPT_MILLIS = 30;
    /** The same for a line that was cut by C's stdio, whose rest comes only with the next full buffer. */
    static final long BUFFERED_MILLIS = 60_000;

    private static final int STDIO_BUFFER_BYTES = 4096;
    private static final byte[] NO_BYTES = {};

    private final int rank;
    private final Chunk.Stream stream;
    private final int maxKeptBytes;
    private final Timers timers;
    private final Consumer<Chunk> chunks;
    private byte[] kept = NO_BYTES;

    /** What comes before the bytes of the next {@link #add}. */
    private @Nullable PipedBytes piped;

    private int pipedCount;
    private boolean lineOpen;
    private Timer timer = Timer.NONE;
    private long timerDueMillis = Long.MAX_VALUE;
    private long showAtMillis;

    public LineSplitter(int rank, Chunk.Stream stream, int maxKeptBytes, Timers timers, Consumer<Chunk> chunks) {
        this.rank = rank;
        this.stream = stream;
        this.maxKeptBytes = maxKeptBytes;
        this.timers = timers;
        this.chunks = chunks;
    }

    /** Takes up to {@code maxBytes} from a pipe without looking at them, if it can. {@link #add} must follow. Returns their count. */
    public int addPiped(int pipe, int maxBytes) {
        piped = PipedBytes.beginningWith(kept);
        if (piped != null) {
            kept = NO_BYTES;
            pipedCount = piped.addFrom(pipe, maxBytes, /* isRanks= */ true);
        }
        return pipedCount;
    }

    /** Takes the buffer from 0 to its limit. The bytes are copied before any chunk is passed on. */
    public void add(ByteBuffer bytes) {
        int length = bytes.limit();
        int end = length;
        while (end > 0 && bytes.get(end - 1) != '\n') {
            end--;
        }
        int totalLength = pipedCount + length;
        pipedCount = 0;
        if (end == 0 && piped != null) {
            // The last line's end may be anywhere in what was piped.
            // The buffer is copied first, since reading the pipe overwrites one that was borrowed.
            var tail = ByteBuffer.wrap(joined(NO_BYTES, bytes, 0, length));
            byte[] start = piped.toArray();
            piped = null;
            add(ByteBuffer.wrap(joined(start, tail, 0, length)));
            return;
        }
        long nowMillis = timers.nowMillis();
        if (end > 0) {
            kept = joined(kept, bytes, 0, end);
            emit(false, joined(NO_BYTES, bytes, end, length));
            boolean cutByStdio = stream == Chunk.Stream.STDOUT && totalLength % STDIO_BUFFER_BYTES == 0;
            showAtMillis = nowMillis + (cutByStdio ? BUFFERED_MILLIS : PROMPT_MILLIS);
        } else {
            showAtMillis = Math.min(kept.length > 0 ? showAtMillis : Long.MAX_VALUE, nowMillis + PROMPT_MILLIS);
            kept = joined(kept, bytes, 0, length);
        }
        if (kept.length > 0) {
            if (lineOpen || kept.length >= maxKeptBytes) {
                emit(true, NO_BYTES);
            } else {
                armTimer();
            }
        }
    }

    /** The stream has ended, so its last line holds nobody back. */
    public void close() {
        timer.cancel();
        if (kept.length > 0 || lineOpen) {
            emit(false, NO_BYTES);
        }
    }

    private static byte[] joined(byte[] first, ByteBuffer bytes, int from, int to) {
        byte[] both = Arrays.copyOf(first, first.length + to - from);
        bytes.get(from, both, first.length, to - from);
        return both;
    }

    private void emit(boolean open, byte[] keptNext) {
        var chunk = new Chunk(rank, stream, piped, kept, open ? Chunk.End.OPEN_EXCLUSIVE : Chunk.End.CLOSED);
        piped = null;
        kept = keptNext;
        lineOpen = open;
        chunks.accept(chunk);
    }

    /** A flood moves the deadline with every read, so a pending timer is reused wherever it is early enough. */
    private void armTimer() {
        if (showAtMillis < timerDueMillis) {
            timer.cancel();
            timerDueMillis = showAtMillis;
            timer = timers.after(showAtMillis - timers.nowMillis(), this::showIfDue);
        }
    }

    private void showIfDue() {
        timerDueMillis = Long.MAX_VALUE;
        if (kept.length == 0) {
            return;
        }
        if (timers.nowMillis() >= showAtMillis) {
            emit(true, NO_BYTES);
        } else {
            armTimer();
        }
    }
}
