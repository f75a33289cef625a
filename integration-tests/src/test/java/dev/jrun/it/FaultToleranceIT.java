package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.CPrograms;
import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Result;
import dev.jrun.it.harness.Running;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Open MPI 5's ULFM. */
class FaultToleranceIT extends ProductTest {
    private static final String JOB = "jrun --with-ft ulfm --mca pml ob1 -np 4 -host n1,n2 ";

    @BeforeEach
    void addProgram() {
        work.add(Mpi.OPEN_MPI_5.program("ulfm"));
    }

    private static List<String> outcome(Result result) {
        return result.lines().stream().filter(line -> !line.equals("ready")).toList();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    void survivorsOfADeadRankShrinkAndGiveTheStatus(int status) {
        Result result = run(JOB + "./ulfm 2 " + status).hasStatus(status).reports("rank 2 on n2 was killed by SIGKILL");

        assertThat(outcome(result))
                .containsExactlyInAnyOrder("0: 3 left, sum 3", "1: 3 left, sum 3", "3: 3 left, sum 3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-host n1:3"})
    void ranksThatAreAllOnOneHostSurviveToo(String hosts) {
        String job = "jrun --mca pml ob1 -np 3 " + hosts;
        // On a ring, this leaves a PMIx helper that is set up for other jobs.
        run(job + " " + Mpi.OPEN_MPI_5.program("allreduce")).hasStatus(0);

        Result result = run(job + " --with-ft ulfm ./ulfm 2 0").hasStatus(0);

        assertThat(outcome(result)).containsExactlyInAnyOrder("0: 2 left, sum 2", "1: 2 left, sum 2");
    }

    @Test
    void survivorsOfALostHostGoOnAndSpawnElsewhere() {
        Running job = start(JOB + "--lost-after 3 ./ulfm none 0 respawn").awaitOutput(4, "ready");

        cluster().cut("n2");

        assertThat(outcome(job.await().hasStatus(0).reports("n2", "the other ranks are told")))
                .containsExactlyInAnyOrder("0: 2 left, sum 2", "1: 2 left, sum 2", "spawned on n1");
    }

    @Test
    void openMpi4IsRefused() {
        run(JOB + Mpi.OPEN_MPI_4.program("allreduce")).hasStatus(125).reports("uses Open MPI 4, which has no ULFM");
    }

    @Test
    void jobWithoutSurvivorsFails() {
        run(JOB + "./ulfm all 0").hasStatus(137);
    }

    @Test
    void deathBeforeTheRanksKnowEachOtherEndsTheJob() {
        run(JOB + CPrograms.withLibpmixOf(Mpi.OPEN_MPI_5, "pmix_calls") + " die")
                .hasStatus(5);
    }

    @Test
    void deathBeforeTheRanksKnowEachOtherEndsTheJobAlthoughItsExitComesLast() {
        String calls = CPrograms.withLibpmixOf(Mpi.OPEN_MPI_5, "pmix_calls").toString();
        work.script("wrapper", calls + " die && exec touch done\nuntil [ -e done ]; do sleep 0.05; done; exit 5");

        run(JOB + "./wrapper").hasStatus(5).reports("rank 1 on n1").doesNotReport("the other ranks are told");
    }

    @Test
    void earlyDeathInAWrappersSecondProgramEndsTheJob() {
        String calls = CPrograms.withLibpmixOf(Mpi.OPEN_MPI_5, "pmix_calls").toString();
        work.script("wrapper", calls + " fence && exec " + calls + " die");

        run(JOB + "./wrapper").hasStatus(5).reports("rank 1 on n1").doesNotReport("the other ranks are told");
    }

    @Test
    void spawnedRanksDeathEndsTheJob() {
        work.add(Mpi.OPEN_MPI_5.program("spawn"));

        run(JOB + "./spawn fail 2").hasStatus(3).reports("of spawn 1");
    }

    @Test
    void fabricThatRulesOutUlfmIsRefused() {
        run("jrun --with-ft ulfm --fabric ib true").isRefused(125, "needs Open MPI's ob1");
    }
}
