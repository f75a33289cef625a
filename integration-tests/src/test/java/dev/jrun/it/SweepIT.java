package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.Await;
import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Result;
import dev.jrun.it.harness.Running;
import dev.jrun.it.harness.Tmux;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** jrun sweep, on a private ring unless a test starts one. */
class SweepIT extends ProductTest {
    private static final String SWEEP = "jrun sweep -host n1:2,n2:2 ";

    @BeforeEach
    void writeTask() {
        work.script("task", """
                [ $JRUN_RANK != 0 ] || echo $1 >>started
                echo "+ $(hostname)" >>slots
                echo $1 on $(hostname)
                case $1 in
                    held*) until [ -e go ]; do sleep 0.05; done ;;
                    bad*) [ -e mended ] || { echo "cannot open $1 at step $RANDOM" >&2; echo "- $(hostname)" >>slots; exit 3; } ;;
                    *) sleep 0.1 ;;
                esac
                echo "- $(hostname)" >>slots
                """);
    }

    private List<String> started() {
        return work.has("started") ? work.read("started").lines().toList() : List.of();
    }

    private void awaitStarts(int count) {
        Await.within(Await.PATIENCE, () -> assertThat(started()).hasSize(count));
    }

    private int mostRanksAtOnce(String host) {
        int now = 0;
        int most = 0;
        for (String line :
                work.read("slots").lines().filter(each -> each.endsWith(host)).toList()) {
            now += line.startsWith("+") ? 1 : -1;
            most = Math.max(most, now);
        }
        return most;
    }

    @Test
    void mixedTasksFillTheSlotsAndNeverOverfillThem() {
        var tasks = new StringBuilder("\u00ef\u00bb\u00bf# a list\r\n\r\n");
        for (int task = 1; task <= 24; task++) {
            tasks.append("-np " + (task == 20 ? 4 : 1 + task % 3) + "\t./task t" + task + "\r\n");
        }
        work.write(
                "tasks.txt",
                tasks + "-np 2 " + Mpi.OPEN_MPI_4.program("allreduce") + "\r\n-np 2 "
                        + Mpi.MPICH_5.program("allreduce"));

        run(SWEEP + "tasks.txt").succeedsQuietly().mentions("26 tasks: 26 succeeded, 0 failed", "tasks.txt.sweep");

        assertThat(started()).hasSize(24).doesNotHaveDuplicates().startsWith("t20");
        assertThat(List.of(mostRanksAtOnce("n1"), mostRanksAtOnce("n2"))).containsOnly(2);
        assertThat(work.read("tasks.txt.sweep/20.stdout").lines())
                .containsExactlyInAnyOrder("t20 on n1", "t20 on n1", "t20 on n2", "t20 on n2");
    }

    @Test
    void tasksThatWaitForTheirHostLeaveTheOtherToTheRest() {
        work.write("list", "-host n1 ./task held\n".repeat(5) + "./task a\n./task b\n./task c\n");

        Running sweep = start(SWEEP + "-np 1 list");

        Await.within(Await.PATIENCE, () -> assertThat(started()).contains("a", "b", "c"));
        release();
        sweep.await().succeedsQuietly().mentions("8 succeeded");
        assertThat(mostRanksAtOnce("n1")).isLessThanOrEqualTo(2);
    }

    @Test
    void failuresOfEachAreNamedByTheirFiles() {
        List.of("a.in", "bad1.in", "bad2.in").forEach(name -> work.write(name, ""));

        assertThat(run(SWEEP + "-np 1 --each '*.in' ./task").hasStatus(1).stdout())
                .containsPattern("2 +bad1.in and 1 more +jrun.sweep/2.stderr");
    }

    @Test
    void failuresAreGroupedAndResumeRunsOnlyThoseAndNewLines() {
        work.write("list", "./task a\n./task bad1\n./task a\n./task bad2\n--timeout 1 ./task held\n");
        String sweep = SWEEP + "-np 1 --output-dir out list";

        assertThat(run(sweep).hasStatus(1).stdout())
                .contains("5 tasks: 2 succeeded, 3 failed", "--resume")
                .containsPattern("2 +2,4 +out/2.stderr +exited with status 3: cannot open \\.\\.\\. at step N")
                .containsPattern("1 +5 +out/5.stderr +the job reached its --timeout");
        run(sweep).isRefused(125, "holds an earlier sweep", "--resume");

        work.write(
                "list",
                "./task new\n--timeout 60 ./task held\n./task bad2\n./task a\n./task bad1\n./task a\n./task a\n");
        run("touch mended go; rm started; " + sweep + " --resume --json | python3 -m json.tool")
                .succeedsQuietly()
                .mentions("\"succeeded\": 7", "\"state\": \"succeeded_earlier\"", "\"stdout\": \"out/2.2.stdout\"");
        assertThat(started()).containsExactlyInAnyOrder("new", "held", "bad1", "bad2", "a");
        assertThat(work.read("out/2.stderr")).contains("cannot open bad1");
        run(sweep.replace("-np 1", "-np 99") + " --resume")
                .succeedsQuietly()
                .mentions("7 succeeded (7 of them earlier)");
    }

