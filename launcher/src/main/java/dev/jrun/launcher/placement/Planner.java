package dev.jrun.launcher.placement;

import dev.jrun.launcher.job.LaunchException;
import dev.jrun.launcher.job.Placement;
import dev.jrun.scheduler.Host;
import dev.jrun.scheduler.HostSlots;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Gives each program its hosts, and each rank its host. One planner makes one layout. */
public final class Planner {
    private final HostNames names;
    private final Inventory inventory;
    private final Map<String, Pool> poolByList = new HashMap<>();

    private Planner(String ownName, List<HostSlots> hostFile) {
        names = new HostNames(ownName);
        inventory = new Inventory(names, hostFile);
    }

    /**
     * Places the programs' ranks, in order.
     *
     * @param hostFile its lines, or none if there is no file
     * @param ownName the name of the launcher's host, which has a slot for each of its {@code cpuCount} CPUs
     */
    public static Layout place(List<Demand> demands, List<HostSlots> hostFile, String ownName, int cpuCount) {
        var planner = new Planner(ownName, hostFile);
        List<HostSlots> fallback = hostFile.isEmpty() ? demands.getFirst().hosts() : hostFile;
        if (fallback.isEmpty()) {
            boolean fillsCpus = demands.getFirst().rankCount() == Demand.ONE_PER_SLOT;
            fallback = List.of(new HostSlots(new Host(ownName), fillsCpus ? cpuCount : HostSlots.UNSTATED));
        }
        return planner.layout(deal(demands, planner.pools(demands, fallback)));
    }

    /** Each program's pool. Those that name no hosts share the fallback's. */
    private List<Pool> pools(List<Demand> demands, List<HostSlots> fallback) {
        var pools = new ArrayList<Pool>();
        Pool shared = null;
        for (Demand demand : demands) {
            if (demand.hosts().isEmpty()) {
                shared = shared == null ? poolOf(fallback) : shared;
                pools.add(shared);
            } else {
                pools.add(poolOf(inventory.completed(demand.hosts())));
            }
        }
        return pools;
    }

    /** Programs with the same list go on filling its slots, where the one before stopped. */
    private Pool poolOf(List<HostSlots> hosts) {
        var description = new StringBuilder();
        for (HostSlots mention : hosts) {
            description.append(inventory.idOf(mention.host()) + ":" + mention.slots() + ",");
        }
        Pool pool = poolByList.get(description.toString());
        if (pool == null) {
            pool = new Pool(inventory, hosts);
            poolByList.put(description.toString(), pool);
        }
        return pool;
    }

    /** The inventory's id of each rank's host. */
    private static int[] deal(List<Demand> demands, List<Pool> pools) {
        long[] counts = new long[demands.size()];
        long size = 0;
        for (int program = 0; program < counts.length; program++) {
            int asked = demands.get(program).rankCount();
            counts[program] = asked == Demand.ONE_PER_SLOT ? pools.get(program).slotCount() : asked;
            size += counts[program];
        }
        checkSize(size);
        for (int program = 0; program < counts.length; program++) {
            pools.get(program).expect((int) counts[program]);
        }
        int[] hostOfRank = new int[(int) size];
        int rank = 0;
        for (int program = 0; program < counts.length; program++) {
            for (long i = 0; i < counts[program]; i++) {
                hostOfRank[rank++] = pools.get(program).deal();
            }
        }
        return hostOfRank;
    }

    private static void checkSize(long size) {
        if (size == 0) {
            throw new LaunchException("the hosts have no slots", "Give at least one host a count above 0.");
        }
        if (size > Layout.MAX_RANKS) {
            throw new LaunchException(
                    "the job has " + size + " ranks, and jrun's limit is " + Layout.MAX_RANKS,
                    "Ask for fewer with -np.");
        }
    }

    /** Numbers the hosts by their first rank, and sets aside those that got none. */
    private Layout layout(int[] hostOfRank) {
        var hosts = new ArrayList<Host>();
        int launcherHost = -1;
        int[] indexOfId = new int[inventory.hostCount()];
        Arrays.fill(indexOfId, -1);
        for (int rank = 0; rank < hostOfRank.length; rank++) {
            int id = hostOfRank[rank];
            if (indexOfId[id] < 0) {
                indexOfId[id] = hosts.size();
                hosts.add(inventory.host(id));
                launcherHost = names.isLauncherHost(hosts.getLast()) ? indexOfId[id] : launcherHost;
            }
            hostOfRank[rank] = indexOfId[id];
        }
        var slotsById = new HashMap<Integer, Integer>();
        for (Pool pool : poolByList.values()) {
            pool.describeHosts(slotsById);
        }
        var spareHosts = new ArrayList<Host>();
        var slots = new ArrayList<>(Collections.nCopies(hosts.size(), 0));
        for (int id = 0; id < indexOfId.length; id++) {
            if (indexOfId[id] >= 0) {
                slots.set(indexOfId[id], slotsById.getOrDefault(id, 0));
            } else if (slotsById.containsKey(id)) {
                spareHosts.add(inventory.host(id));
                slots.add(slotsById.get(id));
            }
        }
        return new Layout(
                List.copyOf(hosts),
                List.copyOf(spareHosts),
                List.copyOf(slots),
                launcherHost,
                Placement.of(hostOfRank));
    }
}
