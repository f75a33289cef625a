package dev.jrun.launcher.ring.sweep;

import dev.jrun.launcher.plan.slots.Share;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the next task: the first that fits, in the order of {@link TaskDemand} and then of the list. That keeps the slots full
 * to the end, when only small tasks are left.
 *
 * <p>If only tasks from later in that order are in a task's way, its share is kept free, so that it can't starve. Otherwise
 * they may use the gap.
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
        var ahead = new HashMap<String, Share>();
        var behind = new ArrayDeque<>(runningCounts.entrySet());
        for (TaskDemand demand : waiting.keySet()) {
            if (runningCounts.isEmpty() || fits(demand.claim(), used, kept, room)) {
                return start(demand);
            }
            if (!fits(ONE_SLOT, used, kept, room)) {
                return null;
            }
            while (!behind.isEmpty() && behind.getFirst().getKey().compareTo(demand) <= 0) {
                Map.Entry<TaskDemand, Integer> running = behind.removeFirst();
                add(ahead, running.getKey(), running.getValue());
            }
            if (fits(demand.claim(), ahead, kept, room)) {
                add(kept, demand, 1);
            }
        }
        return null;
    }

    private static void add(Map<String, Share> sums, TaskDemand demand, int times) {
        demand.claim().forEach((host, share) -> sums.merge(host, share.times(times), Share::plus));
    }

    /** A task that names a lost host is not held back, and says so itself. */
    private static boolean fits(
            Map<String, Share> claim, Map<String, Share> taken, Map<String, Share> kept, Map<String, Share> room) {
        for (Map.Entry<String, Share> host : claim.entrySet()) {
            Share all = room.get(host.getKey());
            Share busy =
                    taken.getOrDefault(host.getKey(), Share.NONE).plus(kept.getOrDefault(host.getKey(), Share.NONE));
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
        add(used, demand, 1);
        return task;
    }

    void ended(Task task) {
        runningCounts.compute(task.demand, (_, count) -> count == null || count == 1 ? null : count - 1);
        add(used, task.demand, -1);
    }
}
