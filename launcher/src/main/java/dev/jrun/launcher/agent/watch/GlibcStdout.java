package dev.jrun.launcher.agent.watch;

import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The stdout FILE of another 64-bit process. The offsets are those of struct _IO_FILE, which glibc's public headers declare and
 * its ABI fixes.
 */
final class GlibcStdout {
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

    /** libc's initialised variables, which take a few pages. Before release 2.34 its file was named after the release. */
    private static final Pattern VARIABLES = Pattern.compile(
            "(?m)^(\\p{XDigit}+)-(\\p{XDigit}+) rw-p .*/libc(\\.so\\.6|-2\\.\\d+\\.so)( \\(deleted\\))?$");

    private static final int MAX_VARIABLES_BYTES = 64 << 10;

    private GlibcStdout() {}

    /**
     * Turns an unbuffered stdout into an unused one that buffers by line, and changes any other not at all. Only for a process that
     * waits for jrun.
     */
    static void bufferByLine(int pid) throws Errno {
        Matcher mapping = VARIABLES.matcher(FileSystem.readOrEmpty("/proc/" + pid + "/maps"));
        if (!mapping.find()) {
            return;
        }
        long start = Long.parseUnsignedLong(mapping.group(1), 16);
        int length = Math.clamp(Long.parseUnsignedLong(mapping.group(2), 16) - start, 0, MAX_VARIABLES_BYTES);
        int memory = FileSystem.openToUpdate("/proc/" + pid + "/mem");
        try {
            ByteBuffer variables = read(memory, start, length);
            for (int at = 0; at + FILE_BYTES <= variables.limit(); at += Long.BYTES) {
                if (isUnbufferedStdout(variables, at, start + at)
                        && isFree(read(memory, variables.getLong(at + LOCK), Integer.BYTES))) {
                    Descriptors.writeAt(memory, start + at, unused(variables.getInt(at)));
                    return;
                }
            }
        } finally {
            Descriptors.close(memory);
        }
    }

    /** An unbuffered FILE points to one byte within itself, which no other data would do by chance. */
    private static boolean isUnbufferedStdout(ByteBuffer variables, int at, long address) {
        int flags = variables.getInt(at);
        return flags >>> 16 == MAGIC
                && (flags & UNBUFFERED) != 0
                && variables.getInt(at + DESCRIPTOR) == Descriptors.STDOUT
                && variables.getLong(at + BUFFER_BASE) == address + SHORT_BUFFER
                && variables.getLong(at + WRITE_POINTER) == variables.getLong(at + WRITE_BASE)
                && variables.getInt(at + ORIENTATION) <= 0;
    }

    /** Another thread of the process may be printing. */
    private static boolean isFree(ByteBuffer lock) {
        return lock.limit() == Integer.BYTES && lock.getInt(0) == 0;
    }

    /** The flags, and null for all pointers into the buffer. glibc then allocates one at the next output. */
    private static byte[] unused(int flags) {
        return ByteBuffer.allocate(BUFFER_END + Long.BYTES)
                .order(ByteOrder.nativeOrder())
                .putInt((flags & ~(FOREIGN_BUFFER | UNBUFFERED | PUTTING)) | BY_LINE)
                .array();
    }

    private static ByteBuffer read(int memory, long address, int length) throws Errno {
        return ByteBuffer.wrap(Descriptors.readAt(memory, address, length)).order(ByteOrder.nativeOrder());
    }
}
