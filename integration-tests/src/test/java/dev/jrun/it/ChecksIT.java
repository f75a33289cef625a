package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Running;
import dev.jrun.it.harness.Tools;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The checks of hosts, fabric and program, through {@code --preflight} and {@code jrun doctor}. */
class ChecksIT extends ProductTest {
    private static final String PREFLIGHT = "jrun --preflight ";

    @BeforeEach
    void useTheCluster() {
        Tools.require("gcc");
        cluster();
    }

    /** One host sees a file or directory of the test's in place of another. */
    private void replace(String host, String target, String source) {
        cluster()
                .mount(
                        host,
                        work.directory().resolve(target).toString(),
                        "--bind",
                        work.directory().resolve(source).toString());
    }

    private void plugIn(String host, String state, String rate, String firmware, int symbolErrors) {
        stage().plugIn(
                        host,
                        Map.of(
                                "fw_ver",
                                firmware,
                                "ports/1/state",
                                state,
                                "ports/1/rate",
                                rate,
                                "ports/1/counters/symbol_error",
                                "" + symbolErrors));
    }

    @Test
    void healthyHostsAddNothingEvenUnderAnAliasOfSsh() {
        work.add(Mpi.MPICH_5.program("allreduce"));
        work.script("script", "echo ran");
        cluster().setSshConfig("Host far\nHostName n2\n");

        run(PREFLIGHT + "-host head,n1,far ./allreduce").succeedsQuietly();
        run(PREFLIGHT + "-np 1 ./script : -np 1 -host n1 /sbin/ldconfig --version")
                .succeedsQuietly()
                .mentions("ran", "ldconfig");
    }

    @Test
    void warningsAreSaidOnceAndTheJobGoesOn() {
        Path lib = Mpi.MPICH_5.launcher().getParent().resolveSibling("lib");
        work.add(Mpi.OPEN_MPI_4.program("allreduce"));

        run("mkdir lib; ln -s " + lib + "/libmpi.so.12 lib; ulimit -Sl 64; " + PREFLIGHT
                        + "-x LD_LIBRARY_PATH=lib -host head,n1 ./allreduce")
                .hasStatus(0)
                .reports(
                        "warning on head, n1: the limit on locked memory is low",
                        "a rank gets 64 KiB",
                        "warning on head, n1: more than one MPI library",
                        "Open MPI is loaded",
                        "MPICH is on LD_LIBRARY_PATH");
    }

    @Test
    void faultsOfHostsAreNamedAndNoRankStarts() {
        work.write("hosts", "127.0.0.1 localhost\n");
        replace("n1", "/etc/hosts", "hosts");
        cluster().mount("n2", "/dev/shm", "-t", "tmpfs", "-o", "size=1m", "tmpfs");
        cluster().setLoginScript("[ $HOSTNAME = n2 ] && ulimit -Sn 100\n");

        run("UCX_TLS=self,sm,ud " + PREFLIGHT + "-host head,n1,n2 touch started")
                .hasStatus(125)
                .reports(
                        "fault on n1: its own name does not resolve",
                        "fault on n1: cannot resolve other hosts' names",
                        "fault on n2: /dev/shm has little room",
                        "fault on n2: the limit on open files is low",
                        "a rank gets 100 ",
                        "fault on head, n1, n2: UCX_TLS=self,sm,ud cannot be met",
                        "found 5 faults, so no rank was started");
        assertThat(work.has("started")).isFalse();
    }

    @Test
    void programAndLibrariesAreComparedAsEachHostResolvesThemAndNeverRun() {
        work.write(
                "lib.c",
                "#include <fcntl.h>\n__attribute__((constructor)) int f() { return creat(\"started\", V); }\n");
        work.write("app.c", "int f(); int main() { return f(); }\n");
        runLocally("mkdir -p real/lib empty other && gcc -shared -fPIC -DV=0600 lib.c -o real/lib/libf.so"
                        + " && gcc -shared -fPIC -DV=0644 lib.c -o other/libf.so"
                        + " && gcc app.c -Lreal/lib -lf -Wl,-rpath,'$ORIGIN/lib' -o real/app"
                        + " && ln -s real/app app && cp real/app changed && echo >> changed")
                .hasStatus(0);
        replace("n1", "real/lib", "other");
        replace("n2", "real/lib", "empty");
        replace("n3", "real/app", "changed");

        run(PREFLIGHT + "-host head,n1,n2,n3 ./app")
                .hasStatus(125)
                .reports(
                        "fault on n1: libf.so differs",
                        "fault on n2: libf.so is missing",
                        "fault on n3: ./app differs",
                        "found 3 faults");
        replace("n1", "real", "empty");
        run("jrun doctor -host head,n1 ./app")
                .hasStatus(1)
                .mentions("fault: n1: ./app cannot start", "cannot find ./app", "Program on head: 3 shared libraries");
        assertThat(work.has("started")).isFalse();
    }

    @Test
    void portsAndDatConfAreReadOnEachHost() {
        plugIn("head", "4: ACTIVE", "100 Gb/sec (4X EDR)", "16.35.2000", 0);
        plugIn("n1", "4: ACTIVE", "25 Gb/sec (1X EDR)", "16.27.1016", 4711);
        plugIn("n2", "1: DOWN", "10 Gb/sec (4X SDR)", "16.35.2000", 0);
        work.write(
                "dat.conf",
                "\u00ef\u00bb\u00bf# ours\r\nib0\tu1.1 nonthreadsafe default libc.so.6 ri.1.1 \"eth0 0\" \"\"\r\n");

        run("DAT_OVERRIDE=dat.conf jrun doctor -host head,n1,n2")
                .hasStatus(1)
                .mentions(
                        "no active InfiniBand port (mlx5_0:1 is DOWN)",
                        "runs at 25 Gb/sec",
                        "mlx5_0 has 16.27.1016",
                        "symbol_error 4711",
                        "dat.conf lists only u1.1 providers");
        run("sed -i s/u1.1/u2.0/ dat.conf; DAT_OVERRIDE=dat.conf " + PREFLIGHT + "-host n3 true")
                .succeedsQuietly();
    }

    @Test
    void clocksThatAreOffRunFastOrRunBackAreNamed() {
        stage().fakeClock("n1", "+1h");
        stage().fakeClock("n2", "+0 x3");
        stage().fakeClock("n3", "+0 x-1");

        run("jrun doctor -host head,n1,n2")
                .hasStatus(1)
                .mentions("n1: the clock is offset", " s ahead", "n2: the clock runs at the wrong rate");
        run(PREFLIGHT + "-host head,n3 true").hasStatus(125).reports("fault on n3: the clock runs backwards");
    }

    @Test
    void hostThatOftenStandsStillIsSlowWhichIsOnlyAWarning() {
        cluster().setLoginScript("[ $HOSTNAME = n2 ] && echo $$ > '" + work.directory() + "/login'\n");
        Running brake = work.start(
                host("n2"),
                "until [ -e go ]; do sleep 0.02; [ -s login ] && read -r pid < login && kill -STOP -$pid 2>/dev/null"
                        + " && sleep 0.08 && kill -CONT -$pid; done; true");
        try {
            run("jrun doctor -host head,n1,n2").hasStatus(0).mentions("n2: slower than the other hosts", "stood still");
        } finally {
            release();
            brake.await();
        }
    }
}
