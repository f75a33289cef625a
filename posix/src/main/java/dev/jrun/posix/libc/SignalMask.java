package dev.jrun.posix.libc;

import java.util.List;

/** The signals that every thread of a jrun process blocks, so that one thread can wait for them. */
public final class SignalMask {
    /** calls.c and the start script have the same list. */
    public static final List<Signal> BLOCKED =
            List.of(Signal.HUP, Signal.INT, Signal.TERM, Signal.USR1, Signal.USR2, Signal.TSTP, Signal.CONT);

    private static final int SIG_BLOCK = 0;
    private static final int SIG_UNBLOCK = 1;
    private static final int SIGSET_SIZE = 128;

    private static final LibcFunction CHANGE = new LibcFunction("sigprocmask");
    private static final LibcFunction WAIT = new LibcFunction("sigwaitinfo");
    private static final LibcFunction EXECVE = new LibcFunction("execve");

    private SignalMask() {}

    /** Blocks them in the calling thread, and returns whether they all were blocked already. */
    public static boolean block() {
        long wanted = bits(BLOCKED);
        return (change(SIG_BLOCK, wanted) & wanted) == wanted;
    }

    /** In the calling thread, before an {@link #exec}. */
    public static void unblock() {
        change(SIG_UNBLOCK, bits(BLOCKED));
    }

    /** Waits until one of them is sent to this process. */
    @SuppressWarnings("EnumOrdinal")
    public static Signal await() {
        int number = WAIT.attempt(set(NativeBuffer.fresh(), bits(BLOCKED)), 0);
        return Signal.values()[number - 1];
    }

    /** Lets a signal do what it would have done unblocked: end the process, stop it, or nothing. */
    public static void raiseUnblocked(Signal signal) {
        long bit = bits(List.of(signal));
        change(SIG_UNBLOCK, bit);
        signal.raise();
        change(SIG_BLOCK, bit);
    }

    /** Becomes another program, which has the calling thread's mask from its first instruction. */
    public static void exec(String path, List<String> arguments, List<String> environment) throws Errno {
        var scratch =
                NativeBuffer.fresh(path.length() + NativeBuffer.sizeOf(arguments) + NativeBuffer.sizeOf(environment));
        EXECVE.checked(scratch.text(path), scratch.texts(arguments), scratch.texts(environment));
    }

    /** Returns the mask as it was. */
    private static long change(int how, long bits) {
        var scratch = NativeBuffer.fresh();
        long before = scratch.zeroed(SIGSET_SIZE);
        CHANGE.raw(how, set(scratch, bits), before);
        return scratch.longAt(before);
    }

    private static long set(NativeBuffer scratch, long bits) {
        long set = scratch.zeroed(SIGSET_SIZE);
        scratch.putLong(set, bits);
        return set;
    }

    private static long bits(List<Signal> signals) {
        long bits = 0;
        for (Signal signal : signals) {
            bits |= 1L << (signal.number() - 1);
        }
        return bits;
    }
}
