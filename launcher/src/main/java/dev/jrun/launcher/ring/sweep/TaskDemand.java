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
        Share sum = shares.values().stream().reduce(Share.NONE, Share::plus);
        // A claim leaves out hosts that the ledger lacks, and such tasks must not all start at once.
        all.put(ALL_HOSTS, new Share(Math.max(1, sum.slots()), sum.gpus()));
        return all;
    }

    Share total() {
        return claim.getOrDefault(ALL_HOSTS, Share.NONE);
    }

    private boolean namesHosts() {
        return claim.size() > 1;
    }

    /** The hardest to fit comes first. Tasks that name hosts lead, since the others could take those hosts. */
    @Override
    public int compareTo(TaskDemand other) {
        int order = Boolean.compare(other.namesHosts(), namesHosts());
        order = order != 0 ? order : Integer.compare(other.total().slots(), total().slots());
        order = order != 0 ? order : Integer.compare(other.total().gpus(), total().gpus());
        return order != 0 ? order : Integer.compare(firstTask, other.firstTask);
    }
}
