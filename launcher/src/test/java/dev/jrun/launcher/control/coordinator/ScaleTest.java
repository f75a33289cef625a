package dev.jrun.launcher.control.coordinator;

import static dev.jrun.launcher.net.link.Delays.CLUSTER;
import static dev.jrun.pmi.StartupListener.EVERY_HOST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.launcher.net.protocol.Message;
import dev.jrun.launcher.plan.job.JobSettings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Counts what large jobs use. No figure here depends on the speed of the machine. */
class ScaleTest {
    /** scripts/bench sets it, and takes the time for the full size. */
    static final String FIGURES = "jrun.figures";

    private static final int HOSTS = System.getProperty(FIGURES) == null ? 1_000 : 10_000;
    private static final Scale FULL = new Scale(HOSTS, 100 * HOSTS, 4_000, 32);
    private static final Scale TENTH = new Scale(HOSTS / 10, 10 * HOSTS, 4_000, 32);
    private static final long FANOUT = JobSettings.DEFAULT_FANOUT;

    @Test
    void tenTimesTheHostsCostEachProcessAtMostTenTimesAsMuch() {
        Scale.Use tenth = TENTH.run(CLUSTER);
        Scale.Use full = FULL.run(CLUSTER);

        assertThat(full.mostLinks()).isBetween(FANOUT, FANOUT + 1);
        assertThat(full.launcherMessages()).isLessThan(11 * tenth.launcherMessages());
        assertThat(full.launcherSent()).isLessThan(11 * tenth.launcherSent());
        assertThat(full.launcherAllocated()).isLessThan(11 * tenth.launcherAllocated());
        assertThat(full.agentAllocated()).isLessThan(11 * tenth.agentAllocated());
        // The tree may have one more level.
        assertThat(full.allMessages()).isLessThan(15 * tenth.allMessages());
        assertThat(full.allAllocated()).isLessThan(15 * tenth.allAllocated());
        // Each host needs the fence's result and the environment, and little else.
        long neededByEach = (long) FULL.ranks() * FULL.bytesPerRank() + FULL.environmentBytes();
        assertThat(full.allSent() / FULL.hosts() - neededByEach).isBetween(0L, 16_000L);
    }

    @Test
    void ranksThatShareNothingCostTheTreeNothing() {
        Scale.Use few = new Scale(100, 1_000, 4_000, 0).run(CLUSTER);
        Scale.Use many = new Scale(100, 10_000, 4_000, 0).run(CLUSTER);

        assertThat(many.allMessages()).isEqualTo(few.allMessages());
        assertThat(many.allSent()).isLessThan(few.allSent() + 1_000);
    }

    @Test
    void environmentCrossesEachLinkOnce() {
        Scale.Use small = new Scale(100, 1_000, 10_000, 0).run(CLUSTER);
        Scale.Use large = new Scale(100, 1_000, 100_000, 0).run(CLUSTER);

        assertThat(large.allSent() - small.allSent()).isBetween(100 * 89_000L, 100 * 91_000L);
        assertThat(large.launcherAllocated()).isLessThan(10 * small.launcherAllocated());
    }

    @Test
    void fenceIsNotCopiedForEachChild() {
        Scale.Use small = new Scale(100, 1_000, 4_000, 1_000).run(CLUSTER);
        Scale.Use large = new Scale(100, 1_000, 4_000, 10_000).run(CLUSTER);

        // Once as it arrives, once decoded, and once joined.
        assertThat(large.launcherAllocated() - small.launcherAllocated()).isLessThan(4 * 9_000_000L);
        assertThat(large.allMessages()).isEqualTo(small.allMessages());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " --map-by node", " --bind-to core"})
    void descriptionOfARegularJobHasOneSize(String options) {
        assertThat(FULL.descriptionBytes(options)).isEqualTo(new Scale(10, 100, 4_000, 0).descriptionBytes(options));
    }

    @Test
    void failureOfEveryRankGivesAFewLines() {
        Simulation job = FULL.begin(CLUSTER, 3_600_000);
        job.timers.advance(6_000);
        long before = job.processes.get(Simulation.LAUNCHER).receivedMessages;
        for (Simulation.Leaf leaf : job.leaves.values()) {
            leaf.process.execute(() -> {
                SimulatedRanks.fail(leaf, 3);
                leaf.uplink.send(new Message.Notice("could not end a process on h" + leaf.host));
            });
        }

        assertThat(job.runOut(60_000)).isTrue();
        assertThat(job.leaves).hasSize(FULL.hosts());
        assertThat(job.status).isEqualTo(3);
        assertThat(job.stderr.toString().lines())
                .hasSizeLessThan(20)
                .contains("jrun: more notices came from the hosts; -v shows them all")
                .endsWith("jrun: ended " + FULL.ranks() + " other ranks");
        assertThat(job.processes.get(Simulation.LAUNCHER).receivedMessages - before)
                .isLessThan(5L * FULL.hosts());
    }

    @Test
    void fenceThatNoHostCouldHoldEndsTheJobWithItsReason() {
        var job = new Simulation(9, "--fanout 2").start();
        int limit = (int) Math.min(Message.Fence.MAX_BYTES, Runtime.getRuntime().maxMemory() / 5);
        var part = new Message.Fence("f", EVERY_HOST, 1, new byte[limit / 8]);
        job.leaves.values().forEach(leaf -> leaf.send(part));

        assertThat(job.status).isEqualTo(125);
        assertThat(job.stderr).startsWith("jrun: the ranks gave more than " + (limit >> 20) + " MiB to one fence");
        assertThat(job.leaves.values())
                .noneMatch(leaf -> leaf.orders.stream().anyMatch(Message.FenceResult.class::isInstance));
    }
}
