package dev.jrun.launcher.process;

import dev.jrun.launcher.job.Inheritance;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Limit;
import dev.jrun.posix.libc.Processes;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;

/**
 * What a child or a new file takes from the whole process, since posix_spawn can't set it: the umask, limits and the
 * directory. A ring's member runs jobs on many threads, so one of them holds it at a time.
 */
public final class Heritage implements AutoCloseable {
    /** The soft limits that a job's ranks get on every host. */
    public static final Set<Limit> CARRIED = Set.of(Limit.STACK, Limit.CORE, Limit.LOCKED_MEMORY);

    private static final ReentrantLock HOLDER = new ReentrantLock();

    private final int umaskBefore;

    private Heritage(int umask) {
        HOLDER.lock();
        umaskBefore = Processes.setUmask(umask);
    }

    /** For making files. */
    public static Heritage ofUmask(int umask) {
        return new Heritage(umask);
    }

    /** For starting ranks. The holder may change the directory too. */
    public static Heritage of(Inheritance inheritance) throws Errno {
        Descriptors.closeAllOnExec();
        var heritage = new Heritage(inheritance.umask());
        Limit.STACK.setSoft(inheritance.stackLimit());
        Limit.CORE.setSoft(inheritance.coreLimit());
        Limit.LOCKED_MEMORY.setSoft(inheritance.lockedMemoryLimit());
        return heritage;
    }

    @Override
    public void close() {
        Processes.setUmask(umaskBefore);
        HOLDER.unlock();
    }
}
