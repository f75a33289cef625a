package dev.jrun.launcher.control.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.launcher.cli.options.Command;
import dev.jrun.launcher.net.link.Delays;
import dev.jrun.launcher.net.link.SimulatedProcess;
import dev.jrun.launcher.plan.binding.HardwareReport;
import dev.jrun.launcher.plan.binding.RecordedMachine;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.Launches;
import dev.jrun.launcher.plan.placement.PendingPlan;
import dev.jrun.posix.libc.Signal;
import dev.jrun.scheduler.Host;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs whose plan waits for the hosts' reports. The launcher has 4 CPUs, and each job has a rank for each CPU. */
class HostSurveyTest {
    private static final int SEEDS = Integer.getInteger("jrun.schedules", 200);
    private static final String LIMITS = " --lost-after 20 --start-timeout 100";
    private static final List<HardwareReport> BY_CPU_COUNT = IntStream.range(0, 8)
            .mapToObj(last ->
                    new RecordedMachine("two-sockets-smt").withMask("0-" + last).report(0))
            .toList();

    private static Command.Launch launch(int hostCount, String options) {
        String hosts = IntStream.range(0, hostCount).mapToObj(i -> "h" + i).collect(Collectors.joining(","));
        return Launches.command("--map-by ppr:1:hwthread -host " + hosts + LIMITS + " " + options + " app");
    }

    /** The survey begins with the next move of the clock. */
    private static Simulation simulate(Command.Launch launch, IntUnaryOperator cpusOfHost) {
        var job = new Simulation(Launches.worldOf(launch.job()), Delays.CLUSTER);
        job.hardware = host -> BY_CPU_COUNT.get(cpusOfHost.applyAsInt(host) - 1);
        SimulatedRanks.play(job, new SimulatedRanks.Program(10, 200));
        job.timers.after(0, () -> job.beginWithSurvey(launch.pending(), launch.restarts() != null));
        return job;
    }

    private static void runOut(Simulation job) {
        assertThat(job.runOut(300_000)).as("every process has exited").isTrue();
    }

    private static List<String> hostOfEachRank(JobSpec job) {
        return IntStream.of(job.placement().hostOfEachRank())
                .mapToObj(job::hostName)
                .toList();
    }

    /** Hosts in order, each with a rank for each CPU, up to the job's size. */
    private static List<String> expected(int[] cpus, int size) {
        return IntStream.range(0, cpus.length)
                .boxed()
                .flatMap(host -> Collections.nCopies(cpus[host], "h" + host).stream())
                .limit(size)
                .toList();
    }

    @Test
    void hostsThatAgreeSendOneReportUpEachLink() {
        Simulation job = simulate(launch(40, "--fanout 2"), host -> host == 39 ? 1 : 2);
        runOut(job);

        assertThat(job.status).isZero();
        assertThat(job.planned.size()).isEqualTo(79);
        assertThat(job.fullReports).containsExactlyInAnyOrder(0, 20, 39);
    }

    @Test
    void hostWithoutRanksLeavesWhileTheJobRuns() {
        Simulation job = simulate(launch(4, "-np 12"), _ -> 8);
        job.ranks = _ -> _ -> {};
        job.timers.advance(5_000);

        assertThat(job.coordinator.state()).isEqualTo(JobState.RUNNING);
        assertThat(job.logins).containsExactlyInAnyOrder(0, 1, 2);
        assertThat(job.processes.get(2).isAlive()).isFalse();
        assertThat(job.planned.spareHosts()).extracting(Host::name).containsExactly("h2", "h3");
    }

    @Test
    void hostWithoutRanksRelaysForThoseBehindIt() {
        Command.Launch all = launch(4, "--fanout 1");
        JobSpec ofTwo = Launches.of("-host h3,h1 app").job();
        var plan = new PendingPlan() {
            @Override
            public List<Host> firstHosts() {
                return all.pending().firstHosts();
            }

            @Override
            public Outcome plan(Map<Host, HardwareReport> reports, Set<Host> failed) {
                return new Complete(ofTwo, List.of());
            }
        };
        Simulation job = simulate(
                new Command.Launch(all.job(), plan, null, null, null, null, null, null, false, false, false, List.of()),
                _ -> 1);
        runOut(job);

        assertThat(job.status).isZero();
        assertThat(job.logins).containsExactly(0, 1, 2, 3);
        assertThat(job.stdout).hasToString("got 20\ngot 20\n");
    }

    @Test
    void timeoutCountsTheSurvey() {
        Simulation job = simulate(launch(2, "--timeout 10"), _ -> 1);
        job.ranks = _ -> _ -> {};
        job.timers.after(1, () -> job.processes.get(Simulation.LAUNCHER).stall(6_000));
        runOut(job);

        assertThat(job.status).isEqualTo(124);
        assertThat(job.planned).isNotNull();
        assertThat(job.exitMillis).isBetween(10_000L, 11_000L);
    }

