package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.Await;
import dev.jrun.it.harness.Host;
import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Result;
import dev.jrun.it.harness.Running;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing of a job stays on any host, however it ends. */
class CleanUpIT extends ProductTest {
    private static final Duration AFTER_KILL = Duration.ofSeconds(3);
    private static final String JOB = "jrun --grace 0.5 --fanout 1 -np 6 -host head,n1,n2 ./rank";

    /** Descendants of every kind, deaf to polite signals. */
    private static final String BROOD = """
            deaf() { exec env --ignore-signal=HUP,INT,TERM "$@"; }
            deaf sleep 600 &
            deaf setsid sleep 600 &
            (deaf setsid sleep 600 </dev/null &>/dev/null 3>&- &)
            echo ready
            """;

    /** A rank and a child in its process group. Neither holds a pipe whose closing could end it. */
    private static final String DEAF_GROUP = """
            trap '' HUP INT TERM PIPE
            echo ready
            exec </dev/null &>/dev/null 3>&-
            sleep 600 &
            exec sleep 600
            """;

    @Test
    void failureEndsEveryDescendant() {
        work.script("rank", BROOD + HOLD + "if ((JRUN_RANK == 3)); then exit 3; fi; sleep 600");
        Running job = start(JOB).awaitOutput(6, "ready");

        release();

        job.endsPromptly().hasStatus(3);
        assertThat(cluster().rankProcesses()).isEmpty();
    }

    @Test
    void failureEndsTheDaemonOfARankThatHadFinished() {
        work.script("rank", BROOD + "if ((JRUN_RANK == 0)); then " + HOLD + "exit 3; fi");
        Running job = start(JOB).awaitOutput(6, "ready").keepsRunningFor(Duration.ofSeconds(1));

        release();

        job.endsPromptly().hasStatus(3);
        assertThat(cluster().rankProcesses()).isEmpty();
    }

    @Test
    void signalEndsEveryDescendant() {
        work.script("rank", BROOD + "sleep 600");
        Running job = start(JOB).awaitOutput(6, "ready");

        signalJrun("TERM");

        job.endsPromptly().hasStatus(143);
        assertThat(cluster().rankProcesses()).isEmpty();
    }

    @Test
    void killedJrunTakesItsRanksAlong() {
        work.script("rank", DEAF_GROUP);
        Running job = start("jrun --fanout 1 -np 6 -host head,n1,n2 ./rank").awaitOutput(6, "ready");

        signalJrun("KILL");

        Await.within(AFTER_KILL, () -> assertThat(cluster().rankProcesses()).isEmpty());
        job.endsPromptly().hasStatus(137);
    }

    @Test
    void killedProcessGroupOfJrunTakesItsRanksAlong() {
        work.script("rank", DEAF_GROUP);
        Running job =
                start("echo $$ > group; exec jrun -np 4 -host head,n1 ./rank").awaitOutput(4, "ready");

        run("kill -KILL -- -$(<group)").succeedsQuietly();

        Await.within(AFTER_KILL, () -> assertThat(cluster().rankProcesses()).isEmpty());
        job.endsPromptly().hasStatus(137);
    }

    @ParameterizedTest
    @ValueSource(strings = {"n1", "n2"})
    void killedAgentTakesItsRanksAlongAndIsReported(String victim) {
        work.script("rank", DEAF_GROUP);
        Running job = start(JOB).awaitOutput(6, "ready");

        host(victim).jvm().signal("KILL");

        Await.within(AFTER_KILL, () -> assertThat(cluster().rankProcesses()).isEmpty());
        job.endsPromptly().hasStatus(125).reports(victim);
    }

