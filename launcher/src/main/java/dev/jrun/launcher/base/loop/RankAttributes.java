package dev.jrun.launcher.base.loop;

import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Rlimit;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;

/**
 * What a rank must inherit, and posix_spawn can't set.
 *
 * @param softLimits each holds as far as the hard limit allows
 * @param measured whether its peak memory must be its own
 * @param ownsTerminal whether its stdin becomes its controlling terminal
 */
public record RankAttributes(
        int umask, String directory, Map<Rlimit, Long> softLimits, boolean measured, boolean ownsTerminal) {
    interface Spawn {
        int run() throws Errno;
    }

    RankAttributes with(Rlimit limit, long soft) {
        var limits = new HashMap<>(softLimits);
        limits.put(limit, soft);
        return new RankAttributes(umask, directory, limits, measured, ownsTerminal);
    }

    /**
     * Applies these attributes to this whole process while it starts one child, and returns the child's id. Only a ring's member that
     * has no {@link ExecStep} ever waits for the lock.
     */
    int applyDuring(Spawn spawn, boolean leavesDirectory) throws Errno {
        synchronized (RankAttributes.class) {
            // Before glibc 2.29 this is the only way to give a child a directory. jrun uses no relative path.
            FileSystem.changeDirectory(directory);
            int umaskBefore = Processes.setUmask(umask);
            var limitsBefore = new EnumMap<Rlimit, Long>(Rlimit.class);
            try {
                for (Map.Entry<Rlimit, Long> limit : softLimits.entrySet()) {
                    limitsBefore.put(limit.getKey(), limit.getKey().setSoft(limit.getValue()));
                }
                return spawn.run();
            } finally {
                for (Map.Entry<Rlimit, Long> limit : limitsBefore.entrySet()) {
                    limit.getKey().setSoft(limit.getValue());
                }
                Processes.setUmask(umaskBefore);
                if (leavesDirectory) {
                    FileSystem.changeDirectory("/");
                }
            }
        }
    }
}
