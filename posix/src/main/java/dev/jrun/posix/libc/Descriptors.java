package dev.jrun.posix.libc;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Calls on open descriptors. Every descriptor made here is closed on exec. */
public final class Descriptors {
    public static final int STDIN = 0;
    public static final int STDOUT = 1;
    public static final int STDERR = 2;

    static final int O_NONBLOCK = 0x800;
    static final int O_CLOEXEC = 0x80000;
    private static final int O_ASYNC = 0x2000;

    private static final int F_SETFD = 2;
    private static final int F_GETFL = 3;
    private static final int F_SETFL = 4;
    private static final int F_SETOWN = 8;
    private static final int F_SETSIG = 10;
    private static final int F_DUPFD_CLOEXEC = 1030;
    private static final int F_SETPIPE_SZ = 1031;
    private static final int SYS_CLOSE_RANGE = 436;
    private static final int CLOSE_RANGE_CLOEXEC = 4;
    private static final int MFD_CLOEXEC = 1;
    private static final int POLLIN = 1;
    private static final int POLLOUT = 4;
    private static final int FIONREAD = 0x541b;
    private static final int SEEK_SET = 0;
    private static final int SEEK_CUR = 1;
    private static final int SPARE = 16;
    private static final int FD_SETSIZE = 1_024;
    private static final int FILE_BLOCK = 8192;
    private static final int MAX_WRITE = 128 * 1024;

    static final LibcFunction READ = new LibcFunction("read");
    private static final LibcFunction PREAD = new LibcFunction("pread");
    private static final LibcFunction PWRITE = new LibcFunction("pwrite");
    private static final LibcFunction LSEEK = new LibcFunction("lseek");
    private static final LibcFunction IOCTL = new LibcFunction("ioctl");
    static final LibcFunction WRITE = new LibcFunction("write");
    private static final LibcFunction WRITEV = new LibcFunction("writev");
    private static final LibcFunction CLOSE = new LibcFunction("close");
    private static final LibcFunction FSYNC = new LibcFunction("fsync");
    private static final LibcFunction PIPE2 = new LibcFunction("pipe2");
    private static final LibcFunction DUP2 = new LibcFunction("dup2");
    static final LibcFunction FCNTL = new LibcFunction("fcntl");
    private static final LibcFunction DUP3 = new LibcFunction("dup3");
    private static final LibcFunction SYSCALL = new LibcFunction("syscall");
    private static final LibcFunction POLL = new LibcFunction("poll");

    /** The two ends of a pipe or a socket pair, or a pseudo-terminal's master and slave. */
    public record Pair(int reader, int writer) {
        public void close() {
            Descriptors.close(reader);
            Descriptors.close(writer);
        }
    }

    private Descriptors() {}

    public static Pair pipe() throws Errno {
        var scratch = NativeBuffer.fresh();
        long ends = scratch.reserve(8);
        PIPE2.checked(ends, O_CLOEXEC);
        return new Pair(scratch.intAt(ends), scratch.intAt(ends + 4));
    }

    /** Returns no bytes at the end of the input, and null if a non-blocking descriptor has nothing yet. */
    public static byte @Nullable [] read(int fd, int maxBytes) throws Errno {
        var scratch = NativeBuffer.fresh(maxBytes);
        long buffer = scratch.reserve(maxBytes);
        int count = READ.attempt(fd, buffer, maxBytes);
        if (count == -Errno.EAGAIN) {
            return null;
        }
        if (count < 0) {
            throw new Errno(-count);
        }
        return scratch.bytesAt(buffer, count);
    }

    /** Leaves the file's offset as it is. Returns no bytes at the end. */
    public static byte[] readAt(int fd, long offset, int maxBytes) throws Errno {
        var scratch = NativeBuffer.fresh(maxBytes);
        long buffer = scratch.reserve(maxBytes);
        return scratch.bytesAt(buffer, PREAD.checked(fd, buffer, maxBytes, offset));
    }

    /** Leaves the file's offset as it is. A full disk may take a part before it fails. */
    public static void writeAt(int fd, long offset, byte[] bytes) throws Errno {
        for (int done = 0; done < bytes.length; ) {
            int length = bytes.length - done;
            done += PWRITE.checked(fd, NativeBuffer.fresh(length).copy(bytes, done, length), length, offset + done);
        }
    }

    /** Where the next read begins, or -1 if the file can't seek. */
    public static long offset(int fd) {
        return LSEEK.wide(fd, 0, SEEK_CUR, 0, 0, 0);
    }

