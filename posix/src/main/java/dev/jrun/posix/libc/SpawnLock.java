package dev.jrun.posix.libc;

import java.io.IOException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Keeps the JDK's start of a process apart from jrun's own. The JDK's pipes are inheritable meanwhile. Another child that got one
 * would keep its end from ever being read, and {@link Descriptors#closeAllOnExec} would take them from the JDK's child.
 */
public final class SpawnLock {
    private static final ReadWriteLock LOCK = new ReentrantReadWriteLock();

    /** For jrun's own calls, which need not wait for each other. */
    static final Lock SHARED = LOCK.readLock();

    /** A call of ProcessBuilder or the like. */
    public interface JdkStart {
        Process start() throws IOException;
    }

    private SpawnLock() {}

    public static Process startAlone(JdkStart start) throws IOException {
        LOCK.writeLock().lock();
        try {
            Process started = start.start();
            Descriptors.closeAllOnExec();
            return started;
        } finally {
            LOCK.writeLock().unlock();
        }
    }
}
