package dev.jrun.launcher.base.process;

import dev.jrun.launcher.base.loop.NoThreadException;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Rlimit;
import org.jspecify.annotations.Nullable;

/** Something that this process has run out of, and the limit behind that. It is no bug of jrun's. */
public record ResourceShortage(String problem, String remedy) {
    /** A smaller heap comes from the start script, where a limit is in the way. */
    private static final long FULL_HEAP_MIB = 1024;

    /** Null if neither the fault nor any of its causes is a shortage. */
    public static @Nullable ResourceShortage of(Throwable fault) {
        for (Throwable cause = fault; cause != null; cause = cause.getCause()) {
            int errno = cause instanceof Errno error ? error.code() : 0;
            if (cause instanceof NoThreadException || errno == Errno.EAGAIN) {
                return ofThreads();
            }
            if (cause instanceof OutOfMemoryError) {
                return String.valueOf(cause.getMessage()).contains("native thread") ? ofThreads() : ofMemory();
            }
            if (errno == Errno.EMFILE) {
                return new ResourceShortage(
                        who() + " cannot open another file; ulimit -Hn is " + Rlimit.OPEN_FILES.hard(),
                        ProcessContext.remedyFor(new Errno(errno)));
            }
        }
        return null;
    }

    public static ResourceShortage ofThreads() {
        long limit = Rlimit.PROCESSES.soft();
        return new ResourceShortage(
                who() + " cannot start a thread; ulimit -u is " + (limit == Rlimit.UNLIMITED ? "unlimited" : limit)
                        + memoryLimits(),
                "Run fewer processes and threads there, or raise that limit or the cgroup's pids.max.");
    }

    private static ResourceShortage ofMemory() {
        long heapMib = Runtime.getRuntime().maxMemory() >> 20;
        // A survivor space is not counted.
        String limits = heapMib < FULL_HEAP_MIB - 4 ? memoryLimits() : "";
        return new ResourceShortage(
                who() + " is out of memory; its heap is " + heapMib + " MiB" + limits,
                (limits.isEmpty() ? "Preload" : "Raise that limit (h_vmem under Grid Engine), or preload")
                        + " less, or run fewer ranks.");
    }

    private static String memoryLimits() {
        return inKib("-v", Rlimit.ADDRESS_SPACE) + inKib("-d", Rlimit.DATA);
    }

    private static String inKib(String option, Rlimit limit) {
        long bytes = limit.soft();
        return bytes == Rlimit.UNLIMITED ? "" : ", and ulimit " + option + " is " + (bytes >>> 10);
    }

    private static String who() {
        return "jrun on " + Processes.hostName();
    }
}
