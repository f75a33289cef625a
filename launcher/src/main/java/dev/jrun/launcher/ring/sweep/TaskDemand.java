package dev.jrun.launcher.ring.sweep;

import dev.jrun.launcher.plan.slots.Share;
import java.util.HashMap;
import java.util.Map;

/**
 * What a task takes while it runs. Tasks that take the same share one of these.
 *
 * @param claim its share of {@link #ALL_HOSTS}, and of each host that it can't do without
 * @param firstTask the number of the first such task
 */
record TaskDemand(Map<String, Share> claim, int firstTask) implements Comparable<TaskDemand> {
    /** Stands for the sum of all hosts, where a host's name would. */
    static final String ALL_HOSTS = "";

    static final TaskDemand NONE = new TaskDemand(Map.of(), 0);

    /** Adds the sum of the hosts' shares. Without {@code byHost}, only the sum is kept. */
    static Map<String, Share> withSum(Map<String, Share> shares, boolean byHost) {
        var all = new HashMap<>(byHost ? shares : Map.of());
        all.put(ALL_HOSTS, shares.values().stream().reduce(Share.NONE, Share::plus));
        return all;
    }

    Share total() {
        return claim.getOrDefault(ALL_HOSTS, Share.NONE);
    }

    /** Whether the end of such a task frees all that the other needs. */
    boolean covers(TaskDemand other) {
        for (Map.Entry<String, Share> host : other.claim.entrySet()) {
            Share own = claim.getOrDefault(host.getKey(), Share.NONE);
            if (own.slots() < host.getValue().slots()
                    || own.gpus() < host.getValue().gpus()) {
                return false;
            }
        }
        return true;
    }

    /** The hardest to fit comes first: by slots, GPUs, and named hosts. */
    @Override
    public int compareTo(TaskDemand other) {
        int order = Integer.compare(other.total().slots(), total().slots());
        order = order != 0 ? order : Integer.compare(other.total().gpus(), total().gpus());
        order = order != 0 ? order : Integer.compare(other.claim.size(), claim.size());
        return order != 0 ? order : Integer.compare(firstTask, other.firstTask);
    }
}
