package dev.jrun.launcher.agent.stdio;

import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The stdout FILE of another 64-bit process. The offsets are those of struct _IO_FILE, which glibc's public headers declare and
 * its ABI fixes.
 *
 * @param wasBuffered whether it had a buffer when it was found
 */
record GlibcStdout(int pid, long address, boolean wasBuffered) {
    private static final int WRITE_BASE = 32;
    private static final int WRITE_POINTER = 40;
    private static final int BUFFER_BASE = 56;
    private static final int BUFFER_END = 64;
    private static final int DESCRIPTOR = 112;
    private static final int SHORT_BUFFER = 131;
    private static final int LOCK = 136;
    private static final int ORIENTATION = 192;
    private static final int FILE_BYTES = 216;

    private static final int MAGIC = 0xfbad;
    private static final int FOREIGN_BUFFER = 0x1;
    private static final int UNBUFFERED = 0x2;
    private static final int BY_LINE = 0x200;
    private static final int PUTTING = 0x800;

    /** libc's initialised variables take a few pages. */
    private static final int MAX_VARIABLES_BYTES = 64 << 10;

    /** Null if the process has no shared glibc. */
    static @Nullable GlibcStdout find(int pid, String maps) throws Errno {
        String range = variablesIn(maps);
        if (range.isEmpty()) {
            return null;
        }
        long start = Long.parseUnsignedLong(range, 0, range.indexOf('-'), 16);
        long end = Long.parseUnsignedLong(range, range.indexOf('-') + 1, range.length(), 16);
        int memory = FileSystem.openWithoutBlocking("/proc/" + pid + "/mem");
        try {
            ByteBuffer variables = read(memory, start, Math.clamp(end - start, 0, MAX_VARIABLES_BYTES));
            for (int at = 0; at + FILE_BYTES <= variables.limit(); at += Long.BYTES) {
                if (isStdout(variables, at)) {
                    return new GlibcStdout(pid, start + at, (variables.getInt(at) & UNBUFFERED) == 0);
                }
            }
            return null;
        } finally {
            Descriptors.close(memory);
        }
    }

    /** If the stream is now unbuffered and idle, makes it an unused one that buffers by line. Returns whether it did. */
    boolean bufferByLine() throws Errno {
        int memory = FileSystem.openToUpdate("/proc/" + pid + "/mem");
        try {
            ByteBuffer file = read(memory, address, FILE_BYTES);
            // An unbuffered FILE points to one byte within itself.
            boolean ready = isStdout(file, 0)
                    && (file.getInt(0) & UNBUFFERED) != 0
                    && file.getLong(BUFFER_BASE) == address + SHORT_BUFFER
                    && file.getLong(WRITE_POINTER) == file.getLong(WRITE_BASE)
                    && file.getInt(ORIENTATION) <= 0;
            // With null pointers, glibc allocates a buffer at the next output.
            byte[] unused = ByteBuffer.allocate(BUFFER_END + Long.BYTES)
                    .order(ByteOrder.nativeOrder())
                    .putInt((file.getInt(0) & ~(FOREIGN_BUFFER | UNBUFFERED | PUTTING)) | BY_LINE)
                    .array();
            // Another thread that is printing holds the lock.
            if (!ready || read(memory, file.getLong(LOCK), Integer.BYTES).getInt(0) != 0) {
                return false;
            }
            Descriptors.writeAt(memory, address, unused);
            return true;
        } finally {
            Descriptors.close(memory);
        }
    }

    private static boolean isStdout(ByteBuffer bytes, int at) {
        return bytes.getInt(at) >>> 16 == MAGIC && bytes.getInt(at + DESCRIPTOR) == Descriptors.STDOUT;
    }

    /** The addresses of libc's variables, as START-END. Before release 2.34 its file was named after the release. */
    private static String variablesIn(String maps) {
        for (String name : List.of("/libc.so.6", "/libc-2.")) {
            for (int at = maps.indexOf(name); at >= 0; at = maps.indexOf(name, at + 1)) {
                int line = maps.lastIndexOf('\n', at) + 1;
                int permissions = maps.indexOf(' ', line);
                if (maps.startsWith(" rw-p", permissions)) {
                    return maps.substring(line, permissions);
                }
            }
        }
        return "";
    }

    /** Zeros if the process has ended. */
    private static ByteBuffer read(int memory, long address, int length) throws Errno {
        return ByteBuffer.wrap(Arrays.copyOf(Descriptors.readAt(memory, address, length), length))
                .order(ByteOrder.nativeOrder());
    }
}
