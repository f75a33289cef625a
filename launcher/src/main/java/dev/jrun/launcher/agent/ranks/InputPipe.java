package dev.jrun.launcher.agent.ranks;

import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.loop.FdChannel;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import org.jspecify.annotations.Nullable;

/**
 * The pipe that is one rank's stdin. The rank has consumed what was written, less what is still in the pipe. Only an
 * open end can tell that, so the write end is swapped for a read end when the input is over. A read end kept from the
 * start would hide that the rank has closed its stdin. Owned by the loop's thread.
 */
final class InputPipe {
    private static final byte[] END_OF_FILE_KEY = {4};
    private static final long END_OF_FILE_MILLIS = 200;

    private final EventLoop loop;
    private final boolean terminal;
    private final FdChannel writer;
    private @Nullable FdChannel reader;
    /** The end that is open, or -1. */
    private int fd;

    private long typedBytes;
    private int unreadBytes;
    private boolean ended;

    InputPipe(EventLoop loop, int writeEnd, boolean terminal, Runnable onSent) {
        this.terminal = terminal;
        this.loop = loop;
        fd = writeEnd;
        writer = new FdChannel(loop, writeEnd);
        writer.onSent(() -> {
            stopIfAllSent();
            onSent.run();
        });
    }

    /** No bytes means the end. */
    void write(byte[] bytes) {
        if (terminal) {
            ended |= bytes.length == 0;
            typedBytes += bytes.length;
            writer.write(bytes);
            typeEndOfFile();
            return;
        }
        ended |= bytes.length == 0;
        writer.write(bytes);
        stopIfAllSent();
    }

    /** On a terminal the key ends one read only, so it is typed again for each further reader. */
    private void typeEndOfFile() {
        if (ended && writer.acceptsWrites()) {
            if (writer.unsentBytes() == 0) {
                writer.write(END_OF_FILE_KEY);
            }
            loop.after(END_OF_FILE_MILLIS, this::typeEndOfFile);
        }
    }

    boolean takesMore() {
        return !ended && writer.acceptsWrites();
    }

    long unsentBytes() {
        return writer.unsentBytes();
    }

    /** A terminal doesn't tell what is unread. */
    long consumedBytes() {
        if (terminal) {
            return Math.min(writer.sentBytes(), typedBytes);
        }
        if (fd >= 0) {
            unreadBytes = Descriptors.unreadBytes(fd);
        }
        return writer.sentBytes() - unreadBytes;
    }

    private void stopIfAllSent() {
        if (ended && writer.unsentBytes() == 0) {
            stopWriting();
        }
    }

    /** The rank sees the end of its input after what is in the pipe. */
    void stopWriting() {
        if (fd < 0 || reader != null || terminal) {
            return;
        }
        unreadBytes = Descriptors.unreadBytes(fd);
        fd = unreadBytes == 0 ? -1 : openReadEnd();
        reader = fd < 0 ? null : new FdChannel(loop, fd);
        writer.close();
    }

    private int openReadEnd() {
        try {
            return FileSystem.openWithoutBlocking("/proc/self/fd/" + fd);
        } catch (Errno noDescriptor) {
            // The rest counts as unread, which loses no input.
            return -1;
        }
    }
}
