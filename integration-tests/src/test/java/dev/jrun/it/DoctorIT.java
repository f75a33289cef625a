package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import dev.jrun.it.harness.Await;
import dev.jrun.it.harness.Cluster;
import dev.jrun.it.harness.OneAtATime;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Result;
import dev.jrun.it.harness.Running;
import dev.jrun.it.harness.Tools;
import java.util.List;
import org.junit.jupiter.api.Test;

/** jrun doctor's logins, traffic and report. Only faults are counted, since a busy machine can earn any host a warning. */
@OneAtATime
class DoctorIT extends ProductTest {
    record Report(List<String> hosts, List<Finding> findings, Traffic traffic) {
        List<Finding> faults() {
            return findings.stream()
                    .filter(finding -> finding.severity().equals("fault"))
                    .toList();
        }
    }

    record Finding(String severity, List<String> hosts, String problem, List<String> evidence) {
        @Override
        public String toString() {
            return hosts + " " + problem;
        }
    }

    record Traffic(String transport, List<Pair> pairs) {}

    record Pair(String from, String to, String outcome) {}

    private static Report report(Result result, int status) {
        return new Gson().fromJson(result.hasStatus(status).stdout(), Report.class);
    }

    @Test
    void healthyHostsGetAMatrixAndTheProgramIsNotRunThoughOneHostNeedsACopy() {
        cluster().mount("n2", Tools.prefix().toString(), "-t", "tmpfs", "tmpfs");
        work.script("app", "touch ran");

        Result result = run("JRUN_CACHE_DIR=$PWD/cache jrun doctor -np 6 -host head,n1,n2 --fabric tcp ./app")
                .hasStatus(0)
                .reports("n2 lacks this jrun")
                .mentions("Checked head, n1, n2:", "./app", "Transport: tcp", "all 3 pairs", "Healthy: 3 hosts");

        assertThat(result.lines()).anyMatch(line -> line.matches(" +n1 +[0-9.]+ +- +[0-9.]+"));
        assertThat(work.has("ran")).isFalse();
    }

    @Test
    void namesEachBrokenPairAndTheHostThatReachesNobody() {
        stage().filter("n1", "ip saddr 10.77.0.3 drop");
        stage().filter("n2", "ip saddr 10.77.0.1 meta length > 1400 drop");
        stage().filter("n3", "ip saddr 10.77.0.4 reject");
        stage().filter("n5", "ip saddr != 10.77.0.254 iifname eth0 drop");

        Report report = report(run("jrun doctor --json -x JRUN_TRANSPORT=ucx -host n1,n2,n3,n4,n5"), 1);

        assertThat(report.faults())
                .map(Finding::toString)
                .containsExactlyInAnyOrder(
                        "[n5] no traffic passes between it and any other host",
                        "[n1, n3] no traffic passes between n1 and n3",
                        "[n3, n4] no traffic passes between n3 and n4",
                        "[n1, n2] small messages pass but large ones are lost between n1 and n2");
        assertThat(report.traffic().transport()).isEqualTo("ucx");
        assertThat(report.traffic().pairs())
                .hasSize(20)
                .contains(new Pair("n1", "n2", "loses-large"), new Pair("n1", "n4", "ok"), new Pair("n4", "n2", "ok"));
    }

    @Test
    void firewallThatAdmitsCallsOneWayIsFound() {
        stage().filter("n1", "ip saddr 10.77.0.3 tcp flags == syn reject with tcp reset");

        Report report = report(run("jrun doctor --json -x JRUN_TRANSPORT=ucx -host n1,n2,n3"), 1);

        assertThat(report.faults()).map(Finding::hosts).containsExactly(List.of("n1", "n3"));
    }

    @Test
    void hostsThatFailOrHangAreEachNamedAndTheOthersAreChecked() {
        cluster().setLoginScript("[ $(hostname) != n3 ] || exec cat >/dev/null");

        Report report = report(run("jrun doctor --json --start-timeout 4 --fanout 3 -host x1,n1,n3,x2,n2"), 1);

        assertThat(report.faults())
                .map(Finding::toString)
                .containsExactlyInAnyOrder("[x1, x2] cannot log in: unknown host", "[n3] no answer in 4 s");
        assertThat(report.faults().getFirst().evidence()).anyMatch(line -> line.contains("Could not resolve"));
        assertThat(report.traffic().pairs()).containsExactly(new Pair("n1", "n2", "ok"), new Pair("n2", "n1", "ok"));
    }

    @Test
    void hostWhoseRankDiesIsNamedAndTheOthersAreTestedUnderSlurm() {
        Cluster slurm = work.use(Cluster.withSlurm());
        slurm.refuseAllLogins();
        work.script("dies", "echo no luck >&2; exit 9");
        String rank = runLocally("dirname $(readlink -f $(command -v jrun-perf))")
                        .stdout()
                        .strip() + "/jrun-traffic";
        slurm.mount("n2", rank, "--bind", work.directory() + "/dies");

        Report report = report(
                work.start(slurm.host("head"), "salloc -Q -N 3 jrun doctor --json")
                        .await(),
                1);

        assertThat(report.hosts()).containsExactly("n1", "n2", "n3");
        assertThat(report.faults()).map(Finding::hosts).containsExactly(List.of("n2"));
        assertThat(report.faults().getFirst().evidence()).contains("no luck");
        assertThat(report.traffic().pairs()).containsExactly(new Pair("n1", "n3", "ok"), new Pair("n3", "n1", "ok"));
    }

    @Test
    void interruptEndsItInTheMiddleOfTheTraffic() {
        stage().filter("n1", "ip saddr 10.77.0.2 drop");
        Running doctor = start("jrun doctor -x JRUN_TRANSPORT_TIMEOUT=600 -host n1,n2");
        Await.within(
                Await.PATIENCE, () -> assertThat(host("n1").rankProcesses()).isNotEmpty());

        signalJrun("INT");

        doctor.endsPromptly().hasStatus(130).printsExactly("");
    }

    @Test
    void helpAndUsageErrorsContactNoHost() {
        runLocally("jrun doctor --help").succeedsQuietly().mentions("Usage: jrun doctor", "--json");
        runLocally("jrun doctor -hostfile missing").isRefused(125, "cannot read the host file");
    }

    @Test
    void verboseReportHasEachHostsSpeedAndLoad() {
        assertThat(run("jrun doctor -v -host n1,n2").stdout())
                .containsPattern("HOST +SPEED +MEMORY +LOAD")
                .containsPattern("n2 +\\d+% +[0-9.]+ GB/s +[0-9.]+ ");
    }
}
