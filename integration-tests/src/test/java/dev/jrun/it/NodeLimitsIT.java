package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.Await;
import dev.jrun.it.harness.CPrograms;
import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Running;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Hosts that are tight, odd or busy. */
class NodeLimitsIT extends ProductTest {
    @Test
    void manyLocalRanksStartUnderALowLimitOnOpenFilesAndKeepThatLimit() {
        runLocally("ulimit -Sn 256; jrun -np 128 sh -c 'echo $JRUN_RANK $(ulimit -Sn); sleep 1'")
                .succeedsQuietly()
                .printsPerRank(128, rank -> rank + " 256");
    }

    @Test
    void manyRemoteRanksStartUnderALowLimitOnOpenFiles() {
        cluster().setLoginScript("ulimit -Sn 256");

        run("ulimit -Sn 256; jrun -np 128 -host n1 sh -c 'echo $JRUN_RANK $(ulimit -Sn); sleep 1'")
                .succeedsQuietly()
                .printsPerRank(128, rank -> rank + " 256");
    }

    /** Debian's libpmix aborts if its listening socket is numbered 1,024 or more. */
    @ParameterizedTest
    @ValueSource(strings = {"head", "n1"})
    void pmixServesHundredsOfRanksOnOneHost(String host) {
        work.add(CPrograms.withLibpmix("pmix_fence"));

        run("jrun -np 300 -host " + host + " ./pmix_fence")
                .succeedsQuietly()
                .printsPerRank(300, rank -> rank + " is through");
    }

    @Test
    void pmixServesAJobThatInheritsManyDescriptors() {
        work.add(CPrograms.withLibpmix("pmix_fence"));

        run("ulimit -Sn 2000; for i in {1..1100}; do exec {fd}</dev/null; done; jrun -np 2 ./pmix_fence")
                .succeedsQuietly()
                .printsPerRank(2, rank -> rank + " is through");
    }

    @ParameterizedTest
    @EnumSource(names = {"MPICH_5", "OPEN_MPI_4", "OPEN_MPI_5"})
    void longTmpdirWorksAndIsLeftEmpty(Mpi library) {
        work.add(library.program("allreduce"));
        String parent = work.directory() + "/";
        String tmpdir = parent + "t".repeat(200 - parent.length());
        cluster().setLoginScript("export TMPDIR=" + tmpdir);

        run("export TMPDIR=" + tmpdir + "; mkdir $TMPDIR; jrun -np 4 -host head,n1 ./allreduce")
                .succeedsQuietly()
                .printsPerRank(
                        4, rank -> rank + " of 4, one of 2 on " + (rank < 2 ? "head" : "n1") + ", program 0, sum 6");

        Await.within(Await.PROMPTLY, () -> assertThat(Path.of(tmpdir)).isEmptyDirectory());
    }

    @Test
    void twentyJobsRunAtOnceAndStayApart() {
        work.add(CPrograms.withSlurmPmi2("pmi2_client"));
        work.add(Mpi.OPEN_MPI_4.program("allreduce"));

        // More than ten logins under way are more than sshd allows by default.
        List<Running> jobs = IntStream.range(0, 20)
                .mapToObj(job -> start("jrun -np 3 -host head:2,n1:1 " + (job % 4 == 0 ? "allreduce" : "pmi2_client")))
                .toList();

        for (Running job : jobs) {
            assertThat(job.await().hasStatus(0).lines()).hasSize(3).allMatch(line -> line.matches("\\d of 3.* sum 3"));
        }
    }

    @Test
    void tooFewDescriptorsAreNamedBeforeAnyRankStarts() {
        runLocally("ulimit -n 128; jrun -np 64 echo started").isRefused(125, "ulimit -Hn");
    }
}
