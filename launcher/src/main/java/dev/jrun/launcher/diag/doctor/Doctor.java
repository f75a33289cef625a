package dev.jrun.launcher.diag.doctor;

import dev.jrun.launcher.base.error.DirectOutput;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.error.ReportLines;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.control.coordinator.JobPlugin;
import dev.jrun.launcher.control.run.JobRunner;
import dev.jrun.launcher.diag.doctor.rules.Finding;
import dev.jrun.launcher.diag.doctor.rules.HostReport;
import dev.jrun.launcher.diag.probe.SpeedTest;
import dev.jrun.launcher.plan.container.ApptainerCommand;
import dev.jrun.launcher.plan.job.AppSpec;
import dev.jrun.launcher.plan.job.Binding;
import dev.jrun.launcher.plan.job.JobSettings;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.Placement;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Signal;
import dev.jrun.scheduler.Host;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * jrun doctor. Healthy hosts take one job: they are asked for their facts once all are ready, and their ranks then send
 * the traffic. A job that some hosts let down is run again without them.
 */
public final class Doctor {
    private static final String RANK_PROGRAM = "jrun-traffic";
    private static final int FOUND_FAULT = 1;

    /** A job ends at its first failed rank, and what fails on every host would cost a job for each. */
    private static final int MAX_TRAFFIC_TESTS = 3;

    private final DoctorSettings settings;
    private final JobRunner runner;
    private final long startMillis;
    private final HostFaults hostFaults = new HostFaults();
    private final List<Finding> findings = new ArrayList<>();

    /** Indexes into the user's hosts. */
    private List<Integer> remaining;

    private List<HostReport> reports = List.of();
    private @Nullable TrafficResult traffic;
    private boolean timedOut;

    public Doctor(DoctorSettings settings, JobRunner runner) {
        this.settings = settings;
        this.runner = runner;
        startMillis = runner.process().loop().nowMillis();
        remaining = IntStream.range(0, settings.job().hosts().size()).boxed().toList();
    }

    /** Returns the exit status. */
    public int run() throws Errno {
        int trafficTests = 0;
        while (!remaining.isEmpty() && traffic == null && trafficTests < MAX_TRAFFIC_TESTS) {
            JobSpec job = jobOnRemainingHosts();
            var doctorRun = new DoctorRun(job, hostFaults, settings.patienceMillis(), millisLeft(), this::runChecks);
            int status = runner.run(job, doctorRun.notes(), List.of(doctorRun));
            Signal interruption = runner.interruption();
            Failure unexplained = doctorRun.unexplained();
            if (interruption != null) {
                DirectOutput.say(List.of("got SIG" + interruption + ", and ended the checks"));
                return ExitStatus.ofSignal(interruption.number());
            } else if (unexplained != null && status > ExitStatus.ofSignal(0)) {
                // A scheduler has cancelled the job.
                DirectOutput.say(ReportLines.lines(unexplained));
                return status;
            } else if (unexplained != null) {
                giveUp(job, unexplained);
                break;
            } else if (doctorRun.blamed().isEmpty()) {
                traffic = new TrafficResult(
                        namesOf(job),
                        IntStream.range(0, job.size())
                                .mapToObj(doctorRun.notes()::notesOf)
                                .toList());
            }
            trafficTests += doctorRun.reachedTraffic() ? 1 : 0;
            remaining = IntStream.range(0, remaining.size())
                    .filter(host -> !doctorRun.blamed().contains(host))
                    .mapToObj(remaining::get)
                    .toList();
        }
        return report();
    }

    private long millisLeft() {
        long spentMillis = runner.process().loop().nowMillis() - startMillis;
        return settings.timeoutMillis() == JobSettings.UNSET
                ? JobSettings.UNSET
                : Math.max(0, settings.timeoutMillis() - spentMillis);
    }

    /** One rank on each host, with the directory and the environment that the user's ranks would have. */
    private JobSpec jobOnRemainingHosts() {
        JobSpec users = settings.job();
        AppSpec program = users.programs().getFirst();
        int size = remaining.size();
        return new JobSpec(
                remaining.stream().map(users.hosts()::get).toList(),
                List.of(),
                Collections.nCopies(size, 0),
                size,
                remaining.indexOf(users.launcherHost()),
                Placement.of(IntStream.range(0, size).toArray()),
                Binding.NONE,
                List.of(new AppSpec(
                        size,
                        List.of(RANK_PROGRAM),
                        program.directory(),
                        program.variables(),
                        program.searchPath(),
                        Map.of(),
                        List.of())),
                users.forwarded(),
                users.settings());
    }

