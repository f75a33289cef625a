package dev.jrun.it.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.Await;
import dev.jrun.it.harness.OneAtATime;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Running;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Sweeps that are killed at random moments and resumed. It takes one sweep for every 25 of the soak's runs. */
@OneAtATime
class SweepSoakIT extends ProductTest {
    private static final int TASKS = 40;
    private static final int KILLS = 3;
    private static final int SLOTS = 6;

    static LongStream seeds() {
        long first = Long.getLong("soak.seed", 1);
        return LongStream.range(first, first + Math.ceilDiv(Integer.getInteger("soak.runs", 25), 25));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void killedSweepLeavesNothingAndResumeRunsNoSuccessAgain(long seed) {
        var random = new Random(seed);
        var lines = new ArrayList<String>();
        IntStream.range(0, TASKS)
                .forEach(task -> lines.add("-np " + (1 + random.nextInt(4)) + " ./task t" + task + "\n"));
        work.script(
                "task",
                "[ $JRUN_RANK != 0 ] || echo $1 >>started; sleep 0.1; echo $1; [ $JRUN_RANK != 0 ] || echo $1 >>ended");
        String sweep = "echo $$ >pid; exec jrun sweep -host n1:2,n2:2,n3:2 --resume list";

        for (int round = 0; round <= KILLS; round++) {
            Collections.shuffle(lines, random);
            work.write("list", String.join("", lines));
            List<String> done = succeeded();
            // The tasks' own word, apart from the journal: only those that were ending at a kill may be missing there.
            List<String> ended = work.has("ended")
                    ? work.read("ended")
                            .lines()
                            .filter(name -> !done.contains(name))
                            .toList()
                    : List.of();
            assertThat(ended).hasSizeLessThanOrEqualTo(SLOTS);
            run("rm -f pid ended; : >started").hasStatus(0);
            Running running = start(sweep);
            if (round < KILLS) {
                int starts = random.nextInt(TASKS / 4);
                running.until(
                        "tasks have started",
                        _ -> work.has("pid")
                                && !work.read("pid").isEmpty()
                                && work.read("started").lines().count() >= starts);
                run("kill -" + List.of("KILL", "INT", "TERM").get(random.nextInt(3)) + " $(cat pid)");
                running.await();
            } else {
                running.await().succeedsQuietly().mentions(TASKS + " succeeded");
            }
            Await.within(
                    Await.PATIENCE,
                    () -> assertThat(cluster().hosts())
                            .allSatisfy(host -> assertThat(host.processes()).isEmpty()));
            assertThat(work.read("started").lines()).doesNotHaveDuplicates().noneMatch(done::contains);
        }

        assertThat(succeeded()).hasSize(TASKS).doesNotHaveDuplicates();
    }

    /** Each with all of its ranks' output in its file. */
    private List<String> succeeded() {
        var names = new ArrayList<String>();
        for (String line : work.has("list.sweep/journal")
                ? work.read("list.sweep/journal").lines().toList()
                : List.<String>of()) {
            List<String> words = List.of(line.strip().split(" ", -1));
            if (line.startsWith("+")) {
                names.add(words.getLast());
                assertThat(work.read("list.sweep/" + words.get(2) + ".stdout").lines())
                        .containsOnly(words.getLast())
                        .hasSize(Integer.parseInt(words.get(4)));
            }
        }
        return names;
    }
}
