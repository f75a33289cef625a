package dev.jrun.posix.libc;

import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Starts children without waiting for their exec, so that the next start overlaps it. posix/src/main/c/spawn.c does the work.
 */
public final class OverlappedSpawn {
    /** For {@link #start}: a child whose exec fails says so on its stderr, and exits with 126. */
    public static final int NO_REPORT = -1;

    private static final int MAX_DESCRIPTORS = 5;

    private final String directory;

    /** The struct numbers of spawn.c. */
    private final long[] numbers;

    /** The children get these, whatever this process has. */
    public OverlappedSpawn(String directory, int umask, Map<Rlimit, Rlimit.Values> limits) {
        this.directory = directory;
        var layout = LongBuffer.allocate(4 + MAX_DESCRIPTORS + 3 * limits.size());
        layout.put(umask).position(3 + MAX_DESCRIPTORS).put(limits.size());
        limits.forEach((limit, values) ->
                layout.put(limit.resource()).put(values.soft()).put(values.hard()));
        numbers = layout.array();
    }

    /** Whether a child can get these descriptors without one overwriting another. Never in an installation that had no C compiler. */
    public static boolean canGive(List<Integer> descriptors) {
        return CFunctions.BY_JNI
                && descriptors.size() < MAX_DESCRIPTORS
                && Collections.min(descriptors) >= MAX_DESCRIPTORS;
    }

    /**
     * Returns the child's id. It leads a process group, and has every signal at its default.
     *
     * @param report a pipe that gets the errno of a failure as one byte, and that the exec closes; the caller must wait for either
     */
    public int start(Processes.Command command, int report) throws Errno {
        var descriptors = new ArrayList<>(command.descriptors());
        if (report != NO_REPORT) {
            descriptors.add(report);
        }
        numbers[1] = report == NO_REPORT ? 0 : 1;
        numbers[2] = Objects.checkIndex(descriptors.size(), MAX_DESCRIPTORS + 1);
        for (int i = 0; i < descriptors.size(); i++) {
            numbers[3 + i] = descriptors.get(i);
        }
        var words = new ArrayList<>(List.of(command.path(), directory));
        words.addAll(command.arguments());
        int pid;
        SpawnLock.SHARED.lock();
        try {
            pid = JniCalls.spawn(
                    NativeBuffer.fresh(NativeBuffer.sizeOf(words)).texts(words),
                    CStringArray.of(command.environment()),
                    numbers);
        } finally {
            SpawnLock.SHARED.unlock();
        }
        if (pid < 0) {
            throw new Errno(-pid);
        }
        return pid;
    }
}
