package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.Await;
import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Running;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The rest of MPI's start-up: spawn, names, connect and sessions. */
class SpawnIT extends ProductTest {
    /** Over UCX, MPICH 5's ports don't fit MPI_MAX_PORT_NAME and it warns at exit, under its own launcher too. */
    private static final String JRUN = "MPIR_CVAR_CH4_NETMOD=ofi jrun ";

    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest
    @EnumSource(names = {"MPICH_5", "OPEN_MPI_5"})
    private @interface WithBothProtocols {}

    @ParameterizedTest
    @EnumSource(names = {"MPICH_5", "OPEN_MPI_5", "OPEN_MPI_4"})
    void spawnedRanksSpreadOverTheHostsAndMeetTheirParents(Mpi library) {
        work.add(library.program("spawn"));

        run(JRUN + "--fanout 1 -np 2 -host n1,n2 ./spawn child 2")
                .succeedsQuietly()
                .printsLines(
                        "parent saw 4", "child 0 of 2 on n1, program 0, saw 4", "child 1 of 2 on n2, program 0, saw 4");
    }

    @WithBothProtocols
    void universeIsTheSlotsAndASpawnFillsTheFreeOnes(Mpi library) {
        work.add(library.program("spawn"));

        run(JRUN + "-np 1 -host n1:1,head:1,n2:1 ./spawn universe")
                .succeedsQuietly()
                .printsLines(
                        "parent saw 3",
                        "child 0 of 2 on head, program 0, saw 3",
                        "child 1 of 2 on n2, program 0, saw 3");
    }

    @WithBothProtocols
    void spawnMultipleHeedsEachProgramsHost(Mpi library) {
        work.add(library.program("spawn"));

        run(JRUN + "--tag-output -np 1 ./spawn multiple")
                .succeedsQuietly()
                .printsLines(
                        "[1,0]<stdout>:parent saw 4",
                        "[2,0]<stdout>:first 0 of 3 on n2, program 0, saw 4",
                        "[2,1]<stdout>:second 1 of 3 on n1, program 1, saw 4",
                        "[2,2]<stdout>:second 2 of 3 on n1, program 1, saw 4");
    }

    @WithBothProtocols
    void spawnedRankOnANewHostSpawnsInTurn(Mpi library) {
        work.add(library.program("spawn"));

        run(JRUN + "-np 1 -host n1 ./spawn nest 1 host n3")
                .succeedsQuietly()
                .printsLines(
                        "parent saw 2",
                        "parent saw 2",
                        "nest 0 of 1 on n3, program 0, saw 2",
                        "grandchild 0 of 1 on n1, program 0, saw 2");
    }

    @WithBothProtocols
    void failedSpawnSaysWhyAndTheProgramGoesOn(Mpi library) {
        work.add(library.program("spawn"));

        run(JRUN + "-np 1 -host n1 ./spawn program ./missing")
                .hasStatus(0)
                .reports("rank 0 on n1 could not spawn: cannot find ./missing on n1")
                .printsLines("refused", "parent saw 2", "child 0 of 1 on n1, program 0, saw 2");
    }

    @WithBothProtocols
    void spawnOfAProgramWithoutMpiDoesNotHang(Mpi library) {
        work.add(library.program("spawn"));

        run(JRUN + "-np 1 -host n1 ./spawn program true")
                .hasStatus(1)
                .reports("rank 0 of spawn 1 on n1 exited with status 0 before MPI_Init");
    }

    @WithBothProtocols
    void spawnedRanksFailureEndsTheJob(Mpi library) {
        work.add(library.program("spawn"));

        run(JRUN + "--keep-going -np 1 -host n1 ./spawn fail 1 host n2")
                .hasStatus(3)
                .reports("rank 0 of spawn 1 on n2 exited with status 3", "child gives up");
    }

    @Test
    void spawnedRanksGetTheJobsVariablesAndTheirOwnDirectoryAndFiles() {
        work.add(Mpi.MPICH_5.program("spawn"));

        run("mkdir inner; " + JRUN + "--output-dir out -x V=7 -np 1 -host n1,n2 ./spawn where 1 wdir inner")
                .succeedsQuietly();

        assertThat(work.read("out/rank.0.stdout")).isEqualTo("parent saw 2\n");
        assertThat(work.read("out/rank.0.stdout.spawn1")).isEqualTo("in inner with V=7\n");
    }

    @Test
    void jobWaitsForSpawnedRanksThatOutliveTheirParents() {
        work.add(Mpi.MPICH_5.program("spawn"));

        assertThat(run(JRUN + "-np 1 -host n1 ./spawn linger 1").hasStatus(0).lines())
                .contains("still here");
    }

    @Test
    void finishedSpawnsGiveTheirDescriptorsBack() {
        work.add(Mpi.MPICH_5.program("spawn"));

        assertThat(run("ulimit -n 56; " + JRUN + "-np 1 ./spawn repeat 12")
                        .succeedsQuietly()
                        .lines())
                .hasSize(24);
    }

    @Test
    void signalEndsSpawnedRanks() {
        work.add(Mpi.MPICH_5.program("spawn"));
        Running job = start(JRUN + "-np 1 -host n1 ./spawn hold host n2").awaitOutput("holding");

        signalJrun("TERM");

        job.endsPromptly().hasStatus(143).reports("ended 2 ranks");
    }

    @Test
    void spawnedRanksDieWithJrun() {
        work.add(Mpi.OPEN_MPI_5.program("spawn"));
        Running job = start("jrun -np 1 -host n1 ./spawn hold host n2").awaitOutput("holding");

        signalJrun("KILL");

        job.await();
        Await.within(
                Await.PROMPTLY, () -> assertThat(host("n2").rankProcesses()).isEmpty());
    }

    @WithBothProtocols
    void publishedPortIsFoundAndConnectedToFromAnotherHost(Mpi library) {
        work.add(library.program("names"));

        run(JRUN + "-np 2 -host n1,n2 ./names")
                .succeedsQuietly()
                .printsExactly("published: found\nreceived 42\nwithdrawn: not found\n");
    }

    @WithBothProtocols
    void sessionsMakeCommunicatorsWithoutMpiInit(Mpi library) {
        work.add(library.program("sessions"));

        run(JRUN + "-np 4 -host n1,n2 ./sessions | sort | uniq -c | sed 's/^ *//'")
                .succeedsQuietly()
                .printsPerRank(4, rank -> "2 " + rank + " of 4, sums 6 and " + (rank % 2 == 0 ? 2 : 4));
    }
}
