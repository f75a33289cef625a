package dev.jrun.launcher.net.stream;

import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Pipes;
import java.io.UncheckedIOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Output that waits in a pipe of jrun's own, so that the kernel can move it from a rank's pipe to the reader's without a
 * copy. The pipes last as long as the process, so a ring's member makes none. One thread at a time may use an instance.
 */
public final class PipedBytes {
    public static final int MAX_BYTES = 256 << 10;

    /** What a pipe takes at once, whatever its size. */
    private static final int MAX_COPIED_BYTES = 4096;

    private static final Semaphore UNMADE = new Semaphore(12);
    private static final Queue<Descriptors.Pair> IDLE = new ConcurrentLinkedQueue<>();

    private final Descriptors.Pair pipe;
    private final int length;
    private byte @Nullable [] read;

    private PipedBytes(Descriptors.Pair pipe, int length) {
        this.pipe = pipe;
        this.length = length;
    }

    /** Holds {@code first}, and then up to {@code maxBytes} from the source. Null, with nothing taken, if it can't. */
    static @Nullable PipedBytes take(byte[] first, int source, int maxBytes) {
        try {
            Descriptors.Pair pipe = first.length > MAX_COPIED_BYTES ? null : idlePipe();
            if (pipe == null) {
                return null;
            }
            Descriptors.writeFully(pipe.writer(), first);
            return new PipedBytes(pipe, first.length + Pipes.move(source, pipe.writer(), maxBytes));
        } catch (Errno refused) {
            return null;
        }
    }

    private static Descriptors.@Nullable Pair idlePipe() throws Errno {
        Descriptors.Pair pipe = IDLE.poll();
        if (pipe == null && UNMADE.tryAcquire()) {
            Descriptors.checkRoomFor(2);
            pipe = Descriptors.pipe();
            Descriptors.enlargePipe(pipe.reader(), MAX_BYTES);
        }
        return pipe;
    }

    int length() {
        return length;
    }

    /** Reads the bytes after all. */
    byte[] toArray() {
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

    /** Moves the bytes to another pipe, and waits for room there. They are gone afterwards. */
    public void moveTo(int target, Runnable onProgress) throws Errno {
        if (read != null) {
            Descriptors.writeFully(target, read);
            return;
        }
        for (int left = length; left > 0; ) {
            int count = Pipes.move(pipe.reader(), target, left);
            if (count == 0) {
                Descriptors.awaitRoom(target, -1);
            }
            left -= count;
            onProgress.run();
        }
        IDLE.add(pipe);
    }
}
