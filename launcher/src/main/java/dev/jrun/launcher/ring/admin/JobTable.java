package dev.jrun.launcher.ring.admin;

import dev.jrun.launcher.base.text.Columns;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.control.load.RankUsage;
import dev.jrun.launcher.control.socket.JobStatus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What {@code jrun ps} prints: a line for each job, with its ranks below. */
final class JobTable {
    private static final int MAX_RANKS = 16;
    private static final int MAX_COMMAND = 100;

    private JobTable() {}

    static List<String> of(List<JobStatus> jobs, boolean allRanks, String ownHost) {
        var lines = new ArrayList<String>();
        for (JobStatus job : jobs) {
            if (!lines.isEmpty()) {
                lines.add("");
            }
            lines.add(heading(job, ownHost));
            List<RankUsage> shown =
                    allRanks || job.ranks().size() <= MAX_RANKS ? job.ranks() : standingOut(job.ranks());
            if (!shown.isEmpty()) {
                lines.addAll(table(shown));
            }
            if (shown.size() < job.ranks().size()) {
                lines.add(
                        "  and " + (job.ranks().size() - shown.size()) + " more, which jrun ps " + job.id() + " lists");
            }
            job.verdicts().forEach(verdict -> lines.add("  " + verdict));
            job.notes().forEach(note -> lines.add("  " + note));
        }
        return lines;
    }

    /** Those furthest from the usual rank, and the first for comparison, in their order. */
    private static List<RankUsage> standingOut(List<RankUsage> ranks) {
        Map<String, Long> states =
                ranks.stream().collect(Collectors.groupingBy(RankUsage::state, Collectors.counting()));
        List<ToDoubleFunction<RankUsage>> distances = List.of(
                rank -> 1 - (double) states.getOrDefault(rank.state(), 0L) / ranks.size(),
                distance(ranks, RankUsage::cpuPercent, 100),
                distance(ranks, RankUsage::cpuSeconds, 1),
                distance(ranks, RankUsage::memoryBytes, 16 << 20),
                distance(ranks, rank -> Objects.requireNonNullElse(rank.mpiShare(), 0.0), 1));
        double[] oddness = ranks.stream()
                .mapToDouble(rank -> distances.stream()
                        .mapToDouble(distance -> distance.applyAsDouble(rank))
                        .sum())
                .toArray();
        oddness[0] = Double.MAX_VALUE;
        return IntStream.range(0, ranks.size())
                .boxed()
                .sorted(Comparator.comparingDouble(place -> -oddness[place]))
                .limit(MAX_RANKS)
                .sorted()
                .map(ranks::get)
                .toList();
    }

    /** From the median, as a share of it, or of {@code leastScale} where the median is small. */
    private static ToDoubleFunction<RankUsage> distance(
            List<RankUsage> ranks, ToDoubleFunction<RankUsage> figure, double leastScale) {
        double median = ranks.stream().mapToDouble(figure).sorted().toArray()[ranks.size() / 2];
        return rank -> Math.abs(figure.applyAsDouble(rank) - median) / Math.max(median, leastScale);
    }

    static String heading(JobStatus job, String ownHost) {
        String start = "job " + job.id() + (job.alias() == null ? "" : " (" + job.alias() + ")") + "  " + job.state()
                + (job.slurmJob() == null ? "" : "  Slurm job " + job.slurmJob())
                + (job.pid() > 0 ? "  pid " + job.pid() : "")
                + (job.startedOn() == null || job.startedOn().equals(ownHost) ? "" : " on " + job.startedOn());
        if (job.size() == null || job.elapsedSeconds() == null) {
            return start;
        }
        String command = String.join(" ", job.command());
        return start + "  " + Format.clock(job.elapsedSeconds()) + "  " + Format.count(job.size(), "rank") + " on "
                + Format.count(job.hosts().size(), "host") + "  "
                + (command.length() > MAX_COMMAND ? command.substring(0, MAX_COMMAND) + "..." : command);
    }

    static List<String> table(List<RankUsage> ranks) {
        var rows = new ArrayList<List<String>>();
        rows.add(List.of("RANK", "HOST", "PID", "STATE", "CPU", "TIME", "MEMORY", "MPI", "PROGRAM"));
        for (RankUsage rank : ranks) {
            rows.add(List.of(
                    (rank.world() == 0 ? "" : rank.world() + ".") + rank.rank(),
                    rank.host(),
                    Integer.toString(rank.pid()),
                    rank.state(),
                    rank.cpuPercent() + "%",
                    Format.clock((long) rank.cpuSeconds()),
                    Format.bytes(rank.memoryBytes()),
                    rank.mpiShare() == null ? "-" : Format.percent(rank.mpiShare()),
                    rank.program()));
        }
        return Columns.of(rows, "rlrlrrrrl");
    }
}
