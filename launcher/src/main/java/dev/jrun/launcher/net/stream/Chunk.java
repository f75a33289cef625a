package dev.jrun.launcher.net.stream;

import dev.jrun.launcher.base.loop.PipedBytes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Bytes from one stream of one rank. Nobody changes them once the chunk is made.
 *
 * @param rank the rank's serial among all worlds, which in the first world is its number
 * @param piped null unless the chunk's first bytes are in a pipe, which only those of a closed chunk can be
 * @param rest the bytes after those
 */
@SuppressWarnings("ArrayRecordComponent")
public record Chunk(int rank, Stream stream, @Nullable PipedBytes piped, byte[] rest, End end) {
    /** In place of a rank, for jrun's own messages. */
    public static final int JRUN = -1;

    /** About what a queued chunk takes beside its bytes. */
    private static final int OVERHEAD = 64;

    public enum Stream {
        STDOUT,
        STDERR;

        public String lowerCase() {
            return this == STDOUT ? "stdout" : "stderr";
        }
    }

    /** Where the bytes end. Those of an open chunk are all of one line, which the rank may yet continue. */
    public enum End {
        CLOSED,
        /** The launcher has room to keep the line, so other output may pass it on the way. */
        OPEN,
        /** No other output may pass before the rest of the line. */
        OPEN_EXCLUSIVE
    }

    /** An open chunk starts out exclusive. Its host's {@link OpenLineBudget} lifts that if the line fits. */
    public Chunk(int rank, Stream stream, byte[] bytes, boolean open) {
        this(rank, stream, bytes, open ? End.OPEN_EXCLUSIVE : End.CLOSED);
    }

    public Chunk(int rank, Stream stream, byte[] bytes, End end) {
        this(rank, stream, null, bytes, end);
    }

    /** All of them, also any that are piped. */
    public byte[] bytes() {
        if (piped == null) {
            return rest;
        }
        byte[] all = Arrays.copyOf(piped.toArray(), length());
        System.arraycopy(rest, 0, all, piped.length(), rest.length);
        return all;
    }

    /** The same chunk, for a user that doesn't move its bytes once. This frees its pipe. */
    public Chunk inHeap() {
        return piped == null ? this : new Chunk(rank, stream, bytes(), end);
    }

    public int length() {
        return (piped == null ? 0 : piped.length()) + rest.length;
    }

    public boolean open() {
        return end != End.CLOSED;
    }

    /** The credit that this chunk uses. */
    public int cost() {
        return length() + OVERHEAD;
    }

    /** Equal for two chunks if one can continue the other's line. */
    public long writer() {
        return 2L * rank + (stream == Stream.STDERR ? 1 : 0);
    }
}
