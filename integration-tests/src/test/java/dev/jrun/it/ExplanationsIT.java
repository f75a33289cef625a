package dev.jrun.it;

import dev.jrun.it.harness.CPrograms;
import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Tools;
import org.junit.jupiter.api.Test;

/** The paragraph about a known error. Scripts print those that need InfiniBand, DAPL or a broken clock. */
class ExplanationsIT extends ProductTest {
    private static final String RETRY = "Transport retry count exceeded on mlx5_0:1/IB (synd 0x15 vend 0x81)";
    private static final String DAPL = "dapl fabric is not available and fallback fabric is not enabled";

    @Test
    void libraryThatOneHostLacksIsConfirmedThere() {
        work.write("lib/foo.c", "int foo(void) { return 0; }");
        work.write("app.c", "int foo(void); int main(void) { return foo(); }");
        run("gcc -shared -fPIC lib/foo.c -o lib/libfoo.so && gcc app.c -Llib -lfoo -o app")
                .hasStatus(0);
        cluster().mount("n2", work.directory().resolve("lib").toString(), "-t", "tmpfs", "tmpfs");

        run("LD_LIBRARY_PATH=$PWD/lib jrun -np 2 -host n1,n2 ./app")
                .hasStatus(127)
                .reports("found on n2: app needs libfoo.so", "LD_LIBRARY_PATH=" + work.directory(), "confirmed cause");
    }

    @Test
    void ucxErrorOnStdoutIsFoundBehindMpisErrorStack() {
        work.add(Mpi.MPICH_5.program("allreduce"));

        run("jrun -np 2 -host n1,n2 -x UCX_TLS=self,sm ./allreduce")
                .mentions("no active messages transport")
                .reports("only transports within a host", "UCX_TLS=self,sm", "confirmed cause");
    }

    @Test
    void providerWithoutItsHardwareIsConfirmed() {
        work.add(Mpi.INTEL_MPI.program("allreduce"));

        run("jrun -np 1 -x FI_PROVIDER=verbs ./allreduce")
                .reports("verbs needs an active RDMA port", "FI_PROVIDER=verbs", "confirmed cause");
    }

    @Test
    void busErrorIsPutDownToSharedMemoryOnlyWhenThatIsFull() {
        work.add(Mpi.MPICH_4.program("allreduce"));
        cluster().mount("n1", "/dev/shm", "-t", "tmpfs", "-o", "size=64k", "tmpfs");
        cluster().mount("head", "/dev/shm", "-t", "tmpfs", "-o", "size=64g", "tmpfs");

        run("jrun -np 2 -host n1:2 ./allreduce")
                .hasStatus(135)
                .reports("about SIGBUS", "found on n1: /dev/shm has", "of 64 KiB", "confirmed cause");
        run("jrun -np 1 sh -c 'kill -BUS $$'").reports("of 64 GiB", "probably not the cause");
    }

    @Test
    void illegalInstructionIsExplainedAlsoBehindAWrapperButNotByStatusAlone() {
        work.add(CPrograms.plain("trap"));
        work.script("wrapper", "./trap; exit");

        runLocally("ulimit -c 0; jrun -np 1 ./trap").hasStatus(132).reports("about SIGILL", "the CPU");
        runLocally("ulimit -c 0; jrun -np 1 ./wrapper").hasStatus(132).reports("printed:", "newer CPU");
        runLocally("jrun -np 1 sh -c 'exit 132'").hasStatus(132).doesNotReport("meaning");
    }

    @Test
    void limitOnOpenFilesIsNamed() {
        runLocally("ulimit -n 200; jrun -np 1 bash -c 'while exec {fd}</dev/null; do :; done; exit 3'")
                .hasStatus(3)
                .reports("ulimit -n is 200", "likely cause");
    }

    @Test
    void causeBehindALongBacktraceWinsOverThePeersReset() {
        stage().plugIn("n2", 0);
        work.script("rank", """
                if ((JRUN_RANK == 0)); then
                    until [ -e printed ]; do sleep 0.05; done
                    echo 'Connection reset by remote peer' >&2
                    exit 3
                fi
                echo '[1] wc[0] status 9 wc[i].opcode 0'
                echo 'Reason: Work completion error in sendCq'
                seq -f '  [1:%g] _Z24LrtsAdvanceCommunicationi+0x12c4  [0x15d4b14]' 400
                touch printed
                exec sleep 600
                """);

        run("jrun -np 2 -host n1,n2 ./rank")
                .hasStatus(3)
                .reports("rank 1 on n2 printed", "IBV_WC_REM_INV_REQ_ERR", "mlx5_0", "confirmed cause", "UCX");
    }

    @Test
    void timeoutIsExplainedWithEachHostsCounters() {
        stage().plugIn("n1", 0);
        stage().plugIn("n2", 4711);
        work.script("rank", "echo '" + RETRY + "'; trap 'echo Too many open files' TERM; sleep 600 & wait");

        run("jrun --timeout 5 -np 2 -host n1,n2 ./rank")
                .hasStatus(124)
                .reports("n2: mlx5_0:1 is ACTIVE, with symbol_error 4711", "all error counters at 0", "likely cause")
                .doesNotReport("open files");
    }

    @Test
    void interruptedRunHasItsNegativeStepTimesExplainedAndAHealthyOneNothing() {
        work.script("rank", "echo 'Info: Benchmark time: 16 CPUs -0.03 s/step'; exec sleep $1");
        var job = start("jrun -np 1 ./rank 600").awaitOutput("s/step");

        signalJrun("INT");

        job.await().hasStatus(130).reports("may not be why", "NAMD", "found on head:", "clock");
        runLocally("JRUN_EXPLANATIONS=missing jrun -np 1 ./rank 0").succeedsQuietly();
    }

    @Test
    void harmlessWarningIsNotBlamedForAnAbort() {
        work.add(Mpi.MPICH_5.program("mishap"));

        run("jrun -np 2 -x UCX_TLS=rc,sm,self,tcp ./mishap 1 abort 7")
                .hasStatus(7)
                .mentions("is not available")
                .doesNotReport("meaning");
    }

    @Test
    void sitesAndUsersFilesAddUpAndNeedBeOnlyOnTheLaunchersHost() {
        work.write(
                "site/etc/jrun/explanations.conf",
                "[licence]\r\nmatch: no seat for *\r\nmeans: Ours.\r\ntry: Wait.\r\n");
        work.write("mine", "[licence]\nshow: SEATS\ntry: Ask \033[1mJo.\n");
        String site = work.directory().resolve("site").toString();
        cluster()
                .mount(
                        "head",
                        Tools.prefix().toString(),
                        "-t",
                        "overlay",
                        "-o",
                        "lowerdir=" + site + ":" + Tools.prefix(),
                        "overlay");

        run("SEATS=2 JRUN_EXPLANATIONS=mine jrun -host n1 sh -c 'echo No seat for you; exit 3'")
                .hasStatus(3)
                .reports("meaning: Ours.", "found on n1: SEATS=2", "try: Ask \\x1b[1mJo.");
    }

    @Test
    void badFilesCostNeitherTheReportNorTheStatus() {
        work.write("bad", "[a]\nmacth: text\n");

        runLocally("mkfifo pipe; JRUN_EXPLANATIONS=bad:missing:pipe:/dev/zero:. jrun -np 1 sh -c 'echo " + DAPL
                        + "; exit 3'")
                .hasStatus(3)
                .reports("exited with status 3", "meaning: Intel MPI", "/bad, line 2: ", "/missing: No such file")
                .reports("/dev/zero: it is larger than 256 KiB", "Is a directory");
    }
}
