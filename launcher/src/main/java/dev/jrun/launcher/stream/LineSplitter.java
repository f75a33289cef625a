package dev.jrun.launcher.stream;

import dev.jrun.launcher.loop.Timers;
import dev.jrun.launcher.loop.Timers.Timer;
import java.util.Arrays;
import java.util.function.Consumer;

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

    public void add(byte[] bytes) {
        int end = bytes.length;
        while (end > 0 && bytes[end - 1] != '\n') {
            end--;
        }
        long nowMillis = timers.nowMillis();
        if (end > 0) {
            keep(bytes, 0, end);
            emit(false);
            boolean cutByStdio = stream == Chunk.Stream.STDOUT && bytes.length % STDIO_BUFFER_BYTES == 0;
            showAtMillis = nowMillis + (cutByStdio ? BUFFERED_MILLIS : PROMPT_MILLIS);
        } else {
            showAtMillis = Math.min(kept.length > 0 ? showAtMillis : Long.MAX_VALUE, nowMillis + PROMPT_MILLIS);
        }
        if (end < bytes.length) {
            keep(bytes, end, bytes.length);
            if (lineOpen || kept.length >= maxKeptBytes) {
                emit(true);
            } else {
                armTimer();
            }
        }
    }

    /** The stream has ended, so its last line holds nobody back. */
    public void close() {
        timer.cancel();
        if (kept.length > 0 || lineOpen) {
            emit(false);
        }
    }

    private void keep(byte[] bytes, int from, int to) {
        if (kept.length == 0 && to - from == bytes.length) {
            kept = bytes;
        } else {
            int before = kept.length;
            kept = Arrays.copyOf(kept, before + to - from);
            System.arraycopy(bytes, from, kept, before, to - from);
        }
    }

    private void emit(boolean open) {
        var chunk = new Chunk(rank, stream, kept, open);
        kept = NO_BYTES;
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
            emit(true);
        } else {
            armTimer();
        }
    }
}
