package dev.jrun.it;

import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Tools;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Jobs on hosts that share no files: n1 and n2 see an empty directory in place of the test's. */
class PreloadIT extends ProductTest {
    @BeforeEach
    void hideTheDirectory() {
        List.of("n1", "n2")
                .forEach(host -> cluster().mount(host, work.directory().toString(), "-t", "tmpfs", "tmpfs"));
    }

    @Test
    void mpiProgramRunsOnHostsThatHaveNeitherItNorJrunNorItsDirectory() {
        cluster().mount("n2", Tools.prefix().toString(), "-t", "tmpfs", "tmpfs");

        run("export JRUN_CACHE_DIR=$PWD; mkdir run && cd run && cp '" + Mpi.OPEN_MPI_4.program("allreduce")
                        + "' app && jrun --fanout 1 --preload-binary -np 2 -host n1,n2 ./app")
                .hasStatus(0)
                .reports("n2 lacks this jrun", "n1 has no directory")
                .printsLines("0 of 2, one of 1 on n1, program 0, sum 1", "1 of 2, one of 1 on n2, program 0, sum 1");
    }

    @Test
    void filesArriveWholeInTheRanksDirectory() {
        work.script("check", "sha256sum --quiet -c sums && hostname");

        run("""
                head -c 20M /dev/urandom >'big input' && : >empty && echo x >a,b && sha256sum 'big input' empty a,b >sums
                jrun --fanout 1 --preload 'big input' --preload empty --preload a,b --preload-files sums,check \\
                    -np 3 -host head,n1,n2 ./check
                """).succeedsQuietly().printsLines("head", "n1", "n2");
    }

    @Test
    void hostThatCannotHoldOrRunTheFilesIsNamed() {
        cluster().mount("n1", "/run/tmp", "-t", "tmpfs", "-o", "noexec", "tmpfs");
        cluster().mount("n2", work.directory().toString(), "-t", "tmpfs", "-o", "size=1m", "tmpfs");
        work.script("app", "true");

        run("jrun --preload-binary -host n1 ./app").isRefused(126, "n1", "noexec", "TMPDIR");
        run("head -c 2M /dev/zero >big && jrun --preload big -host n2 true").isRefused(125, "big on n2", "No space");
        run("ssh n2 ls -A $PWD").printsExactly("");
    }
}
