package dev.jrun.launcher.ring.sweep;

import java.util.ArrayDeque;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the next task: the largest that fits, and of one size the first in the list. That keeps the slots full to the end, when
 * only small tasks are left.
 *
 * <p>A task that ends frees the slots for the next of its size or less. So the largest that waits could starve only if every
 * running task were smaller, and then no other starts until it has.
 */
final class TaskQueue {
    private final TreeMap<Integer, ArrayDeque<Task>> waitingBySize = new TreeMap<>();
    private final TreeMap<Integer, Integer> runningBySize = new TreeMap<>();
    private long usedSlots;

    void add(Task task) {
        waitingBySize.computeIfAbsent(task.size, _ -> new ArrayDeque<>()).add(task);
    }

    boolean isEmpty() {
        return waitingBySize.isEmpty();
    }

    /** Null if none should start now. One that is larger than the hosts, which may have become fewer, gets them to itself. */
    @Nullable
    Task take(long slotCount) {
        if (waitingBySize.isEmpty()) {
            return null;
        }
        int largest = waitingBySize.lastKey();
        Integer size = usedSlots == 0
                ? Integer.valueOf(largest)
                : waitingBySize.floorKey(Math.clamp(slotCount - usedSlots, 0, largest));
        if (size == null || (size < largest && runningBySize.lastKey() < largest)) {
            return null;
        }
        ArrayDeque<Task> alike = Objects.requireNonNull(waitingBySize.get(size));
        Task task = alike.remove();
        if (alike.isEmpty()) {
            waitingBySize.remove(size);
        }
        runningBySize.merge(size, 1, Integer::sum);
        usedSlots += size;
        return task;
    }

    void ended(Task task) {
        runningBySize.compute(task.size, (_, count) -> count == null || count == 1 ? null : count - 1);
        usedSlots -= task.size;
    }
}
