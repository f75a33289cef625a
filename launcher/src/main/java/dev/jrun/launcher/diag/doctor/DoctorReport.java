package dev.jrun.launcher.diag.doctor;

import dev.jrun.launcher.diag.doctor.rules.Finding;
import dev.jrun.launcher.diag.probe.SpeedTest;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that jrun doctor has found.
 *
 * @param findings faults first
 * @param checkedHosts those that were asked for their facts
 * @param checked what was looked at there, in a few words each
 * @param speeds by host, if the user asked for them
 * @param traffic null if the test never finished
 */
record DoctorReport(
        List<String> hosts,
        List<Finding> findings,
        List<String> checkedHosts,
        List<String> checked,
        List<ProgramSummary> program,
        Map<String, SpeedTest> speeds,
        @Nullable TrafficResult traffic) {

    long count(Finding.Severity severity) {
        return findings.stream()
                .filter(finding -> finding.severity() == severity)
                .count();
    }

    boolean isHealthy() {
        return count(Finding.Severity.FAULT) == 0;
    }
}
