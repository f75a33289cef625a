package dev.jrun.launcher.loop;

import dev.jrun.launcher.libc.Descriptors;
import dev.jrun.launcher.libc.Epoll;
import dev.jrun.launcher.libc.Errno;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** A descriptor on the event loop, with a queue for what can't be written yet. Owned by the loop's thread. */
public final class Channel {
    private static final Runnable NOTHING = () -> {};

    private final EventLoop loop;
    private final int fd;
    private final ArrayDeque<byte[]> unsent = new ArrayDeque<>(2);
    private Runnable onReadable = NOTHING;
    private Runnable onSent = NOTHING;
    private int sentOfFirst;
    private long unsentBytes;
    private int events;
    private boolean reading;
    private boolean readerGone;
    private boolean closing;
    private boolean closed;

    /** Takes over the descriptor, and makes it non-blocking. */
    public Channel(EventLoop loop, int fd) {
        this.loop = loop;
        this.fd = fd;
        Descriptors.makeNonBlocking(fd);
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

    /** Never blocks. The caller bounds the queue, by {@link #unsentBytes} or by credit. */
    public void write(byte[] bytes) {
        if (acceptsWrites() && bytes.length > 0) {
            unsent.add(bytes);
            unsentBytes += bytes.length;
            if (unsent.size() == 1) {
                flush();
            }
        }
    }

    public boolean acceptsWrites() {
        return !closed && !closing && !readerGone;
    }

    public long unsentBytes() {
        return unsentBytes;
    }

    public void closeWhenSent() {
        closing = true;
        reading = false;
        flush();
    }

    public void close() {
        if (!closed) {
            closed = true;
            dropUnsent();
            updateEvents();
            Descriptors.close(fd);
        }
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
                int count = Descriptors.write(fd, unsent.getFirst(), sentOfFirst);
                unsentBytes -= count;
                sentOfFirst += count;
                if (sentOfFirst < unsent.getFirst().length) {
                    break;
                }
                unsent.removeFirst();
                sentOfFirst = 0;
            }
        } catch (Errno gone) {
            readerGone = true;
            dropUnsent();
        }
        if (closing && unsent.isEmpty()) {
            close();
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
}
