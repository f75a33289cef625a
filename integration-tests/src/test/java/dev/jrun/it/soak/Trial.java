package dev.jrun.it.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.Await;
import dev.jrun.it.harness.Cluster;
import dev.jrun.it.harness.Host;
import dev.jrun.it.harness.LiveProcess;
import dev.jrun.it.harness.Result;
import dev.jrun.it.harness.Running;
import dev.jrun.it.harness.Workspace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs one scenario, and fails if the status or the output is wrong, or anything is left behind. */
final class Trial {
    private static final int LOST_AFTER_SECONDS = 4;
    private static final Duration SHORT_CUT = Duration.ofSeconds(1);
    private static final Duration ENDING_LIMIT = Duration.ofSeconds(40);

    private final Scenario scenario;
    private final Cluster cluster;
    private final Workspace work;
    private final TrialRing ring;
    private boolean mustSucceed;

    private Trial(Scenario scenario, Cluster cluster, Workspace work) {
        this.scenario = scenario;
        this.cluster = cluster;
        this.work = work;
        ring = new TrialRing(scenario, cluster, work);
        mustSucceed = scenario.fault().isHarmless();
    }

    static void run(Scenario scenario, Cluster cluster) {
        try (var work = new Workspace()) {
            new Trial(scenario, work.use(cluster), work).run();
        }
    }

    private void run() {
        work.script("rank", rankScript());
        if (scenario.warm()) {
            ring.start();
        }
        Running job = work.start(cluster.host("head"), command());
        if (!scenario.duringStartup() && scenario.fault() != Fault.STALL_READER) {
            job.awaitOutput(scenario.size(), " ready\n");
        }
        strike(job);
        if (mustSucceed) {
            work.write("go", "");
        }
        Result result = job.endsWithin(ENDING_LIMIT);
        if (mustSucceed) {
            result.hasStatus(0);
        } else {
            checkFailure(result);
        }
        checkOutput(result);
        // While a cut lasts, only the host itself can end its ranks.
        Await.within(
                ENDING_LIMIT,
                () -> assertThat(cluster.rankProcesses()).as("ranks left").isEmpty());
        if (scenario.warm() && scenario.fault() != Fault.STOP_RING) {
            ring.checkAndStop();
        }
    }

    private String rankScript() {
        Fault fault = scenario.fault();
        // A daemon outlives a clean run by design, and nobody is left to find it after a KILL.
        boolean withDaemon = !fault.isHarmless()
                && !List.of(Fault.KILL_AGENT, Fault.KILL_JRUN, Fault.KILL_OWN_MEMBER)
                        .contains(fault);
        return (withDaemon ? "setsid sleep 600 &>/dev/null &\n" : "")
                + "seq -f \"$JRUN_RANK line %.0f\" " + scenario.lines() + "\n"
                + scenario.workload().script();
    }

    private String command() {
        String limits =
                switch (scenario.fault()) {
                    // A warm job hears of the loss from its ring.
                    case LONG_CUT ->
                        (scenario.warm() ? "" : "--lost-after " + LOST_AFTER_SECONDS)
                                + (scenario.duringStartup() ? " --start-timeout 15" : "");
                    case STALL_READER -> "--lost-after " + LOST_AFTER_SECONDS;
                    case SHORT_CUT -> "--lost-after " + 2 * LOST_AFTER_SECONDS;
                    case NONE,
                            KILL_RANK,
                            KILL_AGENT,
                            KILL_JRUN,
                            SIGNAL_JRUN,
                            KILL_OWN_MEMBER,
                            KILL_OTHER_MEMBER,
                            STOP_RING -> "";
                };
        return "jrun %s --grace 1 %s --fanout %d -np %d -host %s ./rank"
                .formatted(
                        scenario.warm() ? "--launcher ring" : "",
                        limits,
                        scenario.fanout(),
                        scenario.size(),
                        String.join(",", scenario.hosts()));
    }

    private void strike(Running job) {
        Host victim = cluster.host(scenario.victim());
        switch (scenario.fault()) {
            case NONE -> {}
            case KILL_RANK -> target(job, () -> victimRank(victim)).signal("KILL");
            case KILL_AGENT -> killAgent(job, victim);
            case KILL_JRUN -> target(job, this::jrun).signal("KILL");
            case SIGNAL_JRUN -> target(job, this::jrun).signal("TERM");
            case KILL_OWN_MEMBER -> killMember(job, "head");
            case KILL_OTHER_MEMBER -> killMember(job, TrialRing.BYSTANDER);
            case STOP_RING -> {
                Await.letPass(Duration.ofMillis(scenario.delayMillis()));
                ring.stop();
            }
            case LONG_CUT -> cut();
            case SHORT_CUT -> {
                cut();
                Await.letPass(SHORT_CUT);
                cluster.heal(scenario.victim());
            }
            case STALL_READER -> {
                if (!scenario.duringStartup()) {
                    job.awaitOutput("line");
                }
                job.stallReader()
                        .keepsRunningFor(Duration.ofSeconds(LOST_AFTER_SECONDS + 2))
                        .resumeReader();
            }
        }
    }