    /** Does nothing if the file can't seek. */
    public static void seek(int fd, long offset) {
        LSEEK.raw(fd, offset, SEEK_SET);
    }

    /** What has been written to a pipe and not yet read. Either end can tell. */
    public static int unreadBytes(int pipe) {
        var scratch = NativeBuffer.fresh();
        long count = scratch.zeroed(4);
        IOCTL.raw(pipe, FIONREAD, count);
        return scratch.intAt(count);
    }

    /** As {@link #read}, where an error is just the other end going away: a reset socket, a closed terminal. */
    public static byte @Nullable [] receive(int fd, int maxBytes) {
        try {
            return read(fd, maxBytes);
        } catch (Errno gone) {
            return new byte[0];
        }
    }

    /** As {@link #receive}, without a copy. The bytes last only until this thread's next system call. */
    public static @Nullable ByteBuffer borrow(int fd, int maxBytes) {
        var scratch = NativeBuffer.fresh(maxBytes);
        long buffer = scratch.reserve(maxBytes);
        int count = READ.attempt(fd, buffer, maxBytes);
        return count == -Errno.EAGAIN ? null : scratch.viewAt(buffer, Math.max(count, 0));
    }

    /** Waits for input even if another process made the descriptor non-blocking. */
    public static byte[] readBlocking(int fd, int maxBytes) throws Errno {
        while (true) {
            byte[] bytes = read(fd, maxBytes);
            if (bytes != null) {
                return bytes;
            }
            awaitInput(fd);
        }
    }

    /** Stops early at {@code maxBytes}. */
    public static byte[] readToEnd(int fd, int maxBytes) throws Errno {
        var content = new ByteArrayOutputStream();
        while (content.size() < maxBytes) {
            byte[] block = readBlocking(fd, Math.min(FILE_BLOCK, maxBytes - content.size()));
            if (block.length == 0) {
                break;
            }
            content.writeBytes(block);
        }
        return content.toByteArray();
    }

    /** Writes some of the bytes from {@code offset} on. Returns 0 if a non-blocking descriptor has no room. */
    public static int write(int fd, byte[] bytes, int offset) throws Errno {
        return write(fd, bytes, offset, MAX_WRITE);
    }

    public static int write(int fd, byte[] bytes, int offset, int maxBytes) throws Errno {
        int length = Math.min(bytes.length - offset, maxBytes);
        int count = WRITE.attempt(fd, NativeBuffer.fresh(length).copy(bytes, offset, length), length);
        if (count < 0 && count != -Errno.EAGAIN) {
            throw new Errno(-count);
        }
        return Math.max(count, 0);
    }

    /** Writes at least one byte, and waits for room even if another process made the descriptor non-blocking. */
    public static int writeBlocking(int fd, byte[] bytes, int offset, int maxBytes) throws Errno {
        int count;
        while ((count = write(fd, bytes, offset, maxBytes)) == 0) {
            await(fd, POLLOUT, -1);
        }
        return count;
    }

    public static void writeFully(int fd, byte[] bytes) throws Errno {
        for (int offset = 0; offset < bytes.length; ) {
            offset += writeBlocking(fd, bytes, offset, MAX_WRITE);
        }
    }

    /** Reads a non-blocking descriptor into native memory. Returns 0 at the end, and -1 if there is nothing yet. */
    public static int readInto(int fd, long address, int maxBytes) throws Errno {
        return countOf(READ.attemptAtOnce(fd, address, maxBytes));
    }

    /** Writes some of two pieces of native memory, of under 2 GiB together. Returns -1 if there is no room. */
    public static int writeFrom(int fd, long first, int firstBytes, long second, int secondBytes) throws Errno {
        var scratch = NativeBuffer.fresh();
        long pieces = scratch.reserve(32);
        scratch.putLong(pieces, first);
        scratch.putLong(pieces + 8, firstBytes);
        scratch.putLong(pieces + 16, second);
        scratch.putLong(pieces + 24, secondBytes);
        return countOf(WRITEV.attemptAtOnce(fd, pieces, 2));
    }

    private static int countOf(int result) throws Errno {
        if (result < 0 && result != -Errno.EAGAIN) {
            throw new Errno(-result);
        }
        return Math.max(result, -1);
    }

    /** Returns when there is input, or its end. */
    public static void awaitInput(int fd) throws Errno {
        await(fd, POLLIN, -1);
    }

    /** Returns when a write may succeed, or the time is up. */
    public static void awaitRoom(int fd, int limitMillis) throws Errno {
        await(fd, POLLOUT, limitMillis);
    }

