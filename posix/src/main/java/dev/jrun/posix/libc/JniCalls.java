package dev.jrun.posix.libc;

/** Calls libc through posix/src/main/c/calls.c. Linking the first FFM call takes a fifth of a cold launch, and this nothing. */
final class JniCalls {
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
}
