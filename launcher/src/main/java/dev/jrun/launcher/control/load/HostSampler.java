package dev.jrun.launcher.control.load;

import dev.jrun.launcher.agent.plugin.HostSnapshot;
import dev.jrun.launcher.base.process.Cgroups;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.base.text.RankRanges;
import dev.jrun.launcher.control.inspect.RankProcess;
import dev.jrun.launcher.plan.binding.CpuList;
import dev.jrun.posix.libc.Affinity;
import dev.jrun.posix.libc.Processes;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Watches a host and the ranks that it had at the start. Owned by one side thread. */
final class HostSampler implements AutoCloseable {
    /** A rank that waits for a CPU this much has rivals. */
    private static final double LEAST_QUEUED = 0.2;

    private static final double LEAST_IDLE_CPUS = 0.5;
    private static final double LEAST_SECONDS = 0.5;
    private static final long LONGEST_SEARCH_PAUSE_NANOS = 10_000_000_000L;

    private final HostSnapshot snapshot;
    private final HostCounters counters = HostCounters.ofThisHost();
    private final List<RankSampler> samplers;
    private final BitSet allowedCpus = Affinity.of(Processes.pid());
    private final List<Cgroups.Group> memoryGroups = counters.memoryGroups();
    private final Map<String, HostLoad.Traffic> trafficBefore = counters.trafficByInterface();
    private final double idleSecondsBefore = counters.idleSeconds(allowedCpus);
    private final long startNanos = System.nanoTime();
    private HostLoad.Memory fullest = HostLoad.Memory.UNKNOWN;
    private long nextSearchNanos;

    HostSampler(HostSnapshot snapshot) {
        this.snapshot = snapshot;
        samplers = snapshot.ranks().stream().map(_ -> new RankSampler()).toList();
    }

    long elapsedNanos() {
        return System.nanoTime() - startNanos;
    }

    /** In the order of the snapshot's ranks. */
    void follow(List<RankProcess> processes) {
        for (int i = 0; i < samplers.size(); i++) {
            if (!samplers.get(i).followsMpi() && !processes.get(i).family().isEmpty()) {
                samplers.get(i).follow(processes.get(i).pid());
            }
        }
    }

    /** Looks for the ranks' MPI programs, ever more seldom, since that reads all of /proc. */
    void searchIfDue() {
        if (elapsedNanos() >= nextSearchNanos) {
            nextSearchNanos = elapsedNanos() + Math.min(elapsedNanos() / 2, LONGEST_SEARCH_PAUSE_NANOS);
            samplers.forEach(RankSampler::readCpus);
            if (!samplers.stream().allMatch(RankSampler::followsMpi)) {
                follow(RankProcess.all(snapshot));
            }
        }
    }

    void poll() {
        samplers.forEach(RankSampler::poll);
        HostLoad.Memory memory = counters.memory(memoryGroups);
        fullest = memory.share() > fullest.share() ? memory : fullest;
    }

    /** {@code ranks} are the snapshot's as they are now, and any that were spawned since. */
    HostLoad result(List<HostSnapshot.Rank> ranks) {
        var times = new HashMap<List<Integer>, RankLoad.Times>();
        var held = new BitSet();
        for (int i = 0; i < samplers.size(); i++) {
            HostSnapshot.Rank rank = snapshot.ranks().get(i);
            times.put(List.of(rank.world(), rank.number()), samplers.get(i).times());
            held.or(samplers.get(i).cpus());
        }
        return new HostLoad(
                snapshot.hostName(),
                elapsedNanos() / 1e9,
                ranks.stream()
                        .map(rank -> loadOf(
                                rank, times.getOrDefault(List.of(rank.world(), rank.number()), RankLoad.Times.UNKNOWN)))
                        .toList(),
                ranks.isEmpty() ? 0 : (held.isEmpty() ? allowedCpus : held).cardinality(),
                crowding(),
                samplers.stream()
                        .map(RankSampler::refusal)
                        .filter(why -> !why.isEmpty())
                        .findFirst()
                        .orElse(""),
                fullest,
                samplers.stream().anyMatch(RankSampler::usesMpi) ? traffic() : HostLoad.Traffic.UNKNOWN);
    }

    static RankLoad loadOf(HostSnapshot.Rank rank, RankLoad.Times times) {
        Processes.Exit exit = rank.exit();
        return new RankLoad(
                rank.world(),
                rank.number(),
                exit == null ? 0 : (exit.userMicros() + exit.systemMicros()) / 1e6,
                exit == null ? 0 : exit.peakResidentKilobytes() << 10,
                times);
    }

    private String crowding() {
        double seconds = elapsedNanos() / 1e9;
        double idleCpus = (counters.idleSeconds(allowedCpus) - idleSecondsBefore) / seconds;
        var ranksByCpus = new LinkedHashMap<BitSet, RankRanges>();
        for (int i = 0; i < samplers.size(); i++) {
            HostSnapshot.Rank rank = snapshot.ranks().get(i);
            if (rank.world() == 0 && samplers.get(i).times().queuedShare() >= LEAST_QUEUED) {
                ranksByCpus
                        .computeIfAbsent(samplers.get(i).cpus(), _ -> new RankRanges())
                        .add(rank.number());
            }
        }
        ranksByCpus
                .entrySet()
                .removeIf(group -> group.getValue().count() <= group.getKey().cardinality()
                        || group.getKey().cardinality() >= allowedCpus.cardinality());
        if (ranksByCpus.isEmpty() || idleCpus < LEAST_IDLE_CPUS || seconds < LEAST_SECONDS) {
            return "";
        }
        BitSet cpus = ranksByCpus.firstEntry().getKey();
        long idleCount = Math.round(idleCpus);
        return "ranks " + ranksByCpus.firstEntry().getValue().text() + " on " + snapshot.hostName() + " share "
                + (cpus.cardinality() == 1 ? "CPU " : "CPUs ") + CpuList.text(cpus) + ", while "
                + Format.count(idleCount, "other CPU") + (idleCount == 1 ? " idles" : " idle");
    }

    private HostLoad.Traffic traffic() {
        HostLoad.Traffic busiest = HostLoad.Traffic.UNKNOWN;
        for (var entry : counters.trafficByInterface().entrySet()) {
            HostLoad.Traffic now = entry.getValue();
            HostLoad.Traffic before = trafficBefore.getOrDefault(entry.getKey(), now);
            var change = new HostLoad.Traffic(
                    now.ethernetSent() - before.ethernetSent(),
                    now.ethernetReceived() - before.ethernetReceived(),
                    before.infinibandBytes() < 0 ? -1 : now.infinibandBytes() - before.infinibandBytes());
            if (change.ethernetSent() + change.ethernetReceived()
                    >= busiest.ethernetSent() + busiest.ethernetReceived()) {
                busiest = change;
            }
        }
        return busiest;
    }

    @Override
    public void close() {
        samplers.forEach(RankSampler::close);
    }
}
