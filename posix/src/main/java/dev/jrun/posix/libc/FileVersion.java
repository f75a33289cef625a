package dev.jrun.posix.libc;

import org.jspecify.annotations.Nullable;

/** What changes when a file is written. The time is by the clock of the file's server. */
public record FileVersion(long size, long modifiedNanos) {
    private static final int STAT_BYTES = 144;
    private static final int SIZE_OFFSET = 48;
    private static final int MODIFIED_OFFSET = 88;

    private static final LibcFunction SYSCALL = new LibcFunction("syscall");

    /** Null if the file can't be opened. Opening it makes NFS ask its server anew. */
    public static @Nullable FileVersion of(String path) {
        int fd;
        try {
            fd = FileSystem.openWithoutBlocking(path);
        } catch (Errno unreadable) {
            return null;
        }
        FileVersion version = of(fd);
        Descriptors.close(fd);
        return version;
    }

    public static FileVersion of(int fd) {
        var scratch = NativeBuffer.fresh();
        long stat = scratch.zeroed(STAT_BYTES);
        SYSCALL.attempt(Architecture.SYS_FSTAT, fd, stat);
        return new FileVersion(
                scratch.longAt(stat + SIZE_OFFSET),
                scratch.longAt(stat + MODIFIED_OFFSET) * 1_000_000_000 + scratch.longAt(stat + MODIFIED_OFFSET + 8));
    }
}
