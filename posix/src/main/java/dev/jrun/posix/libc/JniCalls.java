package dev.jrun.posix.libc;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToIntFunction;

/** Calls libc through posix/src/main/c/calls.c. Linking the first FFM call takes a fifth of a cold launch, and this nothing. */
final class JniCalls {
    private static final List<ToIntFunction<long[]>> UPCALLS = new CopyOnWriteArrayList<>();

    static {
        load();
    }

    private JniCalls() {}

    @SuppressWarnings("restricted")
    private static void load() {
        System.loadLibrary("jruncalls");
    }

    /** 0 if libc has no such function. */
    static native long addressOf(String name);

    /** Stores errno at the address {@code error}. */
    static native long call(long function, long error, long a, long b, long c, long d, long e, long f);

    /** A pointer to a C function of up to eight integers, which calls this one. 0 once calls.c has none left. */
    static synchronized long functionPointer(ToIntFunction<long[]> function) {
        UPCALLS.add(function);
        return upcallIn(UPCALLS.size() - 1);
    }

    private static native long upcallIn(int slot);

    /** calls.c calls this. */
    static int receive(int slot, long a, long b, long c, long d, long e, long f, long g, long h) {
        return UPCALLS.get(slot).applyAsInt(new long[] {a, b, c, d, e, f, g, h});
    }

    /** See spawn.c. */
    static synchronized native int spawn(long words, long environment, long[] numbers);
}
