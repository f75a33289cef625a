package dev.jrun.it.harness;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Waiting, always with a deadline. */
public final class Await {
    /** How long anything that should happen may take, even on a loaded machine. */
    public static final Duration PATIENCE = Duration.ofSeconds(60);

    /** The bound on "at once". Tests set it against a sleep or a grace of a minute or more. */
    public static final Duration PROMPTLY = Duration.ofSeconds(10);

    private static final Duration POLL = Duration.ofMillis(20);

    private Await() {}

    /** Repeats the assertion until it holds, and throws its last failure at the deadline. */
    public static void within(Duration limit, Runnable assertion) {
        long deadlineNanos = System.nanoTime() + limit.toNanos();
        while (true) {
            boolean lastTry = System.nanoTime() - deadlineNanos > 0;
            try {
                assertion.run();
                return;
            } catch (AssertionError notYet) {
                if (lastTry) {
                    throw notYet;
                }
            }
            letPass(POLL);
        }
    }

    /** Only for tests whose subject is time itself: how long a fault lasts, or that nothing happens. */
    public static void letPass(Duration time) {
        long endNanos = System.nanoTime() + time.toNanos();
        for (long left = time.toNanos(); left > 0; left = endNanos - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }
}
