package dev.jrun.posix.libc;

import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Starts children without waiting for their exec, so that the next start overlaps it. A child whose exec fails says so on its
 * stderr and exits with 126, so this is for a program that has started before. posix/src/main/c/spawn.c does the work.
 */
public final class OverlappedSpawn {
    private static final int MAX_DESCRIPTORS = 4;

    private final String directory;

    /** The struct numbers of spawn.c. */
    private final long[] numbers;

    /** The children get these, whatever this process has. */
    public OverlappedSpawn(String directory, int umask, Map<Rlimit, Rlimit.Values> limits) {
        this.directory = directory;
        var layout = LongBuffer.allocate(3 + MAX_DESCRIPTORS + 3 * limits.size());
        layout.put(umask).position(2 + MAX_DESCRIPTORS).put(limits.size());
        limits.forEach((limit, values) ->
                layout.put(limit.resource()).put(values.soft()).put(values.hard()));
        numbers = layout.array();
    }

    /** False in an installation that had no C compiler. */
    public static boolean isAvailable() {
        return CFunctions.BY_JNI;
    }

    /** Returns the child's id. It leads a process group, and has every signal at its default. Each descriptor must be above the number that it gets. */
    public int start(Processes.Command command) throws Errno {
        List<Integer> descriptors = command.descriptors();
        numbers[1] = Objects.checkIndex(descriptors.size(), MAX_DESCRIPTORS + 1);
        for (int i = 0; i < descriptors.size(); i++) {
            numbers[2 + i] = descriptors.get(i);
        }
        var words = new ArrayList<>(List.of(command.path(), directory));
        words.addAll(command.arguments());
        int pid = JniCalls.spawn(
                NativeBuffer.fresh(NativeBuffer.sizeOf(words)).texts(words),
                StringArray.of(command.environment()),
                numbers);
        if (pid < 0) {
            throw new Errno(-pid);
        }
        return pid;
    }
}
