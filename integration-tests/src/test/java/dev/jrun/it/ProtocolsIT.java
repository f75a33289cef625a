package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.CPrograms;
import dev.jrun.it.harness.ColdOnly;
import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Result;
import dev.jrun.it.harness.Running;
import dev.jrun.it.harness.Tools;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every library starts, with no flag. A mismatch would run as four worlds of one, so sizes and hosts are checked. */
class ProtocolsIT extends ProductTest {
    @ParameterizedTest
    @EnumSource
    void fourRanksOnTwoHostsAreOneWorld(Mpi library) {
        work.add(library.program("allreduce"));

        run("jrun -np 4 -host n1,n2 ./allreduce")
                .succeedsQuietly()
                .printsPerRank(4, rank -> rank + " of 4, one of 2 on n" + (1 + rank / 2) + ", program 0, sum 6");
    }

    @ParameterizedTest
    @EnumSource
    void fourRanksOnTheLaunchersHostAreOneWorld(Mpi library) {
        work.add(library.program("allreduce"));

        run("jrun -np 4 ./allreduce")
                .succeedsQuietly()
                .printsPerRank(4, rank -> rank + " of 4, one of 4 on head, program 0, sum 6");
    }

    @ParameterizedTest
    @EnumSource(names = {"MPICH_5", "OPEN_MPI_4"})
    void sixteenRanksOnTwoHostsAreOneWorld(Mpi library) {
        work.add(library.program("allreduce"));

        run("VAR=1 jrun -np 16 -host n1,n2 -x VAR ./allreduce")
                .hasStatus(0)
                .printsPerRank(16, rank -> rank + " of 16, one of 8 on n" + (1 + rank / 8) + ", program 0, sum 120");
    }

    @ParameterizedTest
    @EnumSource(names = {"INTEL_MPI", "OPEN_MPI_5"})
    void fencesRunOverADeepTreeOfUnequalHosts(Mpi library) {
        work.add(library.program("allreduce"));

        run("jrun --fanout 1 -np 5 -host n1:1,head:1,n2:2,n3:1 ./allreduce")
                .hasStatus(0)
                .printsLines(
                        "0 of 5, one of 1 on n1, program 0, sum 10",
                        "1 of 5, one of 1 on head, program 0, sum 10",
                        "2 of 5, one of 2 on n2, program 0, sum 10",
                        "3 of 5, one of 2 on n2, program 0, sum 10",
                        "4 of 5, one of 1 on n3, program 0, sum 10");
    }

    @ParameterizedTest
    @EnumSource(names = {"MPICH_4", "OPEN_MPI_4"})
    void severalProgramsAreOneWorldAndKnowTheirNumbers(Mpi library) {
        work.add(library.program("allreduce"));

        run("jrun -host n1:2,n2:2 -np 1 ./allreduce : -np 3 ./allreduce")
                .succeedsQuietly()
                .printsPerRank(
                        4,
                        rank -> "%d of 4, one of 2 on n%d, program %d, sum 6"
                                .formatted(rank, 1 + rank / 2, Math.min(rank, 1)));
    }

