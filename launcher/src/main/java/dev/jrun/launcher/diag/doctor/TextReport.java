package dev.jrun.launcher.diag.doctor;

import dev.jrun.launcher.base.text.Columns;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.diag.doctor.rules.Finding;
import dev.jrun.launcher.diag.doctor.rules.Finding.Severity;
import dev.jrun.launcher.diag.probe.SpeedTest;
import dev.jrun.posix.ByteText;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The doctor's report for people. The findings and the verdict come last, where a terminal leaves them in sight. */
final class TextReport {
    private static final int MAX_FINDINGS = 20;
    private static final int MAX_EVIDENCE = 6;

    private TextReport() {}

    static String of(DoctorReport doctorReport) {
        var lines = new ArrayList<String>();
        List<String> checkedHosts = doctorReport.checkedHosts();
        if (!checkedHosts.isEmpty()) {
            lines.add("Checked " + Format.some(checkedHosts) + ": " + String.join(", ", doctorReport.checked()) + ".");
        }
        doctorReport.program().stream().limit(MAX_EVIDENCE).forEach(program -> lines.add(program.line()));
        lines.addAll(traffic(doctorReport.traffic()));
        lines.addAll(speeds(doctorReport.speeds()));
        doctorReport.findings().stream().limit(MAX_FINDINGS).forEach(finding -> lines.addAll(paragraph(finding)));
        lines.add("");
        int unshown = doctorReport.findings().size() - MAX_FINDINGS;
        if (unshown > 0) {
            lines.add("--json has " + Format.count(unshown, "more finding") + ".");
        }
        lines.add(verdict(doctorReport));
        return lines.stream().map(line -> ByteText.printable(line) + "\n").collect(Collectors.joining());
    }

    private static List<String> traffic(@Nullable TrafficResult traffic) {
        TransportResult used = traffic == null ? null : traffic.used();
        if (traffic == null || used == null) {
            return List.of("Traffic: not tested, for the reasons below.");
        }
        List<String> hosts = traffic.hosts();
        var lines = new ArrayList<String>();
        lines.add("Transport: " + used.name() + " (" + used.description() + ")"
                + (traffic.passedOver().isEmpty() ? "" : ", in place of " + String.join(" and ", traffic.passedOver()))
                + ".");
        if (hosts.size() == 1) {
            lines.add("Traffic: only from " + hosts.getFirst() + " to itself, as there is no other host.");
            return lines;
        }
        List<PairResult> pairs = used.routes();
        long all = (long) hosts.size() * (hosts.size() - 1) / 2;
        long tried = pairs.size() / 2;
        lines.add("Traffic: "
                + (tried < all
                        ? (traffic.isSample() ? "a sample of " : "") + tried + " of the " + all + " pairs"
                        : all == 1 ? "1 pair" : "all " + all + " pairs")
                + ", both ways, with checked messages of 8 bytes and 1 MiB.");
        lines.add("");
        lines.addAll(TrafficMatrix.draw(hosts, used));
        return lines;
    }

    private static List<String> speeds(Map<String, SpeedTest> speeds) {
        if (speeds.isEmpty()) {
            return List.of();
        }
        double fastest = speeds.values().stream()
                .mapToDouble(SpeedTest::stepsPerSecond)
                .max()
                .orElseThrow();
        var rows = new ArrayList<>(List.of(List.of("HOST", "SPEED", "MEMORY", "LOAD", "CPUS", "WAITED", "BUSY WITH")));
        speeds.forEach((host, test) -> rows.add(List.of(
                host,
                Format.percent(test.stepsPerSecond() / fastest),
                String.format(Locale.ROOT, "%.1f GB/s", test.bytesPerSecond() / 1e9),
                String.format(Locale.ROOT, "%.2f", test.load()),
                Integer.toString(test.cpuCount()),
                Format.percent(test.waitedShare() + test.stoppedShare()),
                String.join(", ", test.busy()))));
        var lines = new ArrayList<>(List.of(
                "", "One core's speed against the fastest host's, the load, and how long the test waited for a CPU:"));
        lines.addAll(Columns.of(rows, "lrrrrrl"));
        return lines;
    }

    private static List<String> paragraph(Finding finding) {
        var lines = new ArrayList<>(List.of(""));
        lines.add(finding.severity().name().toLowerCase(Locale.ROOT) + ": " + Format.some(finding.hosts()) + ": "
                + finding.problem());
        List<String> evidence = finding.evidence().stream()
                .filter(line -> !finding.problem().contains(line))
                .toList();
        evidence.stream().limit(MAX_EVIDENCE).forEach(line -> lines.add("    " + line));
        if (evidence.size() > MAX_EVIDENCE) {
            lines.add("    and " + Format.count(evidence.size() - MAX_EVIDENCE, "more line") + " in --json");
        }
        if (!finding.remedy().isEmpty()) {
            lines.add("  " + finding.remedy());
        }
        return lines;
    }

    private static String verdict(DoctorReport doctorReport) {
        long warnings = doctorReport.count(Severity.WARNING);
        String hosts = Format.count(doctorReport.hosts().size(), "host");
        return doctorReport.isHealthy()
                ? "Healthy: " + hosts + (warnings == 0 ? "" : ", with " + Format.count(warnings, "warning")) + "."
                : "Not healthy: " + Format.count(doctorReport.count(Severity.FAULT), "fault")
                        + (warnings == 0 ? "" : " and " + Format.count(warnings, "warning")) + " among " + hosts + ".";
    }
}