    @Test
    void eachFileIsOneArgumentOnTheUsersRing() {
        List.of("a b.in", "-np.in", "$(touch x);'.in").forEach(name -> work.write(name, "text of " + name + "\n"));
        run("jrun ring start -host n2,n3:2").succeedsQuietly();
        cluster().refuseAllLogins();

        run("jrun sweep --exclude n2 -np 1 --each '*.in' sh -c '[ $(hostname) = n3 ] && cat \"$0\"' {} && cat jrun.sweep/*.stdout >all; jrun ring stop")
                .succeedsQuietly();

        assertThat(work.read("all").lines())
                .containsExactlyInAnyOrder("text of a b.in", "text of -np.in", "text of $(touch x);'.in");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            -np four ./task b          | four
            --nonsense ./task b        | unknown option
            -np 5 ./task b             | can never fit
            -np 1 ./task 'b            | is not closed
            -np 2                      | no program
            -np 1 -host n3 ./task b    | the sweep has no host n3
            -np 1 --dry-run ./task b   | does not apply to a task
            -np 1 ./task b && ./task c | no shell reads this command
            -np 1 ./task b 2>errors    | no shell reads this command
            """)
    void faultyLineIsRefusedWithItsNumberBeforeAnythingStarts(String line, String reason) {
        work.write("list", "-np 1 ./task a\n\n" + line + "\n");

        run(SWEEP + "list").isRefused(125, "list:3: ", reason);

        assertThat(work.has("list.sweep")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"INT", "KILL"})
    void signalEndsEveryTaskAndTheRingAndResumeGoesOn(String signal) {
        work.write("list", "./task a\n./task held1\n./task held2\n./task b\n");
        String sweep = "jrun sweep -host n1,n2 -np 1 list";
        Running first = start("echo $$ >pid; exec " + sweep);
        awaitStarts(3);
        run(sweep + " --resume").isRefused(125, "another sweep is using");

        run("kill -" + signal + " $(cat pid)").hasStatus(0);

        Result ended = first.await().hasStatus(signal.equals("INT") ? 130 : 137);
        assertThat(ended.stdout().contains("1 succeeded, 0 failed, 3 not finished"))
                .isEqualTo(signal.equals("INT"));
        Await.within(
                Await.PATIENCE,
                () -> assertThat(cluster().hosts())
                        .allSatisfy(host -> assertThat(host.processes()).isEmpty()));
        run("touch go; rm started; " + sweep + " --resume").succeedsQuietly();
        assertThat(started()).containsExactlyInAnyOrder("held1", "held2", "b");
    }

    @Test
    void lostHostsTasksRunAgainElsewhere() {
        work.write("list", "./task held1\n./task held2\n./task held3\n./task held4\n./task a\n./task b\n");
        Running sweep = start(SWEEP + "-np 1 list");
        awaitStarts(4);

        host("n2").jvm().signal("KILL");
        Await.within(Await.PATIENCE, () -> assertThat(host("n2").processes()).isEmpty());
        release();

        sweep.await().hasStatus(0).reports("without n2").mentions("6 succeeded, 0 failed");
        assertThat(started()).hasSize(8);
        assertThat(mostRanksAtOnce("n1")).isEqualTo(2);
    }

    @Test
    void fullDiskLosesNoSuccess() {
        work.write("small/.keep", "");
        cluster().mount("head", work.directory().resolve("small").toString(), "-t", "tmpfs", "-o", "size=256k", "none");
        work.script(
                "quiet",
                "echo $1 >>started; [ $1 != 3 ] || [ -e mended ] || cat /dev/zero >small/filler 2>&-; [ $1 != 9 ] || echo words");
        work.write(
                "list",
                IntStream.rangeClosed(1, 12)
                        .mapToObj(task -> "./quiet " + task + "\n")
                        .collect(Collectors.joining()));
        String sweep = "jrun sweep -host head:1 -np 1 --output-dir small list";

        run(sweep).hasStatus(1).reports("No space left on device").mentions("8 succeeded, 0 failed, 4 not finished");
        run("rm small/filler; touch mended; " + sweep + " --resume").succeedsQuietly();

        assertThat(String.join(" ", started())).isEqualTo("1 2 3 4 5 6 7 8 9 9 10 11 12");
    }

    @Test
    void terminalShowsTheProgress() {
        work.write("list", "./task a\n./task bad\n./task held\n");

        try (var terminal = new Tmux(work, host("head"), 100, 24)) {
            terminal.enter("jrun sweep -host head:1 -np 1 list")
                    .shows("^\\[.*] 2 of 3 done, 1 failed, 1 running, 0:\\d\\d:\\d\\d left$");
            release();
            terminal.shows("list\n3 tasks: 2 succeeded, 1 failed");
        }
    }
}
