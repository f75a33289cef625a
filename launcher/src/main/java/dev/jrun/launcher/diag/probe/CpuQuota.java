package dev.jrun.launcher.diag.probe;

import dev.jrun.launcher.base.process.Cgroups;
import dev.jrun.posix.libc.FileSystem;
import java.util.function.UnaryOperator;

/** The share of one CPU that a process's cgroups allow it, in version 1 or 2. */
final class CpuQuota {

    private CpuQuota() {}

    static double ofThisProcess() {
        return of(FileSystem::readOrEmpty);
    }

    /** At most 1. {@code read} gives a file's text, or empty. */
    static double of(UnaryOperator<String> read) {
        double least = 1;
        for (Cgroups.Group group : Cgroups.of(read.apply("/proc/self/cgroup"), "cpu")) {
            String period = group.version1() ? read.apply(group.directory() + "/cpu.cfs_period_us") : "";
            least = Math.min(least, share(read.apply(group.file("cpu.cfs_quota_us", "cpu.max")) + period));
        }
        return least;
    }

    /** From a quota and its period. No quota reads "max" or -1. */
    private static double share(String limit) {
        String[] numbers = limit.strip().split("\\s+", -1);
        return limit.strip().matches("\\d+\\s+\\d+")
                ? Double.parseDouble(numbers[0]) / Double.parseDouble(numbers[1])
                : 1;
    }
}
