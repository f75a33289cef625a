package dev.jrun.launcher.ring.admin;

import dev.jrun.launcher.base.error.ReportLines;
import dev.jrun.launcher.base.text.Columns;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.cli.command.JobCommandLine;
import dev.jrun.launcher.control.load.Bars;
import dev.jrun.launcher.control.load.RankUsage;
import dev.jrun.launcher.control.socket.JobStatus;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Processes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.ToDoubleFunction;

/** The lines of {@code jrun top}: totals, verdicts, hosts and ranks. They are ready to print. */
final class TopScreen {
    private static final int BAR_WIDTH = 10;

    /** The letter that chooses each of {@link JobCommandLine#SORT_KEYS}. */
    private static final String LETTERS = "wcmtrh";

    private static final String KEYS = "w mpi  c cpu  m memory  t time  r rank  h host  j/k scroll  q quit";

    /** One rank, or the sum of several. */
    private record Row(List<RankUsage> ranks) {
        double sum(ToDoubleFunction<RankUsage> figure) {
            return ranks.stream().mapToDouble(figure).sum();
        }

        /** The mean, or NaN. */
        double mpiShare() {
            return ranks.stream()
                    .map(RankUsage::mpiShare)
                    .filter(Objects::nonNull)
                    .mapToDouble(share -> share)
                    .average()
                    .orElse(Double.NaN);
        }
    }

    private final Bars bars;
    private final boolean coloured;
    private String sortKey;
    private int firstRank;

    TopScreen(String sortKey, Bars bars, boolean coloured) {
        this.sortKey = sortKey;
        this.bars = bars;
        this.coloured = coloured;
    }

    void take(String keys) {
        for (char key : keys.replace("\033[A", "k").replace("\033[B", "j").toCharArray()) {
            if (LETTERS.indexOf(key) >= 0) {
                sortKey = JobCommandLine.SORT_KEYS.get(LETTERS.indexOf(key));
                firstRank = 0;
            }
            firstRank = Math.max(0, firstRank + (key == 'j' ? 1 : 0) - (key == 'k' ? 1 : 0));
        }
    }

    List<String> whole(JobStatus job) {
        List<String> lines = head(job, Integer.MAX_VALUE);
        addTables(lines, job, Integer.MAX_VALUE);
        return lines;
    }

    List<String> fitted(JobStatus job, int rows, int columns) {
        List<String> lines = head(job, columns);
        addTables(lines, job, rows - 1 - lines.size());
        while (lines.size() < rows - 1) {
            lines.add("");
        }
        lines.add(Math.max(0, rows - 1), "by " + sortKey + ":  " + KEYS);
        return lines.subList(0, rows);
    }

    private List<String> head(JobStatus job, int columns) {
        var lines =
                new ArrayList<>(List.of(cut(ByteText.printable(JobTable.heading(job, Processes.hostName())), columns)));
        if (!job.ranks().isEmpty()) {
            var all = new Row(job.ranks());
            lines.add("total: CPU " + (long) all.sum(RankUsage::cpuPercent) + "%, memory "
                    + Format.bytes((long) all.sum(RankUsage::memoryBytes))
                    + (Double.isNaN(all.mpiShare())
                            ? ""
                            : ", " + Format.percent(all.mpiShare()) + " of the time in MPI"));
        }
        for (String verdict : job.verdicts()) {
            Format.wrapped(ByteText.printable(verdict), columns).forEach(line -> lines.add(strong(line)));
        }
        job.notes().forEach(note -> lines.addAll(Format.wrapped(ByteText.printable(note), columns)));
        return lines;
    }

    private static String cut(String line, int columns) {
        return line.length() <= columns ? line : line.substring(0, columns);
    }

    /** The hosts get up to a third of the room. */
    private void addTables(List<String> lines, JobStatus job, int room) {
        if (job.ranks().isEmpty()) {
            return;
        }
        var byHost = new LinkedHashMap<String, List<RankUsage>>();
        job.ranks()
                .forEach(rank -> byHost.computeIfAbsent(rank.host(), _ -> new ArrayList<>())
                        .add(rank));
        List<Row> hosts = byHost.values().stream()
                .map(Row::new)
                .sorted(order())
                .limit(Math.max(1, (room - 4) / 3))
                .toList();
        var hostTable = new ArrayList<>(List.of(List.of("HOST", "RANKS", "CPU", "MEMORY", "MPI", "OUTSIDE MPI")));
        hosts.forEach(host -> hostTable.add(List.of(
                host.ranks().getFirst().host(),
                Integer.toString(host.ranks().size()),
                (long) host.sum(RankUsage::cpuPercent) + "%",
                Format.bytes((long) host.sum(RankUsage::memoryBytes)),
                Double.isNaN(host.mpiShare()) ? "-" : Format.percent(host.mpiShare()),
                Double.isNaN(host.mpiShare()) ? "" : bars.row(1 - host.mpiShare(), BAR_WIDTH))));
        addTable(lines, Columns.of(hostTable, "lrrrrl"));

        int shown = Math.max(1, room - 4 - hosts.size());
        firstRank = Math.min(firstRank, Math.max(0, job.ranks().size() - shown));
        addTable(
                lines,
                JobTable.table(job.ranks().stream()
                        .map(rank -> new Row(List.of(rank)))
                        .sorted(order())
                        .skip(firstRank)
                        .limit(shown)
                        .map(row -> row.ranks().getFirst())
                        .toList()));
    }

    private void addTable(List<String> lines, List<String> table) {
        lines.add("");
        lines.add(strong(table.getFirst()));
        table.stream().skip(1).map(ByteText::printable).forEach(lines::add);
    }

    private String strong(String line) {
        return coloured ? ReportLines.bold(line) : line;
    }

    /** By MPI, those that the others wait for come first. Ties keep the order of the ranks. */
    private Comparator<Row> order() {
        return switch (sortKey) {
            case "mpi" -> Comparator.comparingDouble(Row::mpiShare);
            case "cpu" -> Comparator.comparingDouble(row -> -row.sum(RankUsage::cpuPercent));
            case "memory" -> Comparator.comparingDouble(row -> -row.sum(RankUsage::memoryBytes));
            case "time" -> Comparator.comparingDouble(row -> -row.sum(RankUsage::cpuSeconds));
            case "host" -> Comparator.comparing(row -> row.ranks().getFirst().host());
            default -> (_, _) -> 0;
        };
    }
}