    @Test
    void suspendedSurveyPlansOnlyOnceItIsContinued() {
        Simulation job = simulate(launch(3, "--timeout 10"), _ -> 1);
        job.timers.after(1, () -> job.coordinator.suspend(true));
        job.timers.advance(15_000);
        assertThat(job.planned).isNull();

        job.coordinator.suspend(false);
        runOut(job);
        assertThat(job.status).isZero();
    }

    @Test
    void refusalThatTheReportsConfirmEndsTheJob() {
        Simulation job = simulate(launch(2, "-np 8"), _ -> 3);
        runOut(job);

        assertThat(job.status).isEqualTo(125);
        assertThat(job.stderr).contains("room for 6 of the 8 ranks");
        assertThat(job.leaves).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void restartableJobFailsItsFirstAttemptForAHostThatFailedInTheSurvey(boolean hangs) {
        Simulation job = simulate(launch(4, "-np 12 --restart 1"), _ -> 4);
        if (hangs) {
            job.hangingHosts.add(1);
        } else {
            job.canLogIn = (_, to) -> to != 1;
        }
        var attempts = new ArrayList<AttemptStatus>();
        job.plugins.add(new JobPlugin() {
            @Override
            public void starting(JobContext context) {
                attempts.add(context.attempt());
            }
        });
        runOut(job);

        assertThat(job.status).isEqualTo(125);
        assertThat(job.stderr).contains(hangs ? "gave up waiting for h1" : "cannot log in to h1");
        assertThat(job.planned.spareHosts()).extracting(Host::name).containsExactly("h3");
        assertThat(attempts.getLast().lostHosts()).containsExactly(1);
        assertThat(job.leaves).isEmpty();
    }

    @Test
    void seededJobsGetTheirHostsOwnCountsByOneLoginEach() {
        for (int seed = 0; seed < SEEDS; seed++) {
            var random = new Random(seed * 0x9E3779B97F4A7C15L);
            int[] cpus = random.ints(1 + random.nextInt(30), 1, 9).toArray();
            int size = 1 + random.nextInt(IntStream.of(cpus).sum());
            Simulation job = simulate(
                    launch(cpus.length, "-np " + size + " --fanout " + (1 + random.nextInt(5))), host -> cpus[host]);
            int firstWalled = random.nextInt(3 * cpus.length);
            job.canLogIn = (from, to) -> to < firstWalled || from == Simulation.LAUNCHER;
            runOut(job);

            String story = "seed " + seed + ": " + job.stderr;
            assertThat(job.status).as(story).isZero();
            assertThat(hostOfEachRank(job.planned)).as(story).isEqualTo(expected(cpus, size));
            assertThat(job.logins).as(story).doesNotHaveDuplicates();
            assertThat(job.stdout)
                    .as(story)
                    .hasToString(("got " + 10 * size + "\n")
                            .repeat(job.planned.hosts().size()));
        }
    }

    /** Half of the faults strike within a few milliseconds of the plan, while the links change hands. */
    @Test
    void seededFaultsEndTheJobWithTheirStatusAndLeaveNothing() {
        var statuses = new HashSet<Integer>();
        for (int seed = 0; seed < SEEDS; seed++) {
            var random = new Random(seed * 0x9E3779B97F4A7C15L);
            int[] cpus = random.ints(1 + random.nextInt(20), 1, 9).toArray();
            String options = "--fanout " + (1 + random.nextInt(4)) + (random.nextBoolean() ? " --restart 1" : "");
            Simulation calm = simulate(launch(cpus.length, options), host -> cpus[host]);
            while (calm.planned == null) {
                calm.timers.advance(1);
            }
            long plannedMillis = calm.timers.nowMillis();

            Simulation job = simulate(launch(cpus.length, options), host -> cpus[host]);
            int host = random.nextInt(cpus.length);
            int kind = random.nextInt(3);
            long atMillis =
                    random.nextBoolean() ? random.nextLong(1, plannedMillis) : plannedMillis + random.nextInt(-4, 3);
            var allowed = new ArrayList<>(List.of(0));
            job.timers.after(atMillis, () -> strike(job, kind, host, allowed));
            runOut(job);

            String story = "seed " + seed + ": " + job.stderr;
            assertThat(job.status).as(story).isIn(allowed);
            if (job.status == 0) {
                assertThat(hostOfEachRank(job.planned)).as(story).isEqualTo(expected(cpus, Integer.MAX_VALUE));
            } else {
                assertThat(job.stderr.toString().lines()).as(story).hasSizeBetween(1, 16);
            }
            statuses.add(job.status);
        }
        assertThat(statuses).containsExactlyInAnyOrder(0, 125, 130);
    }

    /** Before a host is in the tree, the launcher may just log in again. */
    private static void strike(Simulation job, int kind, int host, List<Integer> allowed) {
        SimulatedProcess agent = job.processes.get(host);
        if (kind == 0) {
            allowed.set(0, 130);
            job.coordinator.signalled(Signal.INT);
        } else if (agent != null && agent.receivedMessages > 0) {
            allowed.set(0, 125);
            if (kind == 1) {
                agent.exit();
            } else {
                job.uplinks.get(host).cut();
            }
        }
    }
}