    @ParameterizedTest
    @EnumSource(names = {"MVAPICH", "OPEN_MPI_5"})
    void wrapperScriptMayStandBetweenJrunAndTheProgram(Mpi library) {
        work.add(library.program("allreduce"));

        run("jrun -np 2 -host n1,n2 sh -c './allreduce && true'")
                .succeedsQuietly()
                .printsPerRank(2, rank -> rank + " of 2, one of 1 on n" + (1 + rank) + ", program 0, sum 1");
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5"})
    void anotherUserCannotReachLibpmix(Mpi library) {
        Tools.require("python3");
        work.add(library.program("hold"));
        // Tries each port and each descriptor of each JVM on the test's own host, and prints those that stay open.
        work.write("stranger.py", """
                import socket, sys
                for target in sys.argv[1:]:
                    caller = socket.socket(socket.AF_UNIX if target[0] == "/" else socket.AF_INET)
                    caller.settimeout(20)
                    try:
                        caller.connect(target if target[0] == "/" else ("127.0.0.1", int(target)))
                        caller.recv(1)
                    except TimeoutError:
                        print(target)
                    except OSError:
                        pass
                """);
        Running job = start("jrun -np 2 -host head,n1 ./hold").awaitOutput(2, "ready");

        String targets = run("""
                        ss -Hltn src 127.0.0.1 | grep -oP '127.0.0.1:\\K\\d+'
                        for pid in $(pgrep -x java); do find /proc/$pid/fd -lname '*/listener (deleted)'; done
                        """).stdout();
        work.start(cluster().headAsGuest(), "python3 stranger.py " + targets.replace('\n', ' '))
                .await()
                .succeedsQuietly()
                .printsExactly("");

        assertThat(targets).contains("/proc/");
        release();
        job.await().succeedsQuietly().mentions("0 done", "1 done");
    }

    @Test
    void slurmsPmi2ClientExchangesValues() {
        work.add(CPrograms.withSlurmPmi2("pmi2_client"));

        run("jrun -np 4 -host n1,n2 ./pmi2_client")
                .succeedsQuietly()
                .printsPerRank(4, rank -> rank + " of 4 on n" + (1 + rank / 2) + ", sum 6");
    }

    @Test
    void pmiNeedsNoCluster() {
        work.add(CPrograms.withSlurmPmi2("pmi2_client"));

        assertThat(runLocally("jrun -np 4 ./pmi2_client").succeedsQuietly().lines())
                .hasSize(4)
                .allMatch(line -> line.matches("\\d of 4 on .*, sum 6"));
    }

    @Test
    @ColdOnly("is about the agent's JVM, and a member loads libpmix only in helpers")
    void libpmixIsLoadedOnlyByJobsThatUseIt() {
        work.add(Mpi.MPICH_5.program("allreduce"));
        work.add(Mpi.OPEN_MPI_4.program("hold"));
        String look = " >/dev/null; grep -q libpmix /proc/$PPID/maps && echo loaded || echo not loaded'";
        release();

        run("jrun -np 1 -host n1 sh -c './allreduce" + look).succeedsQuietly().printsLines("not loaded");
        run("jrun -np 1 -host n1 sh -c './hold" + look).succeedsQuietly().printsLines("loaded");
    }

    @Test
    @ColdOnly("it would stop the ring's member")
    void rankThatTiredOfWaitingForTheReplyToItsFinalizeHasNotFailed() {
        work.add(CPrograms.withLibpmix("unheard_finalize"));

        run("jrun -np 1 -host n1 ./unheard_finalize").succeedsQuietly();
    }

    @Test
    void withoutLibpmixTheJobFailsAndSaysWhatToInstall() {
        work.add(Mpi.OPEN_MPI_5.program("allreduce"));

        run("JRUN_PMIX_LIB=/no/libpmix.so jrun -np 2 -host n1,n2 ./allreduce")
                .hasStatus(125)
                .reports("/no/libpmix.so", "nstall")
                .printsExactly("");
    }

    @Test
    void ranksYieldOnlyWhereTheyOutnumberTheCpus() {
        work.script("rank", """
                if ((JRUN_LOCAL_RANK == 0)); then
                    echo $JRUN_HOST ${OMPI_MCA_mpi_yield_when_idle-0} ${I_MPI_WAIT_MODE-0} \\
                        ${MPIR_CVAR_CH4_PROGRESS_THROTTLE-0}
                fi
                """);

        run("cpus=$(ssh -n n2 nproc); jrun -np $((cpus + 2)) -host n1:1,n2:$((cpus + 1)) ./rank")
                .succeedsQuietly()
                .printsLines("n1 0 0 0", "n2 1 1 1");
    }

    @Test
    void usersOwnYieldSettingIsKept() {
        runLocally("I_MPI_WAIT_MODE=0 jrun -np $(($(nproc) + 1)) printenv I_MPI_WAIT_MODE | uniq")
                .succeedsQuietly()
                .printsLines("0");
    }

    @Test
    void intelsBenchmarksPrintTheirTables() {
        work.add(Mpi.intelBenchmarks());

        // Few and small messages, because two ranks that spin crawl on a busy machine.
        Result result = run("jrun -np 2 -host n1,n2 IMB-MPI1 PingPong Bcast -iter 10 -msglog 4")
                .succeedsQuietly()
                .mentions("Benchmarking PingPong", "Benchmarking Bcast", "#processes = 2", "entering MPI_Finalize");

        assertThat(result.lines())
                .filteredOn(line -> line.matches(" +16 +10 .*"))
                .hasSize(2);
    }

    @Test
    void fourRanksOnAHostShareOneScanOfItsTopology() {
        work.add(Mpi.OPEN_MPI_5.program("allreduce"));

        assertThat(run("jrun -np 4 -host n1:4 -x OMPI_MCA_hwloc_base_verbose=1 ./allreduce")
                        .hasStatus(0)
                        .stderr())
                .contains("loading topology from XML")
                .doesNotContain("discovering topology");
    }
}
