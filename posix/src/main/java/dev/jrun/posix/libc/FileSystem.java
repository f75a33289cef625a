package dev.jrun.posix.libc;

import dev.jrun.posix.ByteText;
import java.util.ArrayList;
import java.util.List;

/** Calls on paths. Java's own file classes would decode each path by the locale. */
public final class FileSystem {
    static final int O_RDWR = 2;
    static final int O_NOCTTY = 0x100;
    static final int O_PATH = 0x200000;
    private static final int O_WRONLY = 1;
    private static final int O_CREAT = 0x40;
    private static final int O_EXCL = 0x80;
    private static final int O_TRUNC = 0x200;
    private static final int O_APPEND = 0x400;
    private static final int X_OK = 1;
    private static final int PATH_MAX = 4096;
    private static final int MAX_LINKS = 40;
    private static final int BLOCK = 8192;

    private static final LibcFunction OPEN = new LibcFunction("open");
    private static final LibcFunction ACCESS = new LibcFunction("access");
    private static final LibcFunction MKDIR = new LibcFunction("mkdir");
    private static final LibcFunction RENAME = new LibcFunction("rename");
    private static final LibcFunction UNLINK = new LibcFunction("unlink");
    private static final LibcFunction READLINK = new LibcFunction("readlink");
    private static final LibcFunction SYMLINK = new LibcFunction("symlink");
    private static final LibcFunction CHDIR = new LibcFunction("chdir");
    private static final LibcFunction SYSCALL = new LibcFunction("syscall");

    private FileSystem() {}

    static int open(String path, int flags) throws Errno {
        return OPEN.checked(argument(path), flags | Descriptors.O_CLOEXEC, 0666);
    }

    public static int openNull() throws Errno {
        return open("/dev/null", O_RDWR);
    }

    /** For reading. */
    public static int openWithoutBlocking(String path) throws Errno {
        return open(path, Descriptors.O_NONBLOCK);
    }

    public static int create(String path) throws Errno {
        return open(path, O_WRONLY | O_CREAT | O_TRUNC);
    }

    /** Fails if the path exists. */
    public static int createNew(String path, int mode) throws Errno {
        return OPEN.checked(argument(path), O_WRONLY | O_CREAT | O_EXCL | Descriptors.O_CLOEXEC, mode);
    }

    public static void rename(String from, String to) throws Errno {
        var scratch = NativeBuffer.fresh(from.length() + to.length());
        RENAME.checked(scratch.text(from), scratch.text(to));
    }

    /** Does nothing if it can't. */
    public static void remove(String path) {
        UNLINK.raw(argument(path));
    }

    public static int openToAppend(String path) throws Errno {
        return open(path, O_WRONLY | O_APPEND);
    }

    /** For writing, without blocking. A FIFO with no reader fails with ENXIO. */
    public static int openSpecial(String path) throws Errno {
        return open(path, O_WRONLY | O_NOCTTY | Descriptors.O_NONBLOCK);
    }

    /** Returns at most {@code maxBytes} from the start of a file. */
    public static byte[] read(String path, int maxBytes) throws Errno {
        int fd = open(path, 0);
        try {
            return Descriptors.readToEnd(fd, maxBytes);
        } finally {
            Descriptors.close(fd);
        }
    }

    /** For the kernel's own files, which vanish with their process. Empty if the file can't be read. */
    public static String readOrEmpty(String path) {
        try {
            return ByteText.of(read(path, Integer.MAX_VALUE));
        } catch (Errno gone) {
            return "";
        }
    }

