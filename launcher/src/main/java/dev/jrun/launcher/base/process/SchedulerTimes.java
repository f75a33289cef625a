package dev.jrun.launcher.base.process;

import dev.jrun.posix.libc.FileSystem;

/** The kernel's account of one thread: its time on a CPU, and its time waiting for one. */
public record SchedulerTimes(long ranNanos, long waitedNanos) {
    /** {@code thread} is a name in /proc. Both times are 0 if the thread is gone, or the kernel keeps none. */
    public static SchedulerTimes of(String thread) {
        String[] fields =
                FileSystem.readOrEmpty("/proc/" + thread + "/schedstat").split(" ", -1);
        return fields.length < 3
                ? new SchedulerTimes(0, 0)
                : new SchedulerTimes(Long.parseLong(fields[0]), Long.parseLong(fields[1]));
    }
}
