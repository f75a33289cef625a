package dev.jrun.launcher.diag.doctor.rules;

import static dev.jrun.launcher.diag.doctor.rules.HostSketch.evidence;
import static dev.jrun.launcher.diag.doctor.rules.HostSketch.verdicts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.launcher.diag.doctor.DoctorChecks;
import dev.jrun.launcher.diag.doctor.Preflight;
import dev.jrun.launcher.diag.probe.ClockProbe;
import dev.jrun.launcher.diag.probe.HostFacts.Limits;
import dev.jrun.launcher.diag.probe.NameLookups.Lookup;
import dev.jrun.launcher.diag.probe.SpeedTest;
import dev.jrun.transport.fabric.SharedMemory;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;

class HostRulesTest {
    private static final long MILLI = 1_000_000;

    private final List<HostSketch> hosts = HostSketch.cluster(3);
    private final HostSketch odd = hosts.get(1);

    @Test
    void healthyHostsHaveNoFinding() {
        assertThat(verdicts(hosts)).isEmpty();
    }

    @Test
    void silentHostIsAFaultAndTheOthersAreStillJudged() {
        odd.sharedMemory = new SharedMemory(true, true, 20 << 20);

        assertThat(DoctorChecks.findings(
                        List.of(odd.report(), new HostReport("n9", 1, null, "it hung", List.of())), ""))
                .extracting(finding -> finding.check() + finding.hosts())
                .containsExactly("no-answer[n9]", "shared-memory[n1]");
    }

    @Test
    void hostsThatAgreeShareAFindingWhichStaysShort() {
        List<HostSketch> many = HostSketch.cluster(2_000);
        for (int i = 0; i < many.size(); i++) {
            many.get(i).limits = new Limits(1024L * (i % 100), 1 << 20, false, 1 << 20, 1 << 20);
        }

        List<Finding> findings = HostSketch.findings(many, "");

        assertThat(findings)
                .singleElement()
                .satisfies(one -> assertThat(one.hosts()).hasSize(2_000));
        assertThat(findings.getFirst().evidence()).hasSize(9).endsWith("and 92 more");
        assertThat(Preflight.lines(findings)).hasSize(5).allMatch(line -> line.length() < 200);
    }

    @Test
    void ownNameMustResolveToTheHost() {
        odd.own = new Lookup("n1", List.of(), false);
        hosts.get(2).own = new Lookup("n2", List.of("127.0.1.1"), false);

        assertThat(verdicts(hosts)).containsExactly("fault names n1", "warning names n2");
        assertThat(verdicts(List.of(odd))).containsExactly("warning names n1");
        assertThat(verdicts(List.of(hosts.get(2)))).isEmpty();
    }

    @Test
    void nameThatOthersResolveMustResolveAlikeEverywhere() {
        hosts.get(0).others.add(new Lookup("n2", List.of(hosts.get(2).address), false));

        odd.others.add(new Lookup("n2", List.of(), false));
        assertThat(verdicts(hosts)).containsExactly("fault names n1");
        odd.others.set(0, new Lookup("n2", List.of("10.9.9.9"), false));
        assertThat(evidence(hosts)).containsExactly("n2 gives 10.9.9.9, which that host doesn't have");
        odd.others.set(0, new Lookup("n2", List.of(), true));
        assertThat(verdicts(hosts)).containsExactly("warning names n1");
    }

    @Test
    void aliasOfSshIsNoFinding() {
        odd.own = new Lookup("compute-17", List.of(odd.address), false);
        hosts.get(0).others.add(new Lookup("n1", List.of(), false));
        hosts.get(2).others.add(new Lookup("n1", List.of(), true));

        assertThat(verdicts(hosts)).isEmpty();
    }

    @Test
    void lowLockedMemoryIsAFaultOnlyWithRdma() {
        odd.limits = new Limits(8 << 20, 8 << 20, false, 1024, 1024);
        assertThat(verdicts(hosts)).isEmpty();
        hosts.get(2).limits = new Limits(64 << 10, Long.MAX_VALUE, true, 1024, 1024);
        assertThat(verdicts(hosts)).containsExactly("warning locked-memory n2");

        hosts.forEach(host -> host.plugIn("mlx5_0", "ACTIVE"));
        hosts.get(0).limits = new Limits(8 << 20, 8 << 20, true, 1024, 1024);
        assertThat(verdicts(hosts))
                .containsExactly("fault locked-memory n1", "fault locked-memory n2", "warning locked-memory n0");
        assertThat(verdicts(hosts, "tcp")).containsExactly("warning locked-memory n2");
    }

