package dev.jrun.launcher.agent.ranks;

import dev.jrun.launcher.base.process.Cgroups;
import dev.jrun.posix.libc.FileSystem;
import java.util.ArrayList;
import java.util.List;

/** Tells whether the kernel has killed for lack of memory in this cgroup, which the ranks share, since they started. */
final class OomWatch {

    private static final String COUNTER = "\noom_kill ";

    private final String counterFile = findCounterFile();
    private final long earlierKills = killCount();
    private long explainedKills = earlierKills;

    /** Each kill explains one death. */
    boolean explainsDeath() {
        boolean explains = killCount() > explainedKills;
        explainedKills += explains ? 1 : 0;
        return explains;
    }

    /** The count of OOM kills, or -1 where the kernel keeps no count. */
    long killsSinceStart() {
        return FileSystem.readOrEmpty(counterFile).contains(COUNTER) ? killCount() - earlierKills : -1;
    }

    private static String findCounterFile() {
        for (String candidate : counterFiles(FileSystem.readOrEmpty("/proc/self/cgroup"))) {
            if (FileSystem.exists(candidate)) {
                return candidate;
            }
        }
        return "";
    }

    /** Nearest first. */
    static List<String> counterFiles(String membership) {
        var files = new ArrayList<String>();
        for (Cgroups.Group group : Cgroups.of(membership, "memory")) {
            files.add(group.file("memory.oom_control", "memory.events"));
        }
        return files;
    }

    private long killCount() {
        String counters = FileSystem.readOrEmpty(counterFile);
        int start = counters.indexOf(COUNTER);
        return start < 0
                ? 0
                : Long.parseLong(counters, start + COUNTER.length(), counters.indexOf('\n', start + 1), 10);
    }
}
