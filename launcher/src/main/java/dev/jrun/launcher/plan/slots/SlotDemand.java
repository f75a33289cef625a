package dev.jrun.launcher.plan.slots;

import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.plan.job.Binding;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.placement.HostNames;
import dev.jrun.scheduler.Host;
import dev.jrun.scheduler.HostSlots;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a job wants of the hosts that it shares with others, and which of them it could take. */
public final class SlotDemand {
    /** What the job does when too few slots are free. */
    public enum WhenFull {
        SHARE,
        WAIT,
        REFUSE
    }

    /**
     * The hosts that jobs share.
     *
     * @param ring the name of the ring that keeps the ledger, or empty if jobs on the caller's host keep it
     * @param gpus how many each host has, by its name, where that is known
     */
    public record Pool(String ring, List<HostSlots> hosts, Map<String, Integer> gpus) {}

    private final Pool pool;
    private final HostNames names;
    private final WhenFull whenFull;
    private final boolean movable;
    private final Map<String, Share> room = new LinkedHashMap<>();
    private final Map<String, Host> hostsByKey = new HashMap<>();
    private final int slotsPerRank;
    private final int gpusPerRank;
    private final int ranksPerGpu;

    /**
     * Takes the job as it is planned on idle hosts.
     *
     * @param movable whether it names no host and has a rank count, so that other hosts give the same job
     */
    public SlotDemand(Pool pool, JobSpec job, WhenFull whenFull, boolean movable, String ownName) {
        this.pool = pool;
        this.whenFull = whenFull;
        this.movable = movable;
        names = new HostNames(ownName);
        for (HostSlots entry : pool.hosts()) {
            hostsByKey.putIfAbsent(names.machineKey(entry.host()), entry.host());
            String name = Objects.requireNonNull(nameOf(entry.host()));
            int slots = room.getOrDefault(name, Share.NONE).slots()
                    + (entry.slots() == HostSlots.UNSTATED ? 1 : entry.slots());
            room.put(
                    name,
                    new Share(Math.min(slots, HostSlots.LIMIT), pool.gpus().getOrDefault(name, 0)));
        }
        slotsPerRank = slotsPerRankOf(job);
        gpusPerRank = job.binding().gpusPerRank();
        ranksPerGpu = job.binding().ranksPerGpu();
    }

    /** As in placement, a rank takes a slot for each of its cores only where the hosts have that many for all. */
    private int slotsPerRankOf(JobSpec job) {
        int cores =
                switch (job.binding().rule()) {
                    case Binding.Policy policy -> policy.processorsPerRank();
                    case Binding.Mapped mapped -> mapped.processorsPerRank();
                    case null, default -> 1;
                };
        if (cores <= 1) {
            return 1;
        }
        Map<String, Integer> ranks = ranksOf(job);
        return ranks.entrySet().stream()
                        .allMatch(host -> (long) host.getValue() * cores
                                <= roomOf(host.getKey()).slots())
                ? cores
                : 1;
    }

    private @Nullable String nameOf(Host host) {
        Host known = hostsByKey.get(names.machineKey(host));
        return known == null ? null : known.name();
    }

    private Share roomOf(String name) {
        return room.getOrDefault(name, Share.NONE);
    }

    private Map<String, Integer> ranksOf(JobSpec job) {
        int[] counts = new int[job.hosts().size()];
        for (int host : job.placement().hostOfEachRank()) {
            counts[host]++;
        }
        var ranks = new LinkedHashMap<String, Integer>();
        for (int host = 0; host < counts.length; host++) {
            String name = nameOf(job.hosts().get(host));
            if (name != null) {
                ranks.put(name, ranks.getOrDefault(name, 0) + counts[host]);
            }
        }
        return ranks;
    }

    public String ring() {
        return pool.ring();
    }

    public WhenFull whenFull() {
        return whenFull;
    }

    public boolean isMovable() {
        return movable && room.size() > 1;
    }

    /** Hosts outside the pool are left out. */
    public Map<String, Share> claimOf(JobSpec job) {
        var claim = new LinkedHashMap<String, Share>();
        for (Map.Entry<String, Integer> host : ranksOf(job).entrySet()) {
            claim.put(
                    host.getKey(),
                    new Share(
                            host.getValue() * slotsPerRank, Math.ceilDiv(host.getValue(), ranksPerGpu) * gpusPerRank));
        }
        return claim;
    }

