package dev.jrun.launcher.control.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.net.link.Delays;
import dev.jrun.launcher.net.protocol.Message;
import dev.jrun.launcher.plan.job.Launches;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeptAgentsTest {
    /** The virtual time from a rank's failure until the last host starts its ranks again. */
    private static long restartMillis(int hostCount) {
        var job = new Simulation(Simulation.launchOf(hostCount, "", Launches.CALLER), Delays.CLUSTER);
        SimulatedRanks.play(job, new SimulatedRanks.Program(0, 3_600_000));
        job.startRestartable();
        Simulation.Leaf failing = job.leaves.get(hostCount - 1);
        job.leaves.clear();
        long deathMillis = job.timers.nowMillis();
        failing.process.execute(() -> SimulatedRanks.fail(failing, 3));
        job.timers.advance(1_000);

        assertThat(job.leaves).hasSize(hostCount);
        long lastMillis = job.leaves.values().stream()
                .mapToLong(leaf -> SimulatedRanks.of(leaf).startMillis)
                .max()
                .orElseThrow();
        assertThat(lastMillis).isGreaterThan(deathMillis);

        return lastMillis - deathMillis;
    }

    @Test
    void eachHostWithCpusOfItsOwnAddsOnlyItsMessagesToARestart() {
        assertThat(List.of(restartMillis(2), restartMillis(32), restartMillis(1_000)))
                .containsExactly(6L, 13L, 160L);
    }

    @ParameterizedTest
    @CsvSource({"2, 32", "32, 32", "40, 3"})
    void nextAttemptStartsOnEveryHostWithNoLogin(int hostCount, int fanout) {
        Simulation job = new Simulation(hostCount, "--fanout " + fanout).startRestartable();
        Simulation.Leaf failing = job.leaves.get(hostCount - 1);
        job.leaves.clear();

        failing.send(new Message.Failed(failing.host, new Failure(3, "failed", "")));

        assertThat(job.leaves.values()).hasSize(hostCount).allMatch(leaf -> leaf.orders.contains(new Message.Start(0)));
        assertThat(job.logins).hasSize(hostCount);
        job.finishRanks();
        assertThat(job.runOut(20_000)).isTrue();
        assertThat(job.status).isZero();
    }
}
