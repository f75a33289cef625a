package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.Await;
import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Result;
import dev.jrun.it.harness.Running;
import dev.jrun.it.harness.Tools;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;

/** A long run that gets past its faults by itself. */
class RecoveryIT extends ProductTest {
    private static final String WHERE = "echo $JRUN_ATTEMPT $JRUN_RANK $(hostname)\n";

    @Test
    void argumentsComeWithTheFirstCheckpointAndInARequeuedJob() {
        work.script("app", "echo $JRUN_ATTEMPT $*; [ $JRUN_ATTEMPT = 1 ] || touch 'my state.1'; [ $# = 1 ]");
        String jrun = "jrun -np 1 --checkpoint 'my state.*' --restart-args resume ";

        runLocally(jrun + "--restart 5 ./app").hasStatus(0).printsExactly("1\n2\n3 resume\n");
        runLocally(jrun + "./app").succeedsQuietly().printsExactly("1 resume\n");
        runLocally("jrun -np 1 --checkpoint '**/state' ./app").hasStatus(125).reports("** is not supported");
    }

    @Test
    void badCheckpointStopsTheRunEarlyWithItsFirstCause() {
        work.script(
                "app", "[ $# = 0 ] || { echo bad checkpoint >&2; exit 2; }; touch state; echo disk full >&2; exit 9");

        runLocally("jrun -np 1 --restart 9 --checkpoint state --restart-args resume ./app")
                .hasStatus(2)
                .reports(
                        "the first attempt's failure was: rank 0",
                        "attempt 3 of 10 failed; not restarting",
                        "failed alike");
    }

    @Test
    void hostIsReplacedAtOnceForAnEccErrorAndOtherwiseAtItsSecondFailure() {
        work.script("app", "[ $(hostname) != n2 ] || { echo \"$1\" >&2; exit 1; }");
        String jrun = "jrun -np 2 -host n1,n2,n3 --restart 3 ./app ";

        run(jrun + "'CUDA error: uncorrectable ECC error encountered'")
                .hasStatus(0)
                .reports("starting attempt 2, with n3 in place of n2");
        run(jrun + "odd").hasStatus(0).reports("starting attempt 3, with n3 in place of n2");
    }

    @Test
    void peerThatCannotBeReachedCountsAgainstAHostButOneThatIsGoneDoesNot() {
        work.script("app", "[ $(hostname) != n2 ] || { echo \"$1\" >&2; exit 1; }; sleep 3");
        String jrun = "jrun -np 2 -host n1,n2,n3 --restart 2 ./app ";

        run(jrun + "'Transport retry count exceeded'")
                .hasStatus(0)
                .reports("starting attempt 3, with n3 in place of n2");
        run(jrun + "'Connection reset by remote peer'").hasStatus(1).doesNotReport("in place of");
    }

    @Test
    void hostIsNotBlamedForAnErrorThatAScriptOutlived() {
        work.script("app", "[ $JRUN_ATTEMPT = 2 ] || { echo GPU is lost; echo ValueError: bad batch >&2; exit 1; }");

        run("jrun -np 1 -host n1,n2 --restart 1 ./app")
                .hasStatus(0)
                .reports("may not be why")
                .doesNotReport("in place of");
    }

    @Test
    void excludedHostsGetNoRanks() {
        work.script("app", WHERE);
        work.write("hosts", "n1\nn2\nn3\n");

        run("jrun -hostfile hosts --exclude 'n[1-2]' ./app").succeedsQuietly().printsLines("1 0 n3");
        run("jrun -host n1 --exclude n1 ./app").isRefused(125, "--exclude leaves none of n1");
    }

    @Test
    void hostCheckRunsBeforeEveryAttemptAndASpareReplacesAHostThatFailsIt() {
        work.script(
                "check", "echo $JRUN_ATTEMPT $(hostname) >>checked; [ $(hostname) != $1 ] || { echo no GPU; exit 4; }");
        work.script("app", WHERE + "[ $JRUN_ATTEMPT = 2 ] || [ $JRUN_RANK = 0 ]");

        run("jrun -np 2 -host n1,n2,n3 --restart 1 --host-check './check n2' ./app")
                .hasStatus(0)
                .mentions("1 1 n3", "2 0 n1", "2 1 n3")
                .reports(
                        "n2 failed the --host-check: ./check exited with status 4", "no GPU", "with n3 in place of n2");
        assertThat(work.read("checked").lines())
                .containsExactlyInAnyOrder("1 n1", "1 n2", "1 n1", "1 n3", "2 n1", "2 n3");
        run("jrun -host n1,n2 --host-check './check n2' ./app")
                .hasStatus(125)
                .printsExactly("")
                .reports("no spare host can replace n2");
        run("jrun -host n1 --host-check 'true && false' ./app")
                .isRefused(125, "--host-check", "no shell reads this command");
        run("jrun -host n1 --host-check 'true\nfalse' ./app").isRefused(125, "Give one command");
        run("jrun -np 1 -host n1,n2 --host-check ./chekc ./app")
                .hasStatus(125)
                .reports("no host can run")
                .doesNotReport("in place of");
    }

