package dev.jrun.launcher.control.console;

import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.process.ClientProcess;
import dev.jrun.launcher.control.coordinator.JobStdio;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.FileType;
import dev.jrun.posix.libc.Terminals;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads jrun's standard input on a thread of its own, no further ahead of the ranks than it is allowed. Reading ahead
 * doesn't move a regular file's offset, which the caller shares. Only what a rank has consumed does. {@link PeekedPipe}
 * does the same for the start of a pipe.
 */
final class InputReader {
    private static final int READ_BYTES = 64 * 1024;
    private static final long BACKGROUND_POLL_NANOS = 200_000_000;

    private final EventLoop loop;
    private final ClientProcess client;
    private final int fd;
    private final Supplier<JobStdio.Listener> listener;
    private final Semaphore room = new Semaphore(0);
    private long allowed;
    private long consumed;

    // Set before the thread starts.
    /** A regular file's offset when the job began, or -1. */
    private long startOffset = -1;

    private @Nullable PeekedPipe pipe;

    InputReader(EventLoop loop, ClientProcess client, Supplier<JobStdio.Listener> listener) {
        this.loop = loop;
        this.client = client;
        this.fd = client.stdin();
        this.listener = listener;
    }

    void allow(long byteCount) {
        if (allowed == 0 && FileSystem.nameOf(fd).equals("/dev/null")) {
            // A batch job's usual input needs no thread.
            loop.execute(() -> listener.get().input(new byte[0]));
        } else if (allowed == 0) {
            startOffset = FileType.of(fd) == FileType.REGULAR ? Descriptors.offset(fd) : -1;
            // A named FIFO may be a queue of work, of which each item must reach only one of its readers.
            pipe = FileSystem.nameOf(fd).startsWith("pipe:") ? new PeekedPipe(fd) : null;
            loop.startSideThread("input", client.usingStreams(this::readToEnd));
        }
        room.release((int) (byteCount - allowed));
        allowed = byteCount;
    }

    void consumed(long byteCount) {
        if (byteCount <= consumed) {
            return;
        }
        long before = consumed;
        consumed = byteCount;
        try {
            if (startOffset >= 0 ? !seekOn(before, byteCount) : pipe != null && !pipe.takeUpTo(byteCount)) {
                fail(
                        "another process took the same input as the ranks did",
                        "Give each reader a file or pipe of its own, or let them share a named FIFO.");
            }
        } catch (Errno error) {
            fail(error);
        }
    }

    /** False if another process has moved the file's offset. */
    private boolean seekOn(long from, long to) throws Errno {
        if (Descriptors.offset(fd) != startOffset + from) {
            return false;
        }
        Descriptors.seek(fd, startOffset + to);
        return true;
    }

    private void readToEnd() {
        try {
            long total = 0;
            int count;
            do {
                room.acquire(READ_BYTES);
                if (pipe != null) {
                    pipe.awaitTaken();
                }
                byte[] bytes = read(total);
                loop.execute(() -> listener.get().input(bytes));
                count = bytes.length;
                total += count;
                room.release(READ_BYTES - count);
            } while (count > 0);
        } catch (InterruptedException jobIsOver) {
            // The loop is closed, and takes no more input.
        } catch (Errno error) {
            loop.execute(() -> fail(error));
        }
    }

    private void fail(Errno error) {
        fail(error.getMessage(), "Check what it is redirected from, or pass --stdin none.");
    }

    private void fail(String reason, String hint) {
        listener.get().inputFailed(Failure.ofJrun("cannot read stdin: " + reason, hint));
    }

    private byte[] read(long readSoFar) throws Errno {
        boolean terminal = Terminals.size(fd) != null;
        while (true) {
            try {
                if (!client.awaitInput()) {
                    return new byte[0];
                }
                byte[] peeked = pipe == null ? null : pipe.peek();
                if (peeked != null) {
                    return peeked;
                }
                return startOffset < 0
                        ? Descriptors.readBlocking(fd, READ_BYTES)
                        : Descriptors.readAt(fd, startOffset + readSoFar, READ_BYTES);
            } catch (Errno error) {
                if (error.code() == Errno.EIO && Terminals.size(fd) != null && !Thread.interrupted()) {
                    // jrun is in the background, where it ignores TTIN. It may be brought back at any time.
                    LockSupport.parkNanos(BACKGROUND_POLL_NANOS);
                } else if (error.code() == Errno.EBADF || terminal) {
                    // nohup leaves a descriptor that can't be read, and a terminal may hang up.
                    return new byte[0];
                } else {
                    throw error;
                }
            }
        }
    }
}
