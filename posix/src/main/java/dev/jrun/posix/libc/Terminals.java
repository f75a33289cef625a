package dev.jrun.posix.libc;

import org.jspecify.annotations.Nullable;

/** Terminals and pseudo-terminals. */
public final class Terminals {
    private static final int TCGETS = 0x5401;
    private static final int TCSETS = 0x5402;
    private static final int TIOCGWINSZ = 0x5413;
    private static final int TIOCSWINSZ = 0x5414;
    private static final long TIOCGPTN = 0x80045430L;
    private static final long TIOCSPTLCK = 0x40045431L;
    private static final int OUTPUT_FLAGS_OFFSET = 4;

    private static final int SETTINGS_BYTES = 64;

    // From the kernel's struct termios.
    private static final int LOCAL_FLAGS_OFFSET = 12;
    private static final int KEYS_OFFSET = 17;
    private static final int TRANSLATES_INPUT = 0x20 | 0x40 | 0x80 | 0x100 | 0x400;
    private static final int EDITS_AND_ECHOES = 0x2 | 0x8 | 0x8000;
    private static final int INTERRUPT_KEY = 0;
    private static final int QUIT_KEY = 1;
    private static final int READ_TIME = 5;
    private static final int READ_MINIMUM = 6;
    private static final int SUSPEND_KEY = 10;

    private static final LibcFunction IOCTL = new LibcFunction("ioctl");

    public record Size(int rows, int columns) {}

    private Terminals() {}

    /** Null if the descriptor is not a terminal. */
    public static @Nullable Size size(int fd) {
        var scratch = NativeBuffer.fresh();
        long size = scratch.reserve(8);
        return IOCTL.attempt(fd, TIOCGWINSZ, size) < 0
                ? null
                : new Size(scratch.unsignedShortAt(size), scratch.unsignedShortAt(size + 2));
    }

    /** A pseudo-terminal that passes the writer's bytes to the reader unchanged. */
    public static Descriptors.Pair open(Size size) throws Errno {
        int master = FileSystem.open("/dev/ptmx", FileSystem.O_RDWR | FileSystem.O_NOCTTY);
        try {
            var scratch = NativeBuffer.fresh();
            IOCTL.checked(master, TIOCSPTLCK, scratch.zeroed(4));
            long settings = scratch.reserve(SETTINGS_BYTES);
            IOCTL.checked(master, TCGETS, settings);
            scratch.putInt(settings + OUTPUT_FLAGS_OFFSET, 0);
            IOCTL.checked(master, TCSETS, settings);
            resize(master, size);
            scratch = NativeBuffer.fresh();
            long number = scratch.reserve(4);
            IOCTL.checked(master, TIOCGPTN, number);
            String slave = "/dev/pts/" + scratch.intAt(number);
            return new Descriptors.Pair(master, FileSystem.open(slave, FileSystem.O_RDWR | FileSystem.O_NOCTTY));
        } catch (Errno e) {
            Descriptors.close(master);
            throw e;
        }
    }

    /** The terminal's foreground processes get WINCH. Does nothing for another kind of file. */
    public static void resize(int fd, Size size) {
        var scratch = NativeBuffer.fresh();
        long window = scratch.zeroed(8);
        scratch.putShort(window, size.rows());
        scratch.putShort(window + 2, size.columns());
        IOCTL.raw(fd, TIOCSWINSZ, window);
    }

    /**
     * Has a terminal pass on each key as it is typed, with no echo. Only {@code interruptKey} still sends a signal, INT.
     * Returns what undoes this. Does nothing for another kind of file.
     */
    public static Runnable passKeys(int fd, char interruptKey) {
        var scratch = NativeBuffer.fresh();
        long settings = scratch.zeroed(SETTINGS_BYTES);
        if (IOCTL.attempt(fd, TCGETS, settings) < 0) {
            return () -> {};
        }
        byte[] before = scratch.bytesAt(settings, SETTINGS_BYTES);
        scratch.putInt(settings, scratch.intAt(settings) & ~TRANSLATES_INPUT);
        scratch.putInt(settings + LOCAL_FLAGS_OFFSET, scratch.intAt(settings + LOCAL_FLAGS_OFFSET) & ~EDITS_AND_ECHOES);
        scratch.viewAt(settings + KEYS_OFFSET, SUSPEND_KEY + 1)
                .put(INTERRUPT_KEY, (byte) interruptKey)
                .put(QUIT_KEY, (byte) 0)
                .put(SUSPEND_KEY, (byte) 0)
                .put(READ_TIME, (byte) 0)
                .put(READ_MINIMUM, (byte) 1);
        IOCTL.raw(fd, TCSETS, settings);
        return () -> IOCTL.raw(fd, TCSETS, NativeBuffer.fresh().copy(before, 0, SETTINGS_BYTES));
    }

    /** As {@link #resize(int, Size)}, by a path. */
    public static void resize(String path, Size size) throws Errno {
        int fd = FileSystem.open(path, FileSystem.O_RDWR | FileSystem.O_NOCTTY);
        resize(fd, size);
        Descriptors.close(fd);
    }
}