    private void runChecks(DoctorRun doctorRun, JobPlugin.JobContext context, Runnable go) {
        if (!reports.isEmpty()) {
            go.run();
            return;
        }
        List<String> command =
                settings.namesProgram() ? settings.job().programs().getFirst().command() : List.of();
        // Only this job's names are looked up, since an unknown host has its finding already.
        DoctorChecks.gather(context, DoctorChecks.full(command, List.of()), answers -> {
            // A job that ended first has cut the answers short, and the next one asks again.
            if (!doctorRun.isEnding()) {
                reports = answers;
                Set<String> withoutFabric = hostFaults.hostsFailing(DoctorRun.FABRIC);
                IntStream.range(0, answers.size())
                        .filter(host -> answers.get(host).facts() == null
                                || withoutFabric.contains(answers.get(host).host()))
                        .forEach(doctorRun::leaveOut);
                if (doctorRun.blamed().isEmpty()) {
                    go.run();
                } else {
                    context.fail(DoctorRun.CALLED_OFF);
                }
            }
        });
    }

    private Map<String, SpeedTest> speedsIfAsked() {
        var speeds = new LinkedHashMap<String, SpeedTest>();
        for (HostReport report : reports) {
            if (settings.job().settings().verbose()
                    && report.facts() != null
                    && report.facts().speed() != null) {
                speeds.put(report.host(), report.facts().speed());
            }
        }
        return speeds;
    }

    private List<String> checked() {
        var checked = new ArrayList<>(List.of("logins", "names", "limits", "/dev/shm", "clocks", "speed", "fabric"));
        if (settings.namesProgram()) {
            List<String> command = settings.job().programs().getFirst().command();
            ApptainerCommand call = ApptainerCommand.in(command);
            checked.add("the libraries of "
                    + (call == null || call.program().isEmpty() ? command : call.program()).getFirst());
        }
        return checked;
    }

    private void giveUp(JobSpec job, Failure failure) {
        timedOut = failure.status() == ExitStatus.TIMEOUT;
        findings.add(new Finding(
                Finding.Severity.FAULT,
                "unfinished",
                namesOf(job),
                "the checks did not finish",
                timedOut
                        ? List.of("they reached the --timeout of " + Format.seconds(settings.timeoutMillis()))
                        : ReportLines.lines(failure),
                timedOut ? "Allow more time." : "Run it again with -v, which shows how far each host gets."));
    }

    private static List<String> namesOf(JobSpec job) {
        return job.hosts().stream().map(Host::name).toList();
    }

    private boolean echoesLackOfFabric(Finding finding) {
        return List.of("port", "fabric-variable").contains(finding.check())
                && hostFaults.hostsFailing(DoctorRun.FABRIC).containsAll(finding.hosts());
    }

    private int report() {
        List<String> hosts = namesOf(settings.job());
        findings.addAll(0, hostFaults.findings(hosts));
        List<String> checkedHosts = reports.stream()
                .filter(report -> report.facts() != null)
                .map(HostReport::host)
                .toList();
        if (!reports.isEmpty()) {
            DoctorChecks.findings(reports, settings.job().settings().fabric()).stream()
                    .filter(finding -> !echoesLackOfFabric(finding))
                    .forEach(findings::add);
        }
        if (traffic != null) {
            findings.addAll(traffic.findings());
        }
        findings.sort(Comparator.comparing(Finding::severity));
        var doctorReport = new DoctorReport(
                hosts,
                findings,
                checkedHosts,
                checkedHosts.isEmpty() ? List.of("logins") : checked(),
                ProgramSummary.of(reports),
                speedsIfAsked(),
                traffic);
        int status = DirectOutput.print(settings.json() ? JsonReport.of(doctorReport) : TextReport.of(doctorReport));
        if (status != ExitStatus.SUCCESS) {
            return status;
        }
        return timedOut ? ExitStatus.TIMEOUT : doctorReport.isHealthy() ? ExitStatus.SUCCESS : FOUND_FAULT;
    }
}
