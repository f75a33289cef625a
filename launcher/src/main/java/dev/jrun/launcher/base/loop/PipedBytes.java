package dev.jrun.launcher.base.loop;

import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Pipes;
import java.io.UncheckedIOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Output that waits in a pipe of jrun's own, so that it never enters the heap, and the kernel can move it on without a
 * copy. The pipes last as long as the process, so a ring's member makes none. One thread at a time may use an instance.
 */
public final class PipedBytes {
    public static final int MAX_BYTES = 512 << 10;

    /** What a pipe takes at once, whatever its size. */
    private static final int MAX_COPIED_BYTES = 4096;

    private static final Semaphore UNMADE = new Semaphore(12);
    private static final Queue<Descriptors.Pair> IDLE = new ConcurrentLinkedQueue<>();

    private final Descriptors.Pair pipe;
    private int length;
    private int movedCount;
    private byte @Nullable [] read;

    private PipedBytes(Descriptors.Pair pipe, int length) {
        this.pipe = pipe;
        this.length = length;
    }

    /** Null if no pipe is free, or the bytes are too many to begin with. */
    public static @Nullable PipedBytes beginningWith(byte[] first) {
        try {
            Descriptors.Pair pipe = first.length > MAX_COPIED_BYTES ? null : idlePipe();
            if (pipe == null) {
                return null;
            }
            Descriptors.writeFully(pipe.writer(), first);
            return new PipedBytes(pipe, first.length);
        } catch (Errno refused) {
            return null;
        }
    }

    private static Descriptors.@Nullable Pair idlePipe() throws Errno {
        Descriptors.Pair pipe = IDLE.poll();
        if (pipe == null && UNMADE.tryAcquire()) {
            try {
                Descriptors.checkRoomFor(2);
                pipe = Descriptors.pipe();
            } catch (Errno noDescriptor) {
                UNMADE.release();
                throw noDescriptor;
            }
            Descriptors.enlargePipe(pipe.reader(), MAX_BYTES);
        }
        return pipe;
    }

    /** Adds what it can of the source's first bytes, without waiting. Returns their count. A rank's bytes are added only once. */
    public int addFrom(int source, int maxBytes, boolean isRanks) {
        try {
            int count =
                    isRanks ? Pipes.copy(source, pipe.writer(), maxBytes) : Pipes.move(source, pipe.writer(), maxBytes);
            length += count;
            return count;
        } catch (Errno refused) {
            // The caller's read says what is wrong, if anything.
            return 0;
        }
    }

    public int length() {
        return length;
    }

    /** Reads the bytes after all. */
    public byte[] toArray() {
        if (movedCount > 0) {
            throw new IllegalStateException("the bytes have been moved");
        }
        if (read == null) {
            try {
                read = Descriptors.readToEnd(pipe.reader(), length);
            } catch (Errno impossible) {
                throw new UncheckedIOException(impossible);
            }
            IDLE.add(pipe);
        }
        return read;
    }

    /** Moves what fits of the bytes to another pipe, without waiting. Returns their count. Once moved, they can't be read. */
    public int moveTo(int target) throws Errno {
        int count = Pipes.move(pipe.reader(), target, length - movedCount);
        movedCount += count;
        if (movedCount == length) {
            IDLE.add(pipe);
        }
        return count;
    }

    /** False once {@link #toArray} has been called. */
    public boolean canMove() {
        return read == null && movedCount < length;
    }
}
