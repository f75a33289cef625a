package dev.jrun.launcher.control.load;

import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.base.text.RankRanges;
import dev.jrun.posix.libc.CpuSamples;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * Says in words what holds a job back. A balanced job gets nothing.
 *
 * <p>Ranks that wait are in MPI, so the ranks that they wait for are those with far less time there than the middle rank.
 * "Far" grows with the chance error of few samples. If most of a host's ranks are such, the host is named.
 */
public final class Verdicts {
    private static final double LEAST_GAP = 0.12;

    /** In standard errors, at a share of a half, this is four. */
    private static final double CHANCE_GAP = 2;

    private static final double LEAST_SAMPLED_SECONDS = 0.25;
    private static final double MOST_OF_A_HOST = 0.75;
    private static final double LEAST_QUEUED_GAP = 0.2;
    private static final double FULL_MEMORY = 0.9;
    private static final long LEAST_ETHERNET_BYTES = 16 << 20;
    private static final long LEAST_ETHERNET_BYTES_PER_SECOND = 1 << 20;
    private static final int ETHERNET_PER_INFINIBAND = 100;
    private static final int MAX_HOSTS = 3;

    private final List<HostLoad> hosts;
    private final double usualShare;
    private final double usualQueued;

    public Verdicts(List<HostLoad> hosts) {
        this.hosts = hosts;
        usualShare = upperMedian(sampled().mapToDouble(rank -> rank.times().mpiShare()));
        usualQueued = upperMedian(sampled()
                .filter(rank -> !isAwaited(rank))
                .mapToDouble(rank -> rank.times().queuedShare()));
    }

    private Stream<RankLoad> sampled() {
        return hosts.stream().flatMap(host -> host.ranks().stream()).filter(Verdicts::isJudged);
    }

    private static boolean isJudged(RankLoad rank) {
        return rank.world() == 0 && rank.times().sampledSeconds() >= LEAST_SAMPLED_SECONDS;
    }

    private static double upperMedian(DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        return sorted.length == 0 ? 0 : sorted[sorted.length / 2];
    }

    /** Whether the others wait for this rank. */
    public boolean isAwaited(RankLoad rank) {
        double sampleCount = rank.times().sampledSeconds() * 1e9 / CpuSamples.PERIOD_NANOS;
        return isJudged(rank)
                && usualShare - rank.times().mpiShare() >= LEAST_GAP + CHANCE_GAP / Math.sqrt(sampleCount);
    }

    public List<String> lines() {
        var lines = new ArrayList<String>();
        addAwaited(lines);
        addFirst(
                lines,
                hosts.stream()
                        .map(HostLoad::crowding)
                        .filter(text -> !text.isEmpty())
                        .toList(),
                "Check the binding with --report-bindings.");
        addFirst(
                lines,
                hosts.stream()
                        .filter(host -> host.memory().share() >= FULL_MEMORY)
                        .sorted(Comparator.comparingDouble(
                                host -> -host.memory().share()))
                        .map(Verdicts::describeMemory)
                        .toList(),
                "Ask for more, or put fewer ranks on a host.");
        addEthernet(lines);
        return lines;
    }

    /** Why some hosts have no share of time in MPI. */
    public List<String> refusals() {
        var namesByReason = new LinkedHashMap<String, List<String>>();
        hosts.stream()
                .filter(host -> !host.refusal().isEmpty())
                .forEach(host -> namesByReason
                        .computeIfAbsent(host.refusal(), _ -> new ArrayList<>())
                        .add(host.name()));
        return namesByReason.entrySet().stream()
                .limit(MAX_HOSTS)
                .map(group -> "not measured on " + Format.some(group.getValue()) + ": " + group.getKey())
                .toList();
    }

    private static void addFirst(List<String> lines, List<String> ofEachHost, String remedy) {
        if (!ofEachHost.isEmpty()) {
            int others = ofEachHost.size() - 1;
            lines.add(ofEachHost.getFirst()
                    + (others == 0 ? "" : ", and likewise on " + Format.count(others, "more host")) + ". " + remedy);
        }
    }

    private void addAwaited(List<String> lines) {
        List<HostLoad> slow = hosts.stream()
                .filter(host -> !awaitedOn(host).isEmpty())
                .sorted(Comparator.comparingDouble(host -> awaitedOn(host).stream()
                        .mapToDouble(rank -> rank.times().mpiShare())
                        .min()
                        .orElse(0)))
                .toList();
        slow.stream().limit(MAX_HOSTS).map(this::describeAwaited).forEach(lines::add);
        if (slow.size() > MAX_HOSTS) {
            lines.add("they also wait for ranks on "
                    + Format.some(
                            slow.stream().skip(MAX_HOSTS).map(HostLoad::name).toList()));
        }
    }

    private List<RankLoad> awaitedOn(HostLoad host) {
        return host.ranks().stream().filter(this::isAwaited).toList();
    }

    private String describeAwaited(HostLoad host) {
        List<RankLoad> ranks = awaitedOn(host);
        var numbers = new RankRanges();
        ranks.forEach(rank -> numbers.add(rank.rank()));
        boolean one = ranks.size() == 1;
        double queued =
                upperMedian(ranks.stream().mapToDouble(rank -> rank.times().queuedShare()));
        String who = !one && ranks.size() >= MOST_OF_A_HOST * host.ranks().size()
                ? host.name() + " is slower than the other hosts, or has more work: they wait for its ranks "
                        + numbers.text()
                : "the others wait for " + (one ? "rank " : "ranks ") + numbers.text() + " on " + host.name();
        return who + " ("
                + Format.percent(upperMedian(
                        ranks.stream().mapToDouble(rank -> rank.times().mpiShare())))
                + " of the time in MPI, against " + Format.percent(usualShare) + ")"
                + (queued - usualQueued < LEAST_QUEUED_GAP
                        ? ""
                        : ". " + (one ? "It" : "They") + " waited for a CPU " + Format.percent(queued)
                                + " of the time.");
    }

    private static String describeMemory(HostLoad host) {
        HostLoad.Memory memory = host.memory();
        return "memory on " + host.name() + " is near its limit: " + Format.bytes(memory.usedBytes()) + " of the "
                + Format.bytes(memory.limitBytes())
                + (memory.ofCgroup() ? " that the job's cgroup allows" : " that the host has");
    }

    /** What the hosts send each other is also received by them. What they exchange with a file server mostly goes one way. */
    private void addEthernet(List<String> lines) {
        List<HostLoad.Traffic> all = hosts.stream()
                .filter(host -> !host.ranks().isEmpty())
                .map(HostLoad::traffic)
                .toList();
        long sent = all.stream().mapToLong(HostLoad.Traffic::ethernetSent).sum();
        long received =
                all.stream().mapToLong(HostLoad.Traffic::ethernetReceived).sum();
        long bytes = Math.min(sent, received);
        if (all.size() > 1
                && all.stream().allMatch(traffic -> traffic.infinibandBytes() >= 0)
                && bytes
                        >= Math.max(
                                LEAST_ETHERNET_BYTES,
                                LEAST_ETHERNET_BYTES_PER_SECOND
                                        * hosts.getFirst().seconds())
                && bytes >= MOST_OF_A_HOST * Math.max(sent, received)
                && bytes
                        >= ETHERNET_PER_INFINIBAND
                                * all.stream()
                                        .mapToLong(HostLoad.Traffic::infinibandBytes)
                                        .sum()) {
            lines.add("MPI probably runs over Ethernet: the hosts exchanged " + Format.bytes(bytes)
                    + " there, while InfiniBand was idle. Try --fabric ib, and jrun doctor.");
        }
    }
}
