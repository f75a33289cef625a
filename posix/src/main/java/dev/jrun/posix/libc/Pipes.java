package dev.jrun.posix.libc;

/** Reads from a pipe that other processes share, and whose mode must stay as it is. No call waits. */
public final class Pipes {
    private static final int SPLICE_F_NONBLOCK = 2;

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
}
