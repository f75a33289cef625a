package dev.jrun.launcher.control.coordinator;

import static dev.jrun.pmi.StartupListener.EVERY_HOST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.launcher.net.protocol.Message;
import dev.jrun.posix.ByteText;
import java.util.Collections;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class TreeTest {
    @Property(seed = "1", tries = 40)
    void everyHostStartsOnceAndNoNodeExceedsItsFanout(
            @ForAll @IntRange(min = 1, max = 30) int hosts, @ForAll @IntRange(min = 1, max = 6) int fanout) {
        var job = new Simulation(hosts, "--fanout " + fanout).start();
        job.finishRanks();

        assertThat(job.leaves.values())
                .hasSize(hosts)
                .allSatisfy(
                        leaf -> assertThat(leaf.orders).containsExactly(new Message.Start(0), new Message.CleanUp()));
        assertThat(job.parents.values()).allMatch(node -> Collections.frequency(job.parents.values(), node) <= fanout);
        assertThat(job.status).isZero();
        assertThat(job.stderr).isEmpty();
    }

    @Test
    void launchGoesFlatWithBoundedLoginsWhenOnlyTheLauncherCanLogIn() {
        var job = new Simulation(40, "--fanout 3");
        job.canLogIn = (from, _) -> from == Simulation.LAUNCHER;
        job.start();

        assertThat(job.parents.values()).hasSize(40).containsOnly(Simulation.LAUNCHER);
        assertThat(job.mostLoginsAtOnce).isEqualTo(3);
        assertThat(fence(job, "f", List.copyOf(job.leaves.keySet()))).hasSize(40);
    }

    @Test
    void noRankStartsWhenAHostCannotBeReached() {
        var job = new Simulation(9, "--fanout 2");
        job.canLogIn = (_, to) -> to != 7;
        job.start();

        assertThat(job.status).isEqualTo(125);
        assertThat(job.stderr).startsWith("jrun: cannot log in to h7\n");
        assertThat(job.leaves.values()).noneMatch(leaf -> leaf.orders.contains(new Message.Start(0)));
    }

    @Test
    void fenceOfSomeHostsReachesOnlyThose() {
        var job = new Simulation(9, "--fanout 2").start();

        assertThat(fence(job, "f", List.of(1, 2, 8)).chars().sorted()).containsExactly(1, 2, 8);
        assertThat(job.leaves.get(0).orders).containsExactly(new Message.Start(0));
    }

    @Test
    void fenceOfAllHostsGoesOnWithoutRetiredOnes() {
        var job = new Simulation(4, "--fanout 2").start();
        job.leaves.get(0).send(new Message.Fence("f", EVERY_HOST, 1, new byte[] {0}));
        job.leaves.get(0).send(new Message.LeftFences());
        job.leaves.get(1).send(new Message.Fence("f", EVERY_HOST, 1, new byte[] {1}));
        job.leaves.get(2).send(new Message.LeftFences());
        assertThat(job.leaves.get(1).orders).hasSize(1);

        job.leaves.get(3).send(new Message.LeftFences());
        assertThat(((Message.FenceResult) job.leaves.get(1).orders.getLast()).bytes())
                .containsExactly(0, 1);
    }

    @Test
    void mailFindsItsHostAcrossTheTree() {
        var job = new Simulation(9, "--fanout 2").start();
        var modex = new Message.Modex(8, 1, 0, false, new byte[0]);
        job.leaves.get(1).send(modex);

        assertThat(job.leaves.get(8).orders.getLast())
                .usingRecursiveComparison()
                .isEqualTo(modex);
    }

    @Test
    void inputGoesOnlyToItsReaderAndFollowsItsPace() {
        var job = new Simulation(9, "--fanout 2 --stdin 7").start();
        job.listener.input(new byte[10]);
        job.leaves.get(7).send(new Message.InputTaken(4));

        assertThat(job.leaves.values())
                .filteredOn(leaf -> leaf.orders.getLast() instanceof Message.Input)
                .containsExactly(job.leaves.get(7));
        assertThat(job.allowedInput).isEqualTo(4 + Coordinator.INPUT_WINDOW);
    }

    @Test
    void stalledReaderStopsTheWriterAndLosesNothing() {
        var job = new Simulation(3, "--fanout 1").start();
        Simulation.Leaf writer = job.leaves.get(2);
        String line = "x".repeat(9_999) + "\n";
        job.stallReader();
        int lines = 0;
        for (; !writer.output.isFull() && lines < 1000; lines++) {
            writer.print(line);
        }
        // Three links with a window of 2 MiB each, and a chunk or two at each step.
        assertThat(lines * line.length()).isLessThan(3 * (2 << 20) + 100_000);
        job.finishRanks();
        job.timers.advance(3_600_000);
        assertThat(job.status).isNull();

        job.resumeReader();
        assertThat(job.stdout.length()).isEqualTo(lines * line.length());
        assertThat(job.status).isZero();
    }

    @Test
    void floodFromOneHostGoesAheadOfAnothersOpenLine() {
        var job = new Simulation(2, "--fanout 1").start();
        String line = "x".repeat(9_999) + "\n";
        job.leaves.get(1).print("begin ");
        for (int i = 0; i < 1_000; i++) {
            job.leaves.get(0).print(line);
        }
        assertThat(job.stdout.length()).isEqualTo(1_000 * line.length());
        job.leaves.get(1).print("end\n");

        assertThat(job.stdout).endsWith("x\nbegin end\n");
    }

    @Test
    void floodFromOneHostCannotBlockTheRestOfALineBeyondAnothersBudget() {
        var job = new Simulation(64, "--fanout 2").start();
        String start = "b".repeat(200_000);
        job.leaves.get(1).print(start);
        while (!job.leaves.get(0).output.isFull()) {
            job.leaves.get(0).print("x".repeat(9_999) + "\n");
        }
        job.leaves.get(1).print("end\n");

        assertThat(job.stdout).startsWith(start + "end\nxxx");
    }

    /** Each host gives its number as one byte. Returns the result, which all must get. */
    private static String fence(Simulation job, String id, List<Integer> hosts) {
        int hostCount = hosts.size() == job.leaves.size() ? EVERY_HOST : hosts.size();
        for (int host : hosts) {
            assertThat(job.leaves.get(hosts.getFirst()).orders).noneMatch(Message.FenceResult.class::isInstance);
            job.leaves.get(host).send(new Message.Fence(id, hostCount, 1, new byte[] {(byte) host}));
        }
        List<String> results = hosts.stream()
                .map(host -> ByteText.of(
                        ((Message.FenceResult) job.leaves.get(host).orders.getLast()).bytes()))
                .distinct()
                .toList();
        assertThat(results).hasSize(1);
        return results.getFirst();
    }
}
