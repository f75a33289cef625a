package dev.jrun.posix.libc;

/** Reads from a pipe that other processes share, and whose mode must stay as it is. No call waits. */
public final class Pipes {
    private static final int SPLICE_F_NONBLOCK = 2;

    private static final int F_GETPIPE_SZ = 1032;

    /** Small enough to stay in the CPU's cache. */
    private static final int COPY_BYTES = 128 << 10;

    private static final LibcFunction TEE = new LibcFunction("tee");
    private static final LibcFunction SPLICE = new LibcFunction("splice");

    private Pipes() {}

    /** Copies the first bytes, and leaves them in the pipe. Returns none at the end, and fails with EAGAIN before it. */
    public static byte[] peek(int pipe, int maxBytes) throws Errno {
        Descriptors.Pair copy = Descriptors.pipe();
        try {
            return Descriptors.readToEnd(copy.reader(), TEE.checked(pipe, copy.writer(), maxBytes, SPLICE_F_NONBLOCK));
        } finally {
            copy.close();
        }
    }

    /** Removes the first bytes, and returns them. Returns none if the pipe is empty. */
    public static byte[] take(int pipe, int maxBytes) throws Errno {
        Descriptors.Pair copy = Descriptors.pipe();
        try {
            return Descriptors.readToEnd(copy.reader(), move(pipe, copy.writer(), maxBytes));
        } finally {
            copy.close();
        }
    }

    /** Moves what it can of the first bytes to another pipe, without a copy. Returns their count. */
    public static int move(int from, int to, int maxBytes) throws Errno {
        int count = SPLICE.attempt(from, 0, to, 0, maxBytes, SPLICE_F_NONBLOCK);
        if (count < 0 && count != -Errno.EAGAIN) {
            throw new Errno(-count);
        }
        return Math.max(count, 0);
    }

    /**
     * As {@link #move}, but by a copy. After vmsplice or sendfile, a pipe holds the writer's own pages, which it may change as soon as
     * they have left that pipe.
     *
     * @param from doesn't block
     * @param to has no other writer, and holds at most one page
     */
    public static int copy(int from, int to, int maxBytes) throws Errno {
        int limit = Math.min(maxBytes, Descriptors.FCNTL.checked(to, F_GETPIPE_SZ) - Processes.pageBytes());
        long buffer = NativeBuffer.fresh(COPY_BYTES).reserve(COPY_BYTES);
        int total = 0;
        for (int count = COPY_BYTES; count == COPY_BYTES && total < limit; total += count) {
            count = Math.max(0, Descriptors.READ.attempt(from, buffer, Math.min(COPY_BYTES, limit - total)));
            if (Descriptors.WRITE.attempt(to, buffer, count) != count) {
                throw new IllegalStateException("a pipe with room refused " + count + " bytes");
            }
        }
        return total;
    }
}
