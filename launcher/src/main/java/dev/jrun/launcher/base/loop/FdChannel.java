package dev.jrun.launcher.base.loop;

import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Epoll;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Sockets;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A descriptor on the event loop, with a queue for what can't be written yet. Owned by the loop's thread. */
public final class FdChannel {
    private static final int LARGE_PIPE_BYTES = 1 << 20;

    private final EventLoop loop;
    private final int fd;
    private final ArrayDeque<Piece> unsent = new ArrayDeque<>(2);
    private Runnable onReadable = () -> {};
    private Runnable onSent = () -> {};
    private int sentOfFirst;
    private long sentBytes;
    private long unsentBytes;
    private int events;
    private boolean reading;
    private boolean readerGone;
    private @Nullable Runnable afterLastByte;
    private boolean enlarged;
    private boolean closed;

    @SuppressWarnings("ArrayRecordComponent")
    private record Piece(byte[] bytes, @Nullable PipedBytes piped) {
        int length() {
            return piped == null ? bytes.length : piped.length();
        }
    }

    /** Takes over the descriptor, and makes it non-blocking. */
    public FdChannel(EventLoop loop, int fd) {
        this.loop = loop;
        this.fd = fd;
        Descriptors.makeNonBlocking(fd);
        loop.opened(this);
    }

    /** The handler is called while there is input, or its end, to {@link #read}. It may find neither. */
    public void onReadable(Runnable handler) {
        onReadable = handler;
        setReading(true);
    }

    /** The handler is called when queued bytes have been written, or dropped because the reader is gone. */
    public void onSent(Runnable handler) {
        onSent = handler;
    }

    public void setReading(boolean wanted) {
        reading = wanted;
        updateEvents();
    }

    /** Returns no bytes at the end of the input, and null if there is nothing yet. */
    public byte @Nullable [] read(int maxBytes) {
        return closed ? new byte[0] : Descriptors.receive(fd, maxBytes);
    }

    /** As {@link #read}, for a flood. The bytes last only until the next system call. */
    public @Nullable ByteBuffer borrow(int maxBytes) {
        return closed ? ByteBuffer.allocate(0) : Descriptors.borrow(fd, maxBytes);
    }

    /** Never blocks. The caller bounds the queue, by {@link #unsentBytes} or by credit. */
    public void write(byte[] bytes) {
        write(new Piece(bytes, null));
    }

    /** As {@link #write(byte[])}, only for a pipe. */
    public void write(PipedBytes bytes) {
        write(new Piece(new byte[0], bytes));
    }

    private void write(Piece piece) {
        if (acceptsWrites() && piece.length() > 0) {
            unsent.add(piece);
            unsentBytes += piece.length();
            if (unsent.size() == 1) {
                flush();
            }
        }
    }

    /** As {@link #write(byte[])}, for an array that the caller reuses. Only what can't be written at once is copied. */
    public void write(byte[] bytes, int count) {
        int sent = 0;
        if (acceptsWrites() && unsent.isEmpty()) {
            try {
                sent = Descriptors.write(fd, bytes, 0, count);
                sentBytes += sent;
            } catch (Errno gone) {
                readerGone = true;
            }
        }
        write(Arrays.copyOfRange(bytes, sent, count));
    }

    /** Has a pipe hold more. Only for a busy pipe, since all of a user's pipes share a limit. */
    public void enlarge() {
        if (!enlarged && !closed) {
            enlarged = true;
            Descriptors.enlargePipe(fd, LARGE_PIPE_BYTES);
        }
    }

    public EventLoop loop() {
        return loop;
    }

    public boolean acceptsWrites() {
        return !closed && afterLastByte == null && !readerGone;
    }

    public long sentBytes() {
        return sentBytes;
    }

    public long unsentBytes() {
        return unsentBytes;
    }

    public void closeWhenSent() {
        afterLastByte = this::close;
        reading = false;
        flush();
    }

    /** For a socket: the peer sees the end of its input, and can still answer. */
    public void stopSendingWhenSent() {
        afterLastByte = () -> Sockets.stopSending(fd);
        flush();
    }

    public void close() {
        if (!closed) {
            Descriptors.close(detach());
        }
    }

    /** Gives the descriptor back, open, for another loop to take. What is unsent is dropped. */
    public int detach() {
        closed = true;
        dropUnsent();
        updateEvents();
        loop.closed(this);
        return fd;
    }

    void ready(int happened) {
        if (!unsent.isEmpty() && (happened & (Epoll.WRITABLE | Epoll.BROKEN)) != 0) {
            flush();
            onSent.run();
        }
        if (reading && !closed && (happened & (Epoll.READABLE | Epoll.BROKEN)) != 0) {
            onReadable.run();
        }
    }

    private void flush() {
        try {
            while (!unsent.isEmpty()) {
                Piece first = unsent.getFirst();
                int count = first.piped() == null
                        ? Descriptors.write(fd, first.bytes(), sentOfFirst)
                        : first.piped().moveTo(fd);
                sentBytes += count;
                unsentBytes -= count;
                sentOfFirst += count;
                if (sentOfFirst < first.length()) {
                    break;
                }
                unsent.removeFirst();
                sentOfFirst = 0;
            }
        } catch (Errno gone) {
            readerGone = true;
            dropUnsent();
        }
        if (afterLastByte != null && unsent.isEmpty() && !closed) {
            afterLastByte.run();
        }
        updateEvents();
    }

    private void dropUnsent() {
        unsent.clear();
        unsentBytes = 0;
    }

    private void updateEvents() {
        int wanted = (reading && !closed ? Epoll.READABLE : 0) | (unsent.isEmpty() ? 0 : Epoll.WRITABLE);
        if (wanted != events) {
            loop.watch(fd, this, events, wanted);
            events = wanted;
        }
    }

    /** For asking the kernel about it. */
    public int fd() {
        return fd;
    }
}
