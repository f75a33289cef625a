package dev.jrun.launcher.diag.record;

import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.control.load.HostLoad;
import dev.jrun.launcher.control.load.RankLoad;
import dev.jrun.launcher.diag.record.RunRecord.Rank;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;

/** Chooses the ranks that a record lists, and words how those of two records differ. */
final class RecordedRanks {
    static final int MAX_RANKS = 10_000;

    /** Of a larger job, so many are kept at each end of each figure. */
    private static final int EXTREMES = 500;

    private static final int MAX_SHOWN = 4;

    private static final Comparator<Rank> ORDER =
            Comparator.comparingInt(RecordedRanks::worldOf).thenComparingInt(Rank::rank);

    /** Like runs differ a little, so a change counts only if it is both this large and this many times. NaN is unknown. */
    private record Figure(
            String name,
            ToDoubleFunction<Rank> of,
            double leastChange,
            double leastFactor,
            DoubleFunction<String> text) {
        boolean differs(Rank first, Rank second) {
            double low = Math.min(of.applyAsDouble(first), of.applyAsDouble(second));
            double high = Math.max(of.applyAsDouble(first), of.applyAsDouble(second));
            return high - low >= leastChange && high >= leastFactor * low;
        }

        String describe(Rank rank) {
            return text.apply(of.applyAsDouble(rank)) + "  on " + rank.host();
        }
    }

    private static final List<Figure> FIGURES = List.of(
            new Figure(
                    "CPU time", Rank::cpuSeconds, 0.5, 1.5, seconds -> String.format(Locale.ROOT, "%.1f s", seconds)),
            new Figure("peak memory", Rank::peakResidentBytes, 8 << 20, 1.25, bytes -> Format.bytes((long) bytes)),
            new Figure(
                    "time in MPI",
                    rank -> Objects.requireNonNullElse(rank.mpiShare(), Double.NaN),
                    0.2,
                    1,
                    Format::percent));

    private RecordedRanks() {}

    private static int worldOf(Rank rank) {
        return Objects.requireNonNullElse(rank.world(), 0);
    }

    /** All ranks, or of a very large job the extremes and an even sample. */
    static List<Rank> of(List<HostLoad> hosts) {
        var all = new ArrayList<Rank>();
        for (HostLoad host : hosts) {
            for (RankLoad rank : host.ranks()) {
                all.add(new Rank(
                        rank.rank(),
                        rank.world() == 0 ? null : rank.world(),
                        host.name(),
                        rank.cpuSeconds(),
                        rank.peakBytes(),
                        rank.mpiShare()));
            }
        }
        all.sort(ORDER);
        if (all.size() <= MAX_RANKS) {
            return all;
        }
        var kept = new TreeSet<>(ORDER);
        int step = Math.ceilDiv(all.size(), MAX_RANKS - 2 * EXTREMES * FIGURES.size());
        for (int i = 0; i < all.size(); i += step) {
            kept.add(all.get(i));
        }
        for (Figure figure : FIGURES) {
            all.sort(Comparator.comparingDouble(figure.of()));
            kept.addAll(all.subList(0, EXTREMES));
            kept.addAll(all.subList(all.size() - EXTREMES, all.size()));
        }
        return List.copyOf(kept);
    }

    /** For each figure, the ranks of both records in which it has changed most. */
    static List<String> differences(List<Rank> first, List<Rank> second) {
        var before = new TreeMap<Rank, Rank>(ORDER);
        first.forEach(rank -> before.put(rank, rank));
        var lines = new ArrayList<String>();
        for (Figure figure : FIGURES) {
            List<List<Rank>> changed = second.stream()
                    .filter(before::containsKey)
                    .map(rank -> List.of(before.getOrDefault(rank, rank), rank))
                    .filter(pair -> figure.differs(pair.getFirst(), pair.getLast()))
                    .sorted(Comparator.comparingDouble(
                            pair -> -Math.abs(figure.of().applyAsDouble(pair.getFirst())
                                    - figure.of().applyAsDouble(pair.getLast()))))
                    .toList();
            for (List<Rank> pair : changed.subList(0, Math.min(MAX_SHOWN, changed.size()))) {
                Rank rank = pair.getFirst();
                lines.add("  " + figure.name() + " of rank " + (rank.world() == null ? "" : rank.world() + ".")
                        + rank.rank());
                lines.add("    - " + figure.describe(rank));
                lines.add("    + " + figure.describe(pair.getLast()));
            }
            if (changed.size() > MAX_SHOWN) {
                lines.add("  " + figure.name() + " of " + Format.count(changed.size() - MAX_SHOWN, "more rank"));
            }
        }
        return lines;
    }
}