    public SlotLedger.Request requestFor(JobSpec job, SlotLedger.Otherwise otherwise) {
        Map<String, Share> claim = claimOf(job);
        var itsRoom = new HashMap<>(room);
        itsRoom.keySet().retainAll(claim.keySet());
        return new SlotLedger.Request(claim, itsRoom, isMovable(), otherwise);
    }

    /** For a job that can take no other hosts. Of a host that is too small for its ranks, it waits for all. */
    public SlotLedger.Request requestForRestart(JobSpec job) {
        Map<String, Share> claim = claimOf(job);
        var itsRoom = new HashMap<String, Share>();
        claim.forEach((name, share) -> {
            Share all = roomOf(name);
            itsRoom.put(name, share.fits(Share.NONE, all) ? all : share);
        });
        return new SlotLedger.Request(claim, itsRoom, false, SlotLedger.Otherwise.QUEUE);
    }

    public boolean fits(JobSpec job, Map<String, Share> busy) {
        return LedgerEntry.fits(claimOf(job), busy, room);
    }

    /** The slots that this job could use on a host. */
    private int freeOn(String name, Map<String, Share> busy) {
        Share taken = busy.getOrDefault(name, Share.NONE);
        Share all = roomOf(name);
        int free = all.slots() - taken.slots();
        if (gpusPerRank > 0 && all.gpus() > 0) {
            free = (int) Math.min(free, (long) (all.gpus() - taken.gpus()) / gpusPerRank * ranksPerGpu * slotsPerRank);
        }
        return Math.max(0, free - free % slotsPerRank);
    }

    /** Host lists on which a job of this size may fit, the likeliest first: the free slots, and then whole hosts. */
    public List<List<HostSlots>> choices(int rankCount, Map<String, Share> busy) {
        var free = new ArrayList<HostSlots>();
        long freeCount = 0;
        for (String name : room.keySet()) {
            int slots = freeOn(name, busy);
            if (slots > 0) {
                free.add(new HostSlots(hostNamed(name), slots));
                freeCount += slots;
            }
        }
        if (!isMovable() || freeCount < (long) rankCount * slotsPerRank) {
            return List.of();
        }
        var emptiest = new ArrayList<>(free);
        emptiest.sort(Comparator.comparingInt(host -> -host.slots()));
        var lists = new LinkedHashSet<List<HostSlots>>();
        if (whenFull == WhenFull.SHARE) {
            // The full hosts come last, and so stay the job's spares.
            var withSpares = new ArrayList<>(free);
            room.forEach((name, all) -> {
                if (freeOn(name, busy) == 0) {
                    withSpares.add(new HostSlots(hostNamed(name), all.slots()));
                }
            });
            lists.add(withSpares);
        }
        lists.addAll(List.of(free, emptiest));
        return List.copyOf(lists);
    }

    private Host hostNamed(String name) {
        return Objects.requireNonNull(hostsByKey.get(names.machineKey(new Host(name))));
    }

    /** Every host, with all its slots. */
    public List<HostSlots> leastBusyFirst(Map<String, Share> busy) {
        var sorted = new ArrayList<>(pool.hosts());
        sorted.sort(Comparator.comparingDouble(entry -> {
            String name = Objects.requireNonNull(nameOf(entry.host()));
            return (double) busy.getOrDefault(name, Share.NONE).slots()
                    / Math.max(1, roomOf(name).slots());
        }));
        return sorted;
    }

    /** Such as "3 slots on a, which has 2", for the first host on which the job doesn't fit. */
    public String describeLack(JobSpec job, Map<String, Share> busy) {
        for (Map.Entry<String, Share> host : claimOf(job).entrySet()) {
            Share all = roomOf(host.getKey());
            Share taken = busy.getOrDefault(host.getKey(), Share.NONE);
            Share wanted = host.getValue();
            if (!wanted.fits(taken, all)) {
                boolean lacksSlots = wanted.slots() + taken.slots() > all.slots();
                int used = lacksSlots ? taken.slots() : taken.gpus();
                return (lacksSlots ? Format.count(wanted.slots(), "slot") : Format.count(wanted.gpus(), "GPU")) + " on "
                        + host.getKey() + ", which has " + (lacksSlots ? all.slots() : all.gpus())
                        + (used == 0 ? "" : ", with " + used + " in use");
            }
        }
        return "slots that an earlier job waits for";
    }
}