    @ParameterizedTest
    @EnumSource
    void killedMpiRanksLeaveNoFiles(Mpi library) {
        work.add(library.program("hold"));
        Running job = start("jrun --grace 0 -np 4 -host n1,n2 ./hold").awaitOutput(4, "ready");

        host("n2").rankProcesses().getFirst().signal("KILL");

        job.endsPromptly().hasStatus(137);
        assertThat(cluster().hosts()).flatMap(Host::temporaryFiles).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"MPICH_5, head, 137", "MPICH_5, n1, 125", "OPEN_MPI_4, head, 137", "OPEN_MPI_5, n1, 125"})
    void mpiJobLeavesNoFilesWhenJrunOrAnAgentIsKilled(Mpi library, String victim, int status) {
        work.add(library.program("hold"));
        Running job = start("jrun -np 4 -host head,n1 ./hold").awaitOutput(4, "ready");

        (victim.equals("head") ? host(victim).jrun() : host(victim).jvm()).signal("KILL");

        job.endsPromptly().hasStatus(status);
        Await.within(
                Await.PROMPTLY,
                () -> assertThat(cluster().hosts())
                        .flatMap(Host::temporaryFiles)
                        .isEmpty());
    }

    @ParameterizedTest
    @EnumSource(names = {"MPICH_5", "OPEN_MPI_4"})
    void cleaningUpSparesAnotherJobOnTheSameHost(Mpi library) {
        work.add(library.program("hold"));
        work.add(library.program("mishap"));
        Running bystander = start("jrun -np 2 -host n1 ./hold").awaitOutput(2, "ready");
        List<Path> itsFiles = host("n1").temporaryFiles();

        run("jrun -np 2 -host n1 ./mishap 1 segfault").hasStatus(139);

        assertThat(host("n1").temporaryFiles()).isNotEmpty().containsExactlyInAnyOrderElementsOf(itsFiles);
        release();
        bystander.await().succeedsQuietly().mentions("0 done", "1 done");
    }

    @ParameterizedTest
    @ValueSource(strings = {"setsid ./daemon", "nohup ./daemon", "./daemon &>/dev/null"})
    void cleanRunLeavesADetachedDaemonAloneAndDoesNotWaitForIt(String detach) {
        work.script("daemon", "touch started.$JRUN_RANK\n" + HOLD + "touch survived.$JRUN_RANK");
        work.script("rank", detach + " &\nuntil [ -e started.$JRUN_RANK ]; do sleep 0.05; done");

        run("jrun --grace 600 -np 2 -host head,n1 ./rank").succeedsQuietly();
        Await.within(
                Await.PROMPTLY,
                () -> assertThat(cluster().hosts()).flatMap(Host::jvms).isEmpty());
        release();

        Await.within(
                Await.PROMPTLY,
                () -> assertThat(List.of("survived.0", "survived.1")).allMatch(work::has));
    }

    @Test
    void cleanRunWaitsForABackgroundChildThatFinishesItsOutput() {
        run("jrun --grace 600 -np 2 -host head,n1 sh -c '(sleep 0.5; echo late) &'")
                .succeedsQuietly()
                .printsLines("late", "late");
    }

    @Test
    void cleanRunEndsABackgroundChildThatKeepsTheOutputOpen() {
        Result result = run("jrun -np 2 -host head,n1 sh -c 'sleep 600 &'").hasStatus(0);

        assertThat(result.report()).isNotEmpty();
        assertThat(cluster().rankProcesses()).isEmpty();
    }

    @Test
    void cleanRunWaitsBeyondTheGraceForAChildThatStillComputes() {
        work.script("rank", "(until ((SECONDS > 2)); do :; done; echo late) &");

        run("jrun --grace 1 -np 1 -host n1 ./rank").succeedsQuietly().printsLines("late");
    }

    @Test
    void cleanRunWaitsForAChildThatAWrapperPutInAGroupOfItsOwn() {
        work.script(
                "rank", "timeout 600 sh -c 'touch started; sleep 0.5; echo late' &\nuntil [ -e started ]; do :; done");

        run("jrun --grace 600 -np 1 -host n1 ./rank").succeedsQuietly().printsLines("late");
    }

    @Test
    void failureEndsAnOrphanThatIsCalledSsh() {
        work.script("rank", "cp /bin/sleep ssh; (env -i ./ssh 600 &); sleep 0.3; exit 3");

        run("jrun -np 1 -host n1 ./rank").hasStatus(3);

        assertThat(host("n1").processes()).noneMatch(process -> process.name().equals("ssh"));
    }

    @Test
    void innerJobThatIsKilledWithTheOuterOneLeavesNoFiles() {
        work.add(Mpi.OPEN_MPI_4.program("hold"));
        Running job = start("echo $$ > outer; exec jrun --grace 0 -np 1 jrun -np 2 ./hold")
                .awaitOutput(2, "ready");

        run("kill -TERM $(<outer)").succeedsQuietly();

        job.endsPromptly().hasStatus(143);
        Await.within(
                Await.PROMPTLY, () -> assertThat(host("head").temporaryFiles()).isEmpty());
    }
}
