package dev.jrun.launcher.control.load;

import dev.jrun.launcher.base.text.Columns;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.base.text.RankRanges;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What --summary prints: a few lines at any job size, with the verdicts last. */
final class Summary {
    private static final int MAX_ROWS = 8;
    private static final int MAX_COLUMNS = 48;

    private final List<HostLoad> hosts;
    private final double seconds;
    private final Verdicts verdicts;
    private final double[] mpiShares;
    private final double mostCpuSeconds;

    Summary(List<HostLoad> hosts) {
        this.hosts = hosts.stream().filter(host -> !host.ranks().isEmpty()).toList();
        seconds = hosts.stream().mapToDouble(HostLoad::seconds).max().orElse(0);
        verdicts = new Verdicts(this.hosts);
        mpiShares = ranks().filter(RankLoad::isSampled)
                .mapToDouble(rank -> rank.times().mpiShare())
                .sorted()
                .toArray();
        mostCpuSeconds = ranks().mapToDouble(RankLoad::cpuSeconds).max().orElse(0);
    }

    private Stream<RankLoad> ranks() {
        return hosts.stream().flatMap(host -> host.ranks().stream());
    }

    List<String> lines(Bars bars) {
        if (hosts.isEmpty()) {
            return List.of();
        }
        var lines = new ArrayList<String>();
        lines.add("summary of " + Format.count(ranks().count(), "rank") + " on " + Format.count(hosts.size(), "host"));
        lines.add("  wall time    " + duration(seconds));
        lines.add("  CPU use      " + cpuUse());
        lines.add("  peak memory  " + peakMemory());
        inMpi().forEach(text -> lines.add("  time in MPI  " + text));
        if (ranks().count() > 1) {
            lines.add(mpiShares.length > 0 ? "  time outside MPI, by host and rank:" : "  CPU time, by host and rank:");
            lines.addAll(picture(bars));
        }
        lines.addAll(verdicts.lines());
        return lines;
    }

    private static String duration(double seconds) {
        return seconds < 600 ? String.format(Locale.ROOT, "%.1f s", seconds) : Format.clock(Math.round(seconds));
    }

    private String cpuUse() {
        double used = ranks().mapToDouble(RankLoad::cpuSeconds).sum();
        int held = hosts.stream().mapToInt(HostLoad::cpuCount).sum();
        return Format.percent(used / seconds / held) + " of the " + Format.count(held, "CPU") + " held ("
                + duration(used) + ")";
    }

    private String peakMemory() {
        HostLoad host = Collections.max(
                hosts, Comparator.comparingLong(each -> largestOf(each).peakBytes()));
        return Format.bytes(largestOf(host).peakBytes()) + ", in rank "
                + largestOf(host).name() + " on " + host.name();
    }

    private static RankLoad largestOf(HostLoad host) {
        return Collections.max(host.ranks(), Comparator.comparingLong(RankLoad::peakBytes));
    }

    private List<String> inMpi() {
        var texts = new ArrayList<>(verdicts.refusals());
        int count = mpiShares.length;
        if (count > 0) {
            texts.addFirst("least " + Format.percent(mpiShares[0]) + ", median "
                    + Format.percent((mpiShares[(count - 1) / 2] + mpiShares[count / 2]) / 2) + ", most "
                    + Format.percent(mpiShares[count - 1]));
        }
        return texts.isEmpty() ? List.of("not measured: no rank was seen to run a shared MPI library") : texts;
    }

    /** Negative if unknown. */
    private double heightOf(RankLoad rank) {
        if (mpiShares.length == 0) {
            return rank.cpuSeconds() / Math.max(mostCpuSeconds, seconds);
        }
        return rank.isSampled() ? 1 - rank.times().mpiShare() : -1;
    }

    private double highestOf(List<RankLoad> ranks) {
        return ranks.stream().mapToDouble(this::heightOf).max().orElse(-1);
    }

    /** Of many hosts, those with the busiest ranks and the one with the idlest, in their own order. */
    private List<String> picture(Bars bars) {
        double[] highest =
                hosts.stream().mapToDouble(host -> highestOf(host.ranks())).toArray();
        List<Integer> order = IntStream.range(0, hosts.size())
                .boxed()
                .sorted(Comparator.comparingDouble(host -> -highest[host]))
                .toList();
        var shown = new TreeSet<>(order.subList(0, Math.min(order.size(), MAX_ROWS - 1)));
        shown.add(order.getLast());
        var rows = new ArrayList<List<String>>();
        for (int host : shown) {
            List<RankLoad> ranks = hosts.get(host).ranks();
            rows.add(List.of("  " + hosts.get(host).name(), numbersOf(ranks), columns(ranks, bars) + markOf(ranks)));
        }
        var lines = new ArrayList<>(Columns.of(rows, "lll"));
        if (shown.size() < hosts.size()) {
            lines.add("    and " + Format.count(hosts.size() - shown.size(), "host") + " in between");
        }
        return lines;
    }

    private static String numbersOf(List<RankLoad> ranks) {
        var numbers = new RankRanges();
        ranks.stream().filter(rank -> rank.world() == 0).forEach(rank -> numbers.add(rank.rank()));
        return numbers.count() == 0 ? "spawned" : numbers.text();
    }

    /** Where a column stands for several ranks, it shows the busiest. */
    private String columns(List<RankLoad> ranks, Bars bars) {
        int perColumn = Math.ceilDiv(ranks.size(), MAX_COLUMNS);
        var text = new StringBuilder();
        for (int first = 0; first < ranks.size(); first += perColumn) {
            double height = highestOf(ranks.subList(first, Math.min(ranks.size(), first + perColumn)));
            text.append(height < 0 ? "?" : bars.column(height));
        }
        return text.toString();
    }

    private String markOf(List<RankLoad> ranks) {
        List<RankLoad> awaited = ranks.stream().filter(verdicts::isAwaited).toList();
        return awaited.isEmpty() ? "" : "  <- " + numbersOf(awaited);
    }
}
