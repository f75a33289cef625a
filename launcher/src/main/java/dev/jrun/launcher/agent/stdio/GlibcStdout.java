package dev.jrun.launcher.agent.stdio;

import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/**
 * The stdout FILE of another 64-bit process. The offsets are those of struct _IO_FILE, which glibc's public headers declare and
 * its ABI fixes.
 */
final class GlibcStdout {
    private static final int WRITE_BASE = 32;
    private static final int WRITE_POINTER = 40;
    private static final int WRITE_END = 48;
    private static final int DESCRIPTOR = 112;
    private static final int FILE_BYTES = 216;

    private static final int MAGIC = 0xfbad;
    private static final int OWN_BUFFER_OR_NONE = 0x3;
    private static final int BY_LINE = 0x200;
    private static final int IS_FILE = 0x2000;

    /** libc's initialised variables take a few pages. */
    private static final int MAX_VARIABLES_BYTES = 64 << 10;

    /** glibc gives a pipe a buffer of one page. */
    private static final int MAX_BUFFER_BYTES = 64 << 10;

    private GlibcStdout() {}

    /**
     * Has a fully buffered stdout buffer by line from now on, and returns what it holds so far. A stream that the program has given
     * a buffer of its own, or none, stays as it is.
     */
    static byte[] bufferByLine(int pid) throws Errno {
        String range = variablesIn(FileSystem.readOrEmpty("/proc/" + pid + "/maps"));
        if (range.isEmpty()) {
            return new byte[0];
        }
        long start = Long.parseUnsignedLong(range, 0, range.indexOf('-'), 16);
        long end = Long.parseUnsignedLong(range, range.indexOf('-') + 1, range.length(), 16);
        int memory = FileSystem.openToUpdate("/proc/" + pid + "/mem");
        try {
            ByteBuffer variables = read(memory, start, Math.clamp(end - start, 0, MAX_VARIABLES_BYTES));
            for (int at = 0; at + FILE_BYTES <= variables.limit(); at += Long.BYTES) {
                if (variables.getInt(at) >>> 16 == MAGIC && variables.getInt(at + DESCRIPTOR) == Descriptors.STDOUT) {
                    return bufferByLine(memory, start + at);
                }
            }
            return new byte[0];
        } finally {
            Descriptors.close(memory);
        }
    }

    /** Both changes only send glibc down its slow path, so another thread of the process may be printing meanwhile. */
    private static byte[] bufferByLine(int memory, long file) throws Errno {
        int flags = read(memory, file, FILE_BYTES).getInt(0);
        if ((flags & (OWN_BUFFER_OR_NONE | IS_FILE)) != IS_FILE) {
            return new byte[0];
        }
        Descriptors.writeAt(memory, file + 1, new byte[] {(byte) ((flags | BY_LINE) >> Byte.SIZE)});
        // putc and puts ignore the flag while there is room before this pointer.
        Descriptors.writeAt(memory, file + WRITE_END, new byte[Long.BYTES]);
        ByteBuffer fields = read(memory, file, FILE_BYTES);
        long held = fields.getLong(WRITE_POINTER) - fields.getLong(WRITE_BASE);
        return held <= 0 || held > MAX_BUFFER_BYTES
                ? new byte[0]
                : Descriptors.readAt(memory, fields.getLong(WRITE_BASE), (int) held);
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
                .order(ByteOrder.LITTLE_ENDIAN);
    }
}