    private static void await(int fd, int event, int limitMillis) throws Errno {
        var scratch = NativeBuffer.fresh();
        long request = scratch.zeroed(8);
        scratch.putInt(request, fd);
        scratch.putShort(request + 4, event);
        POLL.checked(request, 1, limitMillis);
    }

    /** Waits until {@code fd} has input or its end. False once the other end of {@code socket} has closed. */
    public static boolean awaitInput(int fd, int socket) throws Errno {
        var scratch = NativeBuffer.fresh();
        long requests = scratch.zeroed(16);
        scratch.putInt(requests, socket);
        scratch.putInt(requests + 8, fd);
        scratch.putShort(requests + 12, POLLIN);
        POLL.checked(requests, 2, -1);
        return scratch.unsignedShortAt(requests + 6) == 0;
    }

    public static void close(int fd) {
        CLOSE.raw(fd);
    }

    /** For a file that was written: NFS reports a full disk only here. */
    public static void closeWritten(int fd) throws Errno {
        CLOSE.checked(fd);
    }

    /** Returns once what was written is on the disk. */
    public static void sync(int fd) throws Errno {
        FSYNC.checked(fd);
    }

    /** Returns a copy whose number is at least {@code lowest}. */
    public static int duplicate(int fd, int lowest) throws Errno {
        return FCNTL.checked(fd, F_DUPFD_CLOEXEC, lowest);
    }

    /** As {@link #redirect}, but no child inherits it. */
    public static void replace(int fd, int with) throws Errno {
        DUP3.checked(with, fd, O_CLOEXEC);
    }

    public static void redirect(int fd, int to) throws Errno {
        DUP2.checked(to, fd);
    }

    /** Does nothing for a terminal, or past the user's limit. */
    public static void enlargePipe(int fd, int bytes) {
        FCNTL.raw(fd, F_SETPIPE_SZ, bytes);
    }

    public static void makeNonBlocking(int fd) {
        FCNTL.raw(fd, F_SETFL, FCNTL.raw(fd, F_GETFL) | O_NONBLOCK);
    }

    public static void makeBlocking(int fd) {
        FCNTL.raw(fd, F_SETFL, FCNTL.raw(fd, F_GETFL) & ~O_NONBLOCK);
    }

    /** Covers those that jrun inherited, and those that the JVM and native libraries opened. */
    public static void closeAllOnExec() throws Errno {
        SpawnLock.SHARED.lock();
        try {
            markAllCloseOnExec();
        } finally {
            SpawnLock.SHARED.unlock();
        }
    }

    private static void markAllCloseOnExec() throws Errno {
        // Linux has this from 5.11 on.
        if (SYSCALL.raw(SYS_CLOSE_RANGE, STDERR + 1, Integer.MAX_VALUE, CLOSE_RANGE_CLOEXEC) == 0) {
            return;
        }
        for (String name : FileSystem.list("/proc/self/fd")) {
            int fd = Integer.parseInt(name);
            if (fd > STDERR) {
                FCNTL.raw(fd, F_SETFD, 1);
            }
        }
    }

    /** Fails unless this many more can be opened, with enough left over to end a job and report why. */
    public static void checkRoomFor(int count) throws Errno {
        if (openCount() + (long) count + SPARE > Rlimit.OPEN_FILES.soft()) {
            throw new Errno(Errno.EMFILE);
        }
    }

    /** Whether the next {@code count} that are opened will all have numbers that select() can take. */
    public static boolean areSelectable(int count) throws Errno {
        return openCount() + count + SPARE <= FD_SETSIZE;
    }

    private static int openCount() throws Errno {
        return FileSystem.list("/proc/self/fd").size();
    }

    /** Has the kernel signal a process group when the other end of this pipe closes. */
    public static void signalOnHangUp(int fd, int processGroup, Signal signal) {
        FCNTL.raw(fd, F_SETOWN, -processGroup);
        FCNTL.raw(fd, F_SETSIG, signal.number());
        FCNTL.raw(fd, F_SETFL, O_ASYNC);
    }

    public static void cancelSignalOnHangUp(int fd) {
        FCNTL.raw(fd, F_SETFL, 0);
    }

    /** A file in memory with no path, which /proc shows as "/memfd:NAME (deleted)". */
    public static int memoryFile(String name) throws Errno {
        return SYSCALL.checked(
                Architecture.SYS_MEMFD_CREATE, NativeBuffer.fresh().text(name), MFD_CLOEXEC);
    }
}
