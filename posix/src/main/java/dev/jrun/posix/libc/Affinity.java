package dev.jrun.posix.libc;

import java.util.BitSet;

/** The CPUs that a thread may run on. A child starts with those of the thread that spawned it. */
public final class Affinity {
    private static final int MASK_BYTES = 4096;
    private static final LibcFunction GET = new LibcFunction("sched_getaffinity");
    private static final LibcFunction SET = new LibcFunction("sched_setaffinity");

    private Affinity() {}

    /** The CPUs of a process, or for 0 of this thread. None if the process is gone. */
    public static BitSet of(int pid) {
        var scratch = NativeBuffer.fresh();
        long mask = scratch.zeroed(MASK_BYTES);
        GET.raw(pid, MASK_BYTES, mask);
        return BitSet.valueOf(scratch.longsAt(mask, MASK_BYTES / Long.BYTES));
    }

    public static void setForThisThread(BitSet cpus) throws Errno {
        long[] words = cpus.toLongArray();
        int size = Long.BYTES * words.length;
        var scratch = NativeBuffer.fresh(size);
        long mask = scratch.reserve(size);
        for (int i = 0; i < words.length; i++) {
            scratch.putLong(mask + (long) Long.BYTES * i, words[i]);
        }
        SET.checked(0, size, mask);
    }
}
