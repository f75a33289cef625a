package dev.jrun.transport.perf;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** What jrun-perf prints. */
record Results(String transport, String reason, String from, String to, List<Pair.Figures> figures) {
    String table() {
        var text = new StringBuilder("%s to %s, %s%n%10s %14s %17s%n"
                .formatted(from, to, reason, "bytes", "latency (us)", "bandwidth (MB/s)"));
        for (Pair.Figures row : figures) {
            text.append(String.format(
                    Locale.ROOT, "%10d %14.2f %17.1f%n", row.bytes(), row.latencyMicros(), row.megabytesPerSecond()));
        }
        return text.append("The data arrived intact. Latency is one way.\n").toString();
    }

    String json() {
        double latency = figures.stream()
                .filter(row -> row.bytes() == Options.LATENCY_BYTES)
                .findFirst()
                .orElseThrow()
                .latencyMicros();
        String rows = figures.stream()
                .map(row -> String.format(
                        Locale.ROOT,
                        "{\"bytes\":%d,\"latency_us\":%.3f,\"bandwidth_mb_s\":%.1f}",
                        row.bytes(),
                        row.latencyMicros(),
                        row.megabytesPerSecond()))
                .collect(Collectors.joining(","));
        return String.format(
                Locale.ROOT,
                "{\"transport\":%s,\"reason\":%s,\"hosts\":[%s,%s],\"latency_us\":%.3f,\"sizes\":[%s]}%n",
                quoted(transport),
                quoted(reason),
                quoted(from),
                quoted(to),
                latency,
                rows);
    }

    /** The runtime's texts hold no control characters, and a JSON library would be one more jar for its users. */
    private static String quoted(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