    private List<LiveProcess> jrun() {
        return scenario.warm() ? ring.clients() : cluster.host("head").jvms();
    }

    private void killMember(Running job, String host) {
        target(job, () -> ring.membersOn(host)).signal("KILL");
    }

    private void killAgent(Running job, Host host) {
        if (scenario.warm()) {
            killMember(job, scenario.victim());
            return;
        }
        LiveProcess agent = target(job, host::jvms);
        agent.signal("KILL");
        if (scenario.duringStartup()) {
            // To its parent, an agent that dies before its greeting is a failed login, which jrun then tries itself.
            job.until(
                    "an end or a new agent",
                    _ -> job.hasEnded() || host.jvms().stream().anyMatch(jvm -> jvm.pid() != agent.pid()));
            mustSucceed = !job.hasEnded();
        }
    }

    /** Waits for the process to appear, and then for the scenario's delay. */
    private LiveProcess target(Running job, Supplier<List<LiveProcess>> candidates) {
        job.until("the fault's target", _ -> !candidates.get().isEmpty());
        Await.letPass(Duration.ofMillis(scenario.delayMillis()));
        // A process shows no environment in the middle of an exec, so one look may miss it.
        var found = new ArrayList<LiveProcess>();
        job.until("the fault's target", _ -> found.addAll(candidates.get()));
        return found.getFirst();
    }

    private List<LiveProcess> victimRank(Host host) {
        List<LiveProcess> agents = host.jvms();
        return host.processes().stream()
                .filter(process -> process.belongsToRank(scenario.victimRank()))
                .filter(process -> agents.stream().anyMatch(process::isChildOf))
                .toList();
    }

    private void cut() {
        Await.letPass(Duration.ofMillis(scenario.delayMillis()));
        cluster.cut(scenario.victim());
    }

    /** JDK 25 takes signals a few milliseconds before it can act on them, and then fails its own start. */
    private boolean caughtTheJvmBooting(Result result) {
        return scenario.duringStartup()
                && result.status() == 1
                && result.stderr().contains("InternalError: Bad level");
    }

    private void checkFailure(Result result) {
        switch (scenario.fault()) {
            case NONE, SHORT_CUT, STALL_READER, KILL_OTHER_MEMBER ->
                throw new IllegalStateException("a harmless fault");
            case KILL_RANK -> result.hasStatus(137).reports("rank " + scenario.victimRank(), scenario.victim());
            case KILL_AGENT -> result.hasStatus(125).reports(scenario.victim());
            case KILL_JRUN -> result.hasStatus(137);
            case KILL_OWN_MEMBER -> result.hasStatus(125).reports("ring");
            case STOP_RING ->
                assertThat(result.reports("ring").status()).as("%s", result).isIn(125, 143);
            case SIGNAL_JRUN -> result.hasStatus(caughtTheJvmBooting(result) ? 1 : 143);
            case LONG_CUT -> {
                if (scenario.workload().isMpi() && scenario.duringStartup()) {
                    // The library may be the first to miss the host, and abort.
                    assertThat(result.status()).as("%s", result).isNotZero();
                } else {
                    result.hasStatus(125).reports(scenario.victim());
                }
            }
        }
    }

    /** Each rank's output is all there or, if the job was ended, the beginning of it. */
    private void checkOutput(Result result) {
        List<String> lines = result.lines();
        for (int rank = 0; rank < scenario.size(); rank++) {
            String label = Integer.toString(rank);
            String seen = lines.stream().filter(line -> line.startsWith(label)).collect(Collectors.joining("\n"));
            String ready = IntStream.rangeClosed(1, scenario.lines())
                            .mapToObj(line -> label + " line " + line + "\n")
                            .collect(Collectors.joining())
                    + label + " ready";
            assertThat(mustSucceed ? seen.equals(ready + "\n" + label + " done") : ready.startsWith(seen))
                    .withFailMessage(() -> "the output of rank " + label + " is damaged\n" + result)
                    .isTrue();
        }
    }
}
