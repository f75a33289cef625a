package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.Await;
import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Result;
import dev.jrun.it.harness.Running;
import dev.jrun.it.harness.Tools;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Five cases that sent users to a mailing list, from what they saw to what jrun tells them. The MPI jobs, the clock and
 * the firewall are real. Adapters are files, and the messages of verbs and DAPL are printed on cue.
 */
class FiveCasesIT extends ProductTest {
    private static final String JOB = "jrun --timeout 100 --fabric tcp -np 2 -host n1,n2 ";

    @BeforeEach
    void build() {
        Tools.require("eu-stack");
        work.add(Mpi.MPICH_5.program("simulation"));
    }

    @Test
    void charmsVerbsLayerOnMlx5() {
        stage().plugIn("n1", 0);
        stage().plugIn("n2", 0);
        work.write("namd.c", """
                #include <stdio.h>
                int main(void) {
                    puts("[0] wc[0] status 9 wc[i].opcode 0\\nReason: Work completion error in sendCq");
                    return 1;
                }
                """);

        run("gcc namd.c -o namd && jrun -np 2 -host n1,n2 ./namd")
                .hasStatus(1)
                .reports("IBV_WC_REM_INV_REQ_ERR", "mlx5_0", "confirmed cause", "UCX");
        run("jrun doctor -x JRUN_TRANSPORT=tcp -host n1,n2 ./namd")
                .hasStatus(1)
                .mentions("./namd is a Charm++ verbs build, and the adapter is an mlx5", "Use a UCX or MPI build");
    }

    @Test
    void retriesRunOutInTheMiddleOfARunWhichThenResumes() {
        stage().plugIn("n1", 0);
        stage().plugIn("n2", 4711);

        Result result = run(JOB + "--restart 1 --restart-args=--resume ./simulation"
                + " 'Transport retry count exceeded on mlx5_0:1/IB (synd 0x15 vend 0x81)'");

        result.hasStatus(0)
                .reports("n2: mlx5_0:1 is ACTIVE, with symbol_error 4711", "UCX_TLS=self,sm,ud", "RX_QUEUE_LEN")
                .reports("attempt 1 of 2 failed");
        assertThat(result.lines())
                .filteredOn(line -> line.startsWith("Info:"))
                .map(line -> line.substring(line.lastIndexOf(' ') + 1))
                .containsExactly("1", "2", "3", "4", "5", "6", "7", "8");
    }

    @Test
    void firstBroadcastHangsOnTwoHostsAfterAnUpgrade() {
        work.write("mxm.c", """
                #include <stdlib.h>
                #include <string.h>
                int PMPI_Bcast(void *, int, int, int, int);
                /* The upgrade loses what goes to another host, unless a variable sends it the old way. */
                int MPI_Bcast(void *data, int count, int type, int root, int comm) {
                    int alone = strcmp(getenv("JRUN_LOCAL_SIZE"), getenv("JRUN_SIZE")) == 0;
                    int lost = UPGRADED && !alone && !getenv("MXM_OOB_FIRST_SL") && atoi(getenv("JRUN_RANK")) == root;
                    return lost ? 0 : PMPI_Bcast(data, count, type, root, comm);
                }
                """);
        String job = JOB + "-x LD_PRELOAD=$PWD/libmxm.so ";
        String build = "gcc -shared -fPIC mxm.c -o libmxm.so -DUPGRADED=";
        run(build + "0 && " + job + "--record before.json ./simulation").hasStatus(0);
        run(build + "1 && " + job.replace("n1,n2", "n1:2") + "./simulation").hasStatus(0);

        Running hung = start(job + "--record after.json ./simulation");
        Await.within(Await.PATIENCE, () -> run("jrun stacks").mentions("rank 1 in MPI_Bcast, on n2"));
        signalJrun("TERM");
        hung.await().hasStatus(143);

        assertThat(run("jrun diff before.json after.json").hasStatus(1).lines())
                .containsSequence("Libraries", "  libmxm.so");
        run(job + "-x MXM_OOB_FIRST_SL=0 --record cured.json ./simulation").hasStatus(0);
        run("jrun diff after.json cured.json").hasStatus(1).mentions("MXM_OOB_FIRST_SL");
    }

    @Test
    void stepTimesAreNegativeOnOneHost() {
        work.write("timer.c", """
                #define _GNU_SOURCE
                #include <sys/syscall.h>
                #include <time.h>
                #include <unistd.h>
                /* Every third reading of the time of day is 2 s behind, as from CPUs whose counters disagree. */
                int clock_gettime(clockid_t clock, struct timespec *time) {
                    static __thread int readings;
                    int result = syscall(SYS_clock_gettime, clock, time);
                    if (clock == CLOCK_REALTIME && readings++ % 3 == 0) time->tv_sec -= 2;
                    return result;
                }
                """);
        run("gcc -shared -fPIC timer.c -o timer.so").hasStatus(0);
        String timer = "LD_PRELOAD=" + work.directory().resolve("timer.so");
        stage().setForAgent("n2", timer);

        run(JOB + "-x " + timer + " ./simulation 'FATAL ERROR: load balancing failed'")
                .hasStatus(1)
                .mentions("CPUs -")
                .reports("NAMD measured a step as taking less than no time", "found on n2");
        run("jrun doctor -host n1,n2").hasStatus(1).mentions("n2: the clock runs backwards");
    }

    @Test
    void startUpIsStuckSinceNoTrafficFlows() {
        stage().filter("n2", "ip saddr 10.77.0.1 drop");

        run("jrun doctor -host n1,n2,n3").hasStatus(1).mentions("no traffic passes between n1 and n2");
    }

    @Test
    void daplIsNotAvailableSixteenTimesOver() {
        String message = "dapl fabric is not available and fallback fabric is not enabled";
        work.write("dat.conf", "OpenIB-cma u1.1 nonthreadsafe default libdaplcma.so.1 dapl.1.2 \"ib0 0\" \"\"\n");
        work.script("rank", """
                echo '%s'
                touch printed.$JRUN_RANK
                until set -- printed.*; (($# == 16)); do sleep 0.05; done
                exit 254
                """.formatted(message));

        Result result = run("DAT_OVERRIDE=$PWD/dat.conf jrun -np 16 -host n1:8,n2:8 ./rank")
                .hasStatus(254)
                .printsPerRank(16, _ -> message)
                .reports("16 ranks on n1, n2 printed", "found on n1, n2:", "u1.1", "confirmed cause");

        assertThat(result.report())
                .filteredOn(line -> line.contains("meaning:"))
                .hasSize(1);
        run("DAT_OVERRIDE=$PWD/dat.conf jrun doctor -host n1,n2").hasStatus(1).mentions("lists only u1.1 providers");
    }
}
