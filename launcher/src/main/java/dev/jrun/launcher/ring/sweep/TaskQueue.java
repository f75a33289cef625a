package dev.jrun.launcher.ring.sweep;

import dev.jrun.launcher.plan.slots.Share;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the next task: the largest that fits, and of those alike the first in the list. That keeps the slots full to the end,
 * when only small tasks are left.
 *
 * <p>A task that doesn't fit is passed over if the end of a running task will make room for it. Otherwise its share is kept free,
 * so that it can't starve.
 */
final class TaskQueue {
    private static final Map<String, Share> ONE_SLOT = Map.of(TaskDemand.ALL_HOSTS, new Share(1, 0));

    private final TreeMap<TaskDemand, ArrayDeque<Task>> waiting = new TreeMap<>();
    private final TreeMap<TaskDemand, Integer> runningCounts = new TreeMap<>();
    private final Map<String, Share> used = new HashMap<>();

    void add(Task task) {
        waiting.computeIfAbsent(task.demand, _ -> new ArrayDeque<>()).add(task);
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    /**
     * Null if none should start now. One that is larger than the hosts, which may have become fewer, gets them to itself.
     *
     * @param room what each host has, and their sum
     */
    @Nullable
    Task take(Map<String, Share> room) {
        var kept = new HashMap<String, Share>();
        for (TaskDemand demand : waiting.keySet()) {
            if (runningCounts.isEmpty() || fits(demand.claim(), kept, room)) {
                return start(demand);
            }
            if (!fits(ONE_SLOT, kept, room)) {
                return null;
            }
            if (!runningCounts.containsKey(demand)
                    && runningCounts.keySet().stream().noneMatch(running -> running.covers(demand))) {
                demand.claim().forEach((host, share) -> kept.merge(host, share, Share::plus));
            }
        }
        return null;
    }

    /** A task that names a lost host is not held back, and says so itself. */
    private boolean fits(Map<String, Share> claim, Map<String, Share> kept, Map<String, Share> room) {
        for (Map.Entry<String, Share> host : claim.entrySet()) {
            Share all = room.get(host.getKey());
            Share busy =
                    used.getOrDefault(host.getKey(), Share.NONE).plus(kept.getOrDefault(host.getKey(), Share.NONE));
            if (all != null && !host.getValue().fits(busy, all)) {
                return false;
            }
        }
        return true;
    }

    private Task start(TaskDemand demand) {
        ArrayDeque<Task> alike = Objects.requireNonNull(waiting.get(demand));
        Task task = alike.remove();
        if (alike.isEmpty()) {
            waiting.remove(demand);
        }
        runningCounts.merge(demand, 1, Integer::sum);
        demand.claim().forEach((host, share) -> used.merge(host, share, Share::plus));
        return task;
    }

    void ended(Task task) {
        runningCounts.compute(task.demand, (_, count) -> count == null || count == 1 ? null : count - 1);
        task.demand.claim().forEach((host, share) -> used.merge(host, share, Share::minus));
    }
}
