package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.jrun.it.harness.Await;
import dev.jrun.it.harness.Cluster;
import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Result;
import dev.jrun.it.harness.Running;
import dev.jrun.it.harness.Tools;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One Java program under every launcher. It joins with several rounds of puts and fences. */
class JavaRanksIT extends ProductTest {
    private static final String PERF =
            " " + Tools.prefix().resolve("bin/jrun-perf") + " --transport tcp --sizes 8 --time 0.01 --json";

    @Override
    protected Cluster cluster() {
        return work.use(Cluster.withSlurm());
    }

    private static String mpirun(Mpi mpi) {
        return mpi.launcher() + " --allow-run-as-root --oversubscribe --bind-to none -n 2 ";
    }

    private void perfRunsOn(String launcher, String... hosts) {
        JsonObject report = JsonParser.parseString(
                        run(launcher + PERF).hasStatus(0).stdout())
                .getAsJsonObject();
        assertThat(report.get("latency_us").getAsDouble()).isPositive();
        assertThat(report.getAsJsonArray("hosts"))
                .map(host -> host.getAsString())
                .containsExactly(hosts);
    }

    @ParameterizedTest
    @ValueSource(strings = {"JRUN_PMIX_LIB=/unused", "-u PMI_FD"})
    void startsUnderJrunWithEitherProtocol(String change) {
        perfRunsOn("jrun -np 2 -host n1,n2 env " + change, "n1", "n2");
    }

    @ParameterizedTest
    @CsvSource({"MPICH_4, ''", "MPICH_5, ''", "MPICH_5, -pmi-port"})
    void startsUnderHydra(Mpi mpi, String option) {
        perfRunsOn(mpi.launcher() + " " + option + " -n 2 -hosts n1,n2", "n1", "n2");
    }

    @Test
    void startsUnderOpenMpi4() {
        perfRunsOn(mpirun(Mpi.OPEN_MPI_4) + "-host n1,n2", "n1", "n2");
    }

    @Test
    void startsUnderOpenMpi5WithItsOwnLibpmixAlone() {
        for (String host : new String[] {"n1", "n2"}) {
            cluster().mount(host, "/usr/lib/x86_64-linux-gnu/libpmix.so.2", "--bind", "/dev/null");
        }

        perfRunsOn(mpirun(Mpi.OPEN_MPI_5) + "-host n1,n2 env -u LD_LIBRARY_PATH", "n1", "n2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"pmi2", "pmix"})
    void startsUnderSrun(String plugin) {
        perfRunsOn("srun -Q -w n1,n2 -n 2 --mpi=" + plugin, "n1", "n2");
    }

    /** Hydra leaves the step's PMI_FD open. */
    @Test
    void innerLauncherWinsOverTheStepAroundIt() {
        perfRunsOn(
                "srun -Q -w n1 -n 1 --mpi=pmi2 " + Mpi.MPICH_5.launcher() + " -launcher fork -pmi-port -n 2",
                "n1",
                "n1");
    }

    @Test
    void stepWithoutPmiIsAnErrorDespiteAnOuterLauncher() {
        Result result =
                run("jrun -np 1 srun -Q -w n1,n2 -n 2 --mpi=none" + PERF).printsExactly("");

        assertThat(result.status()).isPositive();
        assertThat(result.stderr()).contains("one of 2 ranks", "--mpi=pmi2").doesNotContain("Exception");
    }

    /** The one launcher whose fence leaves the values on their owners' hosts. */
    @Test
    void valuesOutlastTheirOwnerUnderOpenMpi5() {
        Running job =
                start(mpirun(Mpi.OPEN_MPI_5) + "-host n1,n2 " + lateReader()).awaitOutput("fenced");
        Await.within(Await.PATIENCE, () -> assertThat(host("n2").jvms()).isEmpty());
        release();

        job.await().hasStatus(0).mentions("card of 1\n0 bytes\nrank 1 put no 'other'");
    }

    @Test
    void pmixServerThatIsKilledEndsAFenceAndTheJvm() {
        work.script("rank", "exec " + lateReader() + " fence >>out\n");

        run("""
                touch out
                TMPDIR=$PWD %s./rank &
                until grep -q fenced out; do sleep 0.05; done
                kill -KILL $!; wait; touch go
                until grep -q PMIx_ out; do sleep 0.05; done
                """.formatted(mpirun(Mpi.OPEN_MPI_4))).hasStatus(0);

        assertThat(work.read("out")).contains("the launcher or another rank has gone");
    }

    private String lateReader() {
        Path jars = Tools.prefix().resolve("share/jrun/java");
        String classPath = jars.resolve("jrun-pmi.jar") + ":" + jars.resolve("jrun-posix.jar") + ":" + work.directory();
        String[] arguments = {"-cp", classPath, "-d", work.directory().toString(), "src/test/ranks/LateReader.java"};
        assertThat(ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, arguments))
                .isZero();
        return System.getProperty("java.home") + "/bin/java -XX:-UsePerfData --enable-native-access=ALL-UNNAMED -cp "
                + classPath + " LateReader";
    }
}