    @Test
    void hangShowsTheStacksAndNamesTheRankThatTheOthersWaitFor() {
        run("jrun -np 2 -host n1,n2 --hang-timeout 5 " + Mpi.MPICH_4.program("hang") + " barrier")
                .hasStatus(124)
                .reports("in MPI_Barrier", "the job hung", "the others wait for rank 1 on n2");
    }

    @Test
    void checkpointsThatChangeAreNoHang() {
        work.script("app", "mkdir state; for i in $(seq 40); do echo >>state/0; sleep 0.1; done; echo done");

        runLocally("jrun -np 1 --hang-timeout 2 --checkpoint state ./app")
                .succeedsQuietly()
                .printsExactly("done\n");
    }

    @Test
    void warningComesBeforeTheTimeoutAndNoRestartFollows() {
        work.script("app", "trap 'echo saved; exit 7' USR2; while :; do sleep 0.1; done 2>/dev/null");

        run("jrun -host n1 --restart 3 --timeout 1h --warn-before 0:59:56:USR2 ./app")
                .hasStatus(7)
                .printsExactly("saved\n")
                .reports("sent SIGUSR2 to the ranks", "time is nearly over");
    }

    @Test
    void agentsOfHealthyHostsStayThroughATreeAndHoldNoMoreAfterManyAttempts() {
        work.script("app", """
echo $PPID >>agent.$JRUN_RANK
until [ $(cat agent.* | wc -l) = $((3 * JRUN_ATTEMPT)) ]; do sleep 0.01; done
[ $JRUN_RANK = 1 ] || exec sleep 100
ls /proc/$PPID/fd | wc -l >>descriptors; exit 1
""");

        run("jrun -host n1,n2,n3 --fanout 1 --restart 29 ./app").hasStatus(1).reports("attempt 30 of 30 failed");

        for (int rank = 0; rank < 3; rank++) {
            assertThat(work.read("agent." + rank).lines().distinct()).hasSize(1);
        }
        List<Integer> counts =
                work.read("descriptors").lines().map(Integer::valueOf).toList();
        assertThat(counts.getLast()).isLessThan(counts.getFirst() + 10);
    }

    @Test
    void lammpsEndsWithTheSameEnergiesThroughAKilledRankAHangAndALostHost() {
        Tools.require("lmp");
        work.write("melt.in", """
variable resume index 0
if ${resume} then "read_restart state.*" else &
  "lattice fcc 0.85" "region box block 0 6 0 6 0 6" "create_box 1 box" "create_atoms 1 box" &
  "mass 1 1.0" "velocity all create 2.0 4711 loop geom" "pair_style lj/cut 2.5" "pair_coeff 1 1 1.0 1.0"
neigh_modify every 1 check no
fix move all nve
thermo_style custom step pe ke
label next
run 20 post no
write_restart part
shell mv part state.$(step)
shell ./pause $(step)
if "$(step) < 80" then "jump SELF next"
run 0 post no
print "energies $(pe:%.15g) $(ke:%.15g)"
""");
        work.script("pause", "[ ! -e disturbed ] || [ $1 = 80 ] || { touch at.$1; exec sleep 600; }");
        work.script("rank", "echo $$ >pid.$JRUN_RANK; exec lmp \"$@\"");
        String jrun =
                "jrun -np 3 -host n1,n2,n3,head --restart 3 --checkpoint 'state.*' --restart-args '-var resume 1' --hang-timeout 10 --lost-after 3 --grace 0 ./rank -log none -in melt.in";
        List<Double> undisturbed = energies(run(jrun + " && rm state.*").hasStatus(0));
        work.write("disturbed", "");

        Running job = start(jrun);
        awaitStep(20);
        work.start(host("n2"), "kill -KILL $(cat pid.1)").await().hasStatus(0);
        awaitStep(60);
        cluster().cut("n3");

        Result result = job.await()
                .hasStatus(0)
                .reports("rank 1 on n2 was killed", "the job hung", "lost n3", "with head in place of n3");
        List<Double> energies = energies(result);
        // LAMMPS promises a restart that differs only by rounding, since atoms are summed in another order.
        assertThat(energies.get(0)).isCloseTo(undisturbed.get(0), Offset.offset(1e-10));
        assertThat(energies.get(1)).isCloseTo(undisturbed.get(1), Offset.offset(1e-10));
    }

    private void awaitStep(int step) {
        Await.within(Await.PATIENCE, () -> assertThat(work.has("at." + step)).isTrue());
    }

    private static List<Double> energies(Result lammps) {
        String line = lammps.lines().stream()
                .filter(each -> each.startsWith("energies "))
                .findFirst()
                .orElseThrow();
        return Stream.of(line.split(" ", -1)).skip(1).map(Double::valueOf).toList();
    }
}
