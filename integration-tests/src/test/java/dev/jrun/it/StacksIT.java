package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.LiveProcess;
import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Result;
import dev.jrun.it.harness.Running;
import dev.jrun.it.harness.Tools;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Where the ranks of a job that hangs are, by the real eu-stack and gdb. */
class StacksIT extends ProductTest {
    @BeforeEach
    void needsTools() {
        Tools.require("eu-stack", "gdb");
    }

    private void hide(String host, String tool) {
        cluster().mount(host, "/usr/bin/" + tool, "--bind", "/dev/null");
    }

    private void end(Running job) {
        assertThat(cluster().rankProcesses()).isNotEmpty().noneMatch(LiveProcess::isStopped);
        signalJrun("TERM");
        job.await().hasStatus(143);
    }

    @Test
    void spinningRanksMergeWhicheverToolReadsThemAndProcHasTheRest() {
        work.add(Mpi.OPEN_MPI_4.program("hang"));
        hide("n2", "eu-stack");
        Running job =
                start("jrun -np 4 -host n1,n2 --timeout 100 ./hang barrier").awaitOutput(4, "ready");

        Result stacks = run("jrun stacks").succeedsQuietly();
        assertThat(stacks.lines().stream().filter(line -> line.startsWith("rank")))
                .satisfiesExactly(
                        line -> assertThat(line).startsWith("ranks 0-2 in MPI_Barrier, on n1, n2;"),
                        line -> assertThat(line).startsWith("rank 3 in sleep, on n2;"));

        hide("n2", "gdb");
        run("jrun stacks")
                .mentions("ranks 0-1 in MPI_Barrier", "rank 3 sleeping in the system call", "install elfutils or gdb");
        end(job);
    }

    @Test
    void stallLooksThroughWrappersAndLetsTheJobGoOn() {
        work.add(Mpi.MPICH_5.program("hang"));
        work.script("wrapper", "timeout 100 \"$@\" | cat\n");

        Running job = start("jrun -np 4 -host n1,n2 --timeout 100 --stall 0.5 --output-dir out ./wrapper ./hang poll")
                .awaitMessage("rank 3 in sleep, on n2")
                .awaitMessage("ranks 0-2 running in ");

        assertThat(job.stderr()).contains("no output for 0.5 s", "await_message");
        end(job);
    }

    @Test
    void timeoutShowsStacksAndWakesNoRankThatWasStopped() {
        work.script("stops", "kill -STOP $$; touch woke\n");

        run("jrun --timeout 1.5 --grace 0 --get-stack-traces -np 2 sleep 100 : -np 1 ./stops : -np 1 true")
                .hasStatus(124)
                .printsExactly("")
                .reports("ranks 0-1 (sleep) in ", "nanosleep", "rank 2 (stops) stopped in kill", "rank 3 exited")
                .reports("reached its --timeout");
        assertThat(work.has("woke")).isFalse();
    }

    @Test
    void spawnedRanksAreCoveredOnTheHostThatTheyAdded() {
        work.add(Mpi.MPICH_5.program("spawn"));
        Running job =
                start("jrun -np 1 -host n1 --timeout 100 ./spawn hold host n2").awaitOutput("holding");

        run("jrun stacks").succeedsQuietly().mentions("rank 0 of spawn 1 in pause, on n2", "be_child");
        assertThat(run("jrun ps").stdout()).containsPattern("1\\.0 +n2 +\\d+ +sleeping");
        end(job);
    }

    @Test
    void toolThatDiesLeavesNoRankStopped() {
        // No real tool can be killed at just the moment between its attach and its wait.
        work.script("bin/eu-stack", "kill -STOP \"${@: -1}\"; kill -KILL $$\n");
        Running job = start("jrun -np 1 --timeout 100 --stall 0.2 -x PATH=$PWD/bin:$PATH sleep 100")
                .awaitMessage("no stack: eu-stack did not finish");

        end(job);
    }

    @Test
    void deniedPtraceIsNamed() {
        runLocally("cp -r '" + Tools.prefix() + "' copy && chmod -R a+rX copy"
                        + " && install -m 711 /bin/sleep unreadable")
                .succeedsQuietly();

        Running job = work.start(
                        cluster().headAsGuest(), "copy/bin/jrun -np 2 --timeout 100 --stall 0.2 ./unreadable 100")
                .awaitMessage("no stack: ptrace is denied");

        assertThat(job.stderr()).contains("ranks 0-1 sleeping");
        signalJrun("TERM");
        job.await().hasStatus(143);
    }
}
