package dev.jrun.posix.libc;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Calls on directories that jrun makes where other users can write too. */
public final class Directories {
    private static final int LOCK_EX = 2;
    private static final int LOCK_NB = 4;

    private static final LibcFunction FLOCK = new LibcFunction("flock");
    private static final LibcFunction RMDIR = new LibcFunction("rmdir");

    private Directories() {}

    public static int open(String path) throws Errno {
        return FileSystem.open(path + "/", 0);
    }

    /** The lock lasts until the descriptor is closed, as it is by this process's death. */
    public static void lock(int fd) throws Errno {
        FLOCK.checked(fd, LOCK_EX);
    }

    public static boolean tryLock(int fd) {
        return FLOCK.attempt(fd, LOCK_EX | LOCK_NB) == 0;
    }

    /** Whether the open directory is this user's alone, and has the path's last name, which is thus no link. */
    public static boolean isPrivate(int fd, String path) {
        try {
            Map<String, Object> status = Files.readAttributes(Path.of("/proc/self/fd/" + fd), "unix:uid,mode");
            return FileSystem.nameOf(fd).endsWith(path.substring(path.lastIndexOf('/')))
                    && status.get("uid") instanceof Integer uid
                    && Integer.toUnsignedLong(uid) == Processes.uid()
                    && status.get("mode") instanceof Integer mode
                    && (mode & 077) == 0;
        } catch (IOException gone) {
            return false;
        }
    }

    /** Returns whether it did. */
    public static boolean removeIfEmpty(String path) {
        return RMDIR.attempt(NativeBuffer.fresh(path.length()).text(path)) == 0;
    }

    /** Takes the lock unless another process has it. A file system that has no locks counts as giving it. */
    public static boolean isLockedByAnother(int fd) {
        return FLOCK.attempt(fd, LOCK_EX | LOCK_NB) == -Errno.EAGAIN;
    }
}
