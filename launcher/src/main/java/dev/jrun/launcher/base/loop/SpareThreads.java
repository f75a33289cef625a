package dev.jrun.launcher.base.loop;

import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Idle threads, for work that must go on after ranks have used up the limit on processes. Each loop has a share of
 * them from its start. They outlast a loop, so a ring's member starts none for most jobs. Any thread may call it.
 */
public final class SpareThreads {
    /** For stdout, stderr, stdin, and two queries about the job's end. */
    private static final int SHARE = 5;

    /** Surplus threads stay this long, since one job of many side by side would end them and the next start them again. */
    private static final long LINGER_MILLIS = 500;

    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private int wanted;
    private int living;
    private int busy;

    /** Whether the threads wait for {@link #LINGER_MILLIS} to pass. */
    private boolean shrinking;

    /** Returns false, and adds no share, if the threads can't be started. */
    synchronized boolean addShare() {
        for (; living < wanted + SHARE; living++) {
            if (!tryStart(new Thread(this::serve, "spare"))) {
                return false;
            }
        }
        wanted += SHARE;
        return true;
    }

    synchronized void removeShare() {
        wanted -= SHARE;
        if (hasSurplus() && !shrinking) {
            shrinking = true;
            notifyAll();
        }
    }

    /** Returns false if all are busy. The task must not throw. */
    synchronized boolean run(Runnable task) {
        if (busy == living) {
            return false;
        }
        busy++;
        tasks.add(task);
        notifyAll();
        return true;
    }

    /** Starts a thread that doesn't keep the process alive. Returns false if the system allows no more. */
    public static boolean tryStart(Thread thread) {
        thread.setDaemon(true);
        try {
            thread.start();
            return true;
        } catch (OutOfMemoryError noThread) {
            return false;
        }
    }

    /** Whether there are threads to spare, beyond one share that is kept for the next loop. */
    private boolean hasSurplus() {
        return living > wanted + SHARE;
    }

    private void serve() {
        while (true) {
            Runnable task;
            synchronized (this) {
                while ((task = tasks.poll()) == null) {
                    boolean lingers = hasSurplus();
                    shrinking &= lingers;
                    awaitChange(lingers ? LINGER_MILLIS : 0);
                    if (lingers && hasSurplus() && tasks.isEmpty()) {
                        living--;
                        shrinking &= hasSurplus();
                        return;
                    }
                }
            }
            task.run();
            // Clears an interrupt, which was meant for the finished task alone.
            var _ = Thread.interrupted();
            synchronized (this) {
                busy--;
            }
        }
    }

    @SuppressWarnings("WaitNotInLoop")
    private void awaitChange(long limitMillis) {
        try {
            wait(limitMillis);
        } catch (InterruptedException stale) {
            // The loop in serve checks its condition again.
        }
    }
}