    @Test
    void needForFilesAndSharedMemoryGrowsWithTheJob() {
        odd.rankCount = 1_100;

        assertThat(verdicts(hosts)).containsExactly("warning open-files n0,n1,n2", "warning shared-memory n1");
    }

    @Test
    void clockThatDiffersFromMostIsNamedEvenIfItIsTheLaunchers() {
        setClock(hosts.get(0), 0, 1, () -> MILLI);
        setClock(odd, 5_000, 1, () -> MILLI);
        setClock(hosts.get(2), 5_000, 1, () -> MILLI);
        assertThat(verdicts(hosts)).containsExactly("warning clock-offset n0");
        assertThat(evidence(hosts)).containsExactly("it is 5.0 s behind");

        setClock(odd, 3_600_000, 1, () -> MILLI);
        assertThat(verdicts(hosts.subList(0, 2))).containsExactly("fault clock-offset n1");
        assertThat(verdicts(List.of(odd))).containsExactly("fault clock-offset n1");
    }

    @Test
    void clockAtTheWrongRateIsAFault() {
        hosts.forEach(host -> setClock(host, 0, 1, () -> MILLI));

        for (double rate : new double[] {0, 0.9, 1.1, 10}) {
            setClock(odd, 0, rate, () -> MILLI);
            assertThat(verdicts(hosts)).as("rate %s", rate).containsExactly("fault clock-rate n1");
        }
    }

    @Test
    void clockThatStepsBackIsAFault() {
        odd.clock = new ClockProbe("tsc", 40_000);
        setClock(hosts.get(2), 0, -0.1, () -> MILLI);

        assertThat(verdicts(hosts)).containsExactly("fault clock-backwards n1,n2");
    }

    @Test
    void noDelayMakesASoundClockLookWrong() {
        var random = new Random(8);
        for (int transport = 0; transport < 200; transport++) {
            for (HostSketch host : hosts) {
                long longest = MILLI << random.nextInt(13);
                setClock(host, 0, 1, () -> random.nextLong(longest));
            }
            assertThat(verdicts(hosts)).isEmpty();
        }
    }

    /** {@code delay} gives the time that each question, and each answer, is under way. */
    private static void setClock(HostSketch host, long offsetMillis, double rate, LongSupplier delay) {
        var readings = new ArrayList<HostReport.Reading>();
        for (long asked = 0; asked < 1_300 * MILLI; asked += 150 * MILLI) {
            long read = asked + delay.getAsLong();
            long shown = Math.round(read * rate);
            readings.add(new HostReport.Reading(
                    asked, read + delay.getAsLong(), asked, shown + offsetMillis * MILLI, shown));
        }
        host.readings = readings;
    }

    @Test
    void eachKindOfSlownessIsAWarning() {
        for (SpeedTest slow : List.of(
                new SpeedTest(2e8, 1e10, 0, 0, 1, 0, 2, List.of()),
                new SpeedTest(5e8, 2e9, 0, 0, 1, 0, 2, List.of()),
                new SpeedTest(5e8, 1e10, 0, 0.7, 1, 0, 2, List.of()),
                new SpeedTest(5e8, 1e10, 0.7, 0, 0.2, 0, 2, List.of()),
                new SpeedTest(5e8, 1e10, 0.7, 0, 1, 0, 2, List.of("namd (pid 7)")))) {
            odd.speed = slow;
            assertThat(verdicts(hosts)).as("%s", slow).containsExactly("warning slow n1");
            assertThat(verdicts(hosts.subList(0, 2))).containsExactly("warning slow n1");
        }
    }

    @Test
    void waitingForACpuThatOtherMachinesHoldIsNotSlowness() {
        odd.speed = new SpeedTest(4.5e8, 6e9, 0.9, 0.05, 1, 0, 2, List.of());

        assertThat(verdicts(hosts)).isEmpty();
    }
}