    /** The names in a directory, without the two dot entries. */
    public static List<String> list(String directory) throws Errno {
        int fd = open(directory, 0);
        try {
            var names = new ArrayList<String>();
            var scratch = NativeBuffer.fresh(BLOCK);
            long buffer = scratch.reserve(BLOCK);
            int length;
            while ((length = SYSCALL.checked(Architecture.SYS_GETDENTS64, fd, buffer, BLOCK)) > 0) {
                // One copy and a search by indexOf, since a scan of /proc runs before any of this is compiled.
                String entries = ByteText.of(scratch.bytesAt(buffer, length));
                for (int at = 0; at < length; at += entries.charAt(at + 16) | entries.charAt(at + 17) << 8) {
                    String name = entries.substring(at + 19, entries.indexOf('\0', at + 19));
                    if (!name.equals(".") && !name.equals("..")) {
                        names.add(name);
                    }
                }
            }
            return names;
        } finally {
            Descriptors.close(fd);
        }
    }

    public static boolean exists(String path) {
        return ACCESS.attempt(argument(path), 0) == 0;
    }

    public static boolean isDirectory(String path) {
        return exists(path + "/");
    }

    /** Whether the path is a pipe, a socket or a device. The file is not opened, which a pipe's writer would notice. */
    public static boolean isSpecial(String path) {
        return FileType.of(path).isSpecial();
    }

    /** Fails unless the user may run this file, or enter this directory. */
    public static void checkExecutable(String path) throws Errno {
        ACCESS.checked(argument(path), X_OK);
    }

    public static void makeDirectory(String path, int mode) throws Errno {
        MKDIR.checked(argument(path), mode);
    }

    public static void makeLink(String target, String path) throws Errno {
        var scratch = NativeBuffer.fresh(target.length() + path.length());
        SYMLINK.checked(scratch.text(target), scratch.text(path));
    }

    public static void changeDirectory(String path) throws Errno {
        CHDIR.checked(argument(path));
    }

    /** The kernel's name for what a descriptor is open on, such as a path or {@code pipe:[12]}. Empty if closed. */
    public static String nameOf(int fd) {
        return linkTarget("/proc/self/fd/" + fd);
    }

    /** Empty if the path is not a link. */
    public static String linkTarget(String path) {
        var scratch = NativeBuffer.fresh(path.length());
        long target = scratch.reserve(PATH_MAX);
        int length = READLINK.attempt(scratch.text(path), target, PATH_MAX);
        return ByteText.of(scratch.bytesAt(target, Math.max(length, 0)));
    }

    /** 1 or 2 if the path leads to its opener's own stdout or stderr, as /dev/stdout does. Otherwise -1. */
    public static int standardStreamAt(String path) {
        String next = path;
        for (int links = 0; links < MAX_LINKS && !next.isEmpty(); links++) {
            for (int fd = Descriptors.STDOUT; fd <= Descriptors.STDERR; fd++) {
                if (next.equals("/dev/fd/" + fd) || next.equals("/proc/self/fd/" + fd)) {
                    return fd;
                }
            }
            String target = linkTarget(next);
            next = target.isEmpty() || target.startsWith("/")
                    ? target
                    : next.substring(0, next.lastIndexOf('/') + 1) + target;
        }
        return -1;
    }

    /** The path with its links resolved. Empty if it can't be opened. */
    public static String resolve(String path) {
        try {
            int fd = open(path, Descriptors.O_NONBLOCK);
            String name = nameOf(fd);
            Descriptors.close(fd);
            return name;
        } catch (Errno missing) {
            return "";
        }
    }

    private static long argument(String path) {
        return NativeBuffer.fresh(path.length()).text(path);
    }

    /** For reading and writing. It is made if it is missing. */
    public static int openToUpdate(String path) throws Errno {
        return open(path, O_RDWR | O_CREAT);
    }

    /** Makes a directory, and any that are missing above it. */
    public static void makeDirectories(String path) throws Errno {
        if (isDirectory(path)) {
            return;
        }
        int slash = path.lastIndexOf('/');
        if (slash > 0) {
            makeDirectories(path.substring(0, slash));
        }
        try {
            makeDirectory(path, 0777);
        } catch (Errno refused) {
            if (!isDirectory(path)) {
                throw refused;
            }
        }
    }
}
