package dev.jrun.launcher.base.process;

import dev.jrun.posix.ByteText;
import dev.jrun.posix.RandomBytes;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Sockets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/**
 * Lets one user's jobs on a host tell each other what they hold, with no daemon and no file on disk. A note is a file in its
 * writer's memory, and an abstract socket's name says where. So it is read even while its writer is stopped, and it goes with that
 * process, however that ends. Another such name is the lock.
 */
public final class HostNotes implements AutoCloseable {
    private static final String FILE_NAME = "jrun-note";
    private static final int MAX_BYTES = 16 << 20;

    /** The lock is held for a millisecond. Past this, its holder is stopped, or another user has taken the name. */
    private static final int LOCK_TRIES = 3_000;

    private static final long LOCK_PAUSE_NANOS = 1_000_000;

    private final String prefix;
    private String ownName = "";
    private int file = -1;
    private int socket = -1;

    /** Only notes with the same subject are read. */
    public HostNotes(String subject) {
        prefix = "jrun-notes/" + Processes.uid() + "/" + Integer.toHexString(subject.hashCode()) + "/";
    }

    /** Replaces this job's note by what {@code decide} makes of the others'. An empty note is none. Nobody else decides meanwhile. Fails with EAGAIN without the lock. */
    public void update(Function<List<String>, String> decide) throws Errno {
        int lock = lock();
        if (lock < 0) {
            throw new Errno(Errno.EAGAIN);
        }
        try {
            publish(decide.apply(others()));
        } finally {
            Descriptors.close(lock);
        }
    }

    private int lock() throws Errno {
        for (int tries = 0; tries < LOCK_TRIES; tries++) {
            try {
                return Sockets.listenAbstract(prefix + "lock");
            } catch (Errno refused) {
                if (refused.code() != Errno.EADDRINUSE) {
                    throw refused;
                }
                LockSupport.parkNanos(LOCK_PAUSE_NANOS);
            }
        }
        return -1;
    }

    /** The list of sockets is read twice, since it can skip a line while others close. */
    public List<String> others() {
        String sockets = FileSystem.readOrEmpty("/proc/net/unix") + FileSystem.readOrEmpty("/proc/net/unix");
        var names = new HashSet<String>();
        for (int at = sockets.indexOf("@" + prefix); at >= 0; at = sockets.indexOf("@" + prefix, at + 1)) {
            names.add(sockets.substring(at + 1 + prefix.length(), sockets.indexOf('\n', at)));
        }
        names.remove(ownName);
        var notes = new ArrayList<String>();
        for (String name : names) {
            String note = read(name);
            if (note.startsWith(prefix + name + "\n")) {
                notes.add(note.substring(note.indexOf('\n') + 1));
            }
        }
        return notes;
    }

    /** Anyone can bind a name, so it must lead to a note in a process of this user's. */
    private static String read(String name) {
        String[] parts = name.split("/", -1);
        if (parts.length != 3
                || !(parts[0] + parts[1]).chars().allMatch(Character::isDigit)
                || parts[0].isEmpty()
                || parts[0].length() > 9) {
            return "";
        }
        String path = "/proc/" + parts[0] + "/fd/" + parts[1];
        try {
            return FileSystem.linkTarget(path).startsWith("/memfd:" + FILE_NAME)
                            && ProcessInfo.statusField(Integer.parseInt(parts[0]), "Uid")
                                    .startsWith(Processes.uid() + "\t")
                    ? ByteText.of(FileSystem.read(path, MAX_BYTES))
                    : "";
        } catch (Errno gone) {
            return "";
        }
    }

    /** Replaces this job's note, without the lock. */
    public void publish(String note) throws Errno {
        close();
        if (!note.isEmpty()) {
            file = Descriptors.memoryFile(FILE_NAME);
            ownName = Processes.pid() + "/" + file + "/" + RandomBytes.hex(4);
            Descriptors.writeFully(file, ByteText.bytes(prefix + ownName + "\n" + note));
            socket = Sockets.listenAbstract(prefix + ownName);
        }
    }

    @Override
    public void close() {
        if (socket >= 0) {
            Descriptors.close(socket);
        }
        if (file >= 0) {
            Descriptors.close(file);
        }
        socket = -1;
        file = -1;
    }
}
