package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.Await;
import dev.jrun.it.harness.CPrograms;
import dev.jrun.it.harness.Cluster;
import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Result;
import dev.jrun.it.harness.Running;
import dev.jrun.it.harness.Tools;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Under the real Slurm, on unlike nodes, with every ssh login refused. */
class SlurmIT extends ProductTest {
    private static final String WHERE = "sh -c 'echo $JRUN_RANK $(hostname)'";

    @Override
    protected Cluster cluster() {
        return work.use(Cluster.withSlurm());
    }

    @BeforeEach
    void turnSshOff() {
        cluster().refuseAllLogins();
    }

    /** Or one failure would keep the nodes from the next test. */
    @AfterEach
    void cancelWhatIsLeft() {
        run("scancel -u root; while [ \"$(squeue -h)\" ]; do sleep 0.1; done").hasStatus(0);
    }

    private Result allocate(String options, String script) {
        work.script("job", script);
        return run("salloc -Q " + options + " ./job");
    }

    /** Its output goes to "out", jrun's to "err", and the status of the script's jrun to "status". */
    private void submit(String options, String command) {
        work.script("job", "trap : TERM USR1\n" + command + " 2>err\necho $? >status\n");
        run("touch out; sbatch -Q -o out -e slurm.err " + options + " job").succeedsQuietly();
    }

    private void awaitOutput(String... lines) {
        Await.within(Await.PATIENCE, () -> assertThat(work.read("out").lines()).contains(lines));
    }

    private Result submitted() {
        run("while [ \"$(squeue -h)\" ]; do sleep 0.1; done").hasStatus(0);
        return new Result("job", Integer.parseInt(work.read("status").strip()), work.read("out"), work.read("err"));
    }

    @Test
    void ranksKeepOffABridgeThatBothNodesHaveAndGetNoOtherStepsSlingshot() {
        stage().addDockerBridge("n1", "n2");
        work.script("app", "echo ${SLINGSHOT_VNIS-none}; exec $1");

        submit(
                "-N2 --ntasks-per-node=1",
                "SLINGSHOT_VNIS=7 jrun --timeout 60 ./app " + Mpi.OPEN_MPI_5.program("traffic"));

        submitted().succeedsQuietly().printsLines("none", "none", "lo 0, eth0 8");
    }

    @Test
    void restartReplacesALostHostByTheAllocationsSpareAndStopsAtACancellation() {
        work.script("app", """
                echo attempt $JRUN_ATTEMPT rank $JRUN_RANK on $(hostname)
                exec sleep 100
                """);
        submit("-N3 --ntasks-per-node=1", "jrun -np 2 --restart 5 --record run.json ./app");
        awaitOutput("attempt 1 rank 0 on n1", "attempt 1 rank 1 on n2");

        host("n2").jvm().signal("KILL");
        awaitOutput("attempt 2 rank 0 on n1", "attempt 2 rank 1 on n3");
        run("scancel -u root").hasStatus(0);

        submitted()
                .hasStatus(143)
                .reports("with n3 in place of n2", "cancelled", "not restarting")
                .doesNotReport("attempt 3");
        assertThat(work.read("run.json")).contains("\"launcher\": \"slurm\"", "\"number\": 2", "\"status\": 143");
    }

    @Test
    void hostsAreAskedForTheirGpusInTheJobsOwnStep() {
        allocate(
                        "-N3 --gres=gpu:2",
                        "jrun --map-by ppr:2:gpu -np 6 sh -c 'echo $(hostname) $CUDA_VISIBLE_DEVICES $SLURM_STEP_ID'")
                .succeedsQuietly()
                .printsLines("n1 0 0", "n1 0 0", "n1 1 0", "n1 1 0", "n2 0 0", "n2 0 0");
    }

    @Test
    void charmrunsCommandLineNeedsNoNodelist() {
        work.add(CPrograms.plain("charm_client"));

        allocate("-w n1,n2", "jrun +p4 ++ppn 2 ./charm_client")
                .succeedsQuietly()
                .printsLines(
                        "0 of 2, one of 1 on n1, 2 workers, after 1", "1 of 2, one of 1 on n2, 2 workers, after 0");
    }

    @Test
    void withNoFlagsTheAllocationGivesHostsAndCountsAndOneStepStartsAllAgents() {
        allocate("-N3 -n5", "jrun -v --fanout 1 " + WHERE + "; srun -n1 -N1 sh -c 'echo next step $SLURM_STEP_ID'")
                .hasStatus(0)
                .reports(
                        "5 slots on n1, n2, n3, from SLURM_JOB_NODELIST",
                        "launcher: slurm (/usr/bin/srun), since SLURM_JOB_ID is set")
                .printsLines("0 n1", "1 n1", "2 n2", "3 n3", "4 n3", "next step 1");
    }

    /** With a placement other than Slurm's, which shows a library that believes Slurm's variables. */
    @Test
    void everyLibraryRunsAsOneWorldUnderSbatch() {
        var script = new ArrayList<String>();
        var expected = new ArrayList<String>();
        for (Mpi library : Mpi.values()) {
            script.add("jrun -rr -prepend-pattern '" + library + " ' " + library.program("allreduce"));
            for (int rank = 0; rank < 4; rank++) {
                expected.add(
                        library + " " + rank + " of 4, one of 2 on n" + (rank % 2 == 0 ? 1 : 3) + ", program 0, sum 6");
            }
        }

        submit("-w n1,n3 --ntasks-per-node=2", "{ " + String.join(" && ", script) + "; }");

        submitted().succeedsQuietly().printsLines(expected.toArray(String[]::new));
    }

    @Test
    void ranksAreDescribedAsSrunWouldAndStillStartStepsAndJobsOfTheirOwn() {
        work.script("task", """
                echo $1 $SLURM_PROCID $SLURM_LOCALID of $SLURM_NTASKS=$SLURM_NPROCS=$SLURM_STEP_NUM_TASKS, \\
                    node $SLURM_NODEID of $SLURM_STEP_NUM_NODES $SLURM_STEP_NODELIST $SLURM_STEP_TASKS_PER_NODE, $SLURM_GTIDS
                """);
        work.script(
                "nest", "[ $SLURM_PROCID = 0 ] || { srun --overlap -N1 -n1 -w n1 ./task step && jrun ./task job; }");
        List<String> tasks = List.of(
                "0 0 of 3=3=3, node 0 of 2 n[1-2] 2,1, 0,1",
                "1 1 of 3=3=3, node 0 of 2 n[1-2] 2,1, 0,1",
                "2 0 of 3=3=3, node 1 of 2 n[1-2] 2,1, 2");

        Result result = allocate("-w n1,n2 -n3", """
                set -e
                srun --mpi=none ./task srun
                jrun ./task cold
                jrun -np 2 -host n2,n1 ./task turned
                jrun -np 2 ./nest
                jrun ring start >/dev/null
                jrun --launcher ring ./task warm
                jrun ring stop >/dev/null
                """);

        assertThat(result.hasStatus(0).lines())
                .containsAll(Stream.of("srun ", "cold ", "job ", "warm ")
                        .flatMap(way -> tasks.stream().map(way::concat))
                        .toList())
                .contains(
                        "turned 0 0 of 2=2=2, node 0 of 2 n2,n1 1(x2), 0",
                        "turned 1 0 of 2=2=2, node 1 of 2 n2,n1 1(x2), 1",
                        "step 0 0 of 1=1=1, node 0 of 1 n1 1, 0");
    }

    @Test
    void ranksHaveTheirNodesWholeShareEvenWhenJrunIsConfinedToOneCpu() {
        work.script("share", "echo $(hostname) $(nproc) cpus, $SLURM_CPUS_ON_NODE in step, $SLURM_MEM_PER_NODE MB");

        Result result = allocate(
                "-w n1,n2 -n3 --mem=400",
                "export SLURM_EXACT=1; srun -N1 -n1 -w n1 --cpu-bind=map_cpu:0 sh -c 'echo jrun has $(nproc); exec jrun ./share'");

        // On a larger machine, Slurm stretches each of a node's stated CPUs over several real ones.
        assertThat(result.hasStatus(0).lines()).hasSize(4).contains("jrun has 1");
        assertThat(result.lines())
                .filteredOn(line -> line.matches("n1 ([2-9]|\\d\\d+) cpus, 2 in step, 400 MB"))
                .hasSize(2);
        assertThat(result.lines()).anyMatch(line -> line.matches("n2 \\d+ cpus, 1 in step, 400 MB"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -n3 --gres=gpu:1       | 0   | 0
            -n3 --gpus-per-task=1  | 0,1 | 0
            -n3 --gpus=3           | 0,1 | 0
            -n3 --gpus=4           | 0,1 | 0,1
            """)
    void eachNodeKeepsItsOwnGpusAndTemporaryDirectory(String options, String onFirst, String onSecond) {
        allocate(
                        "-w n1,n2 " + options,
                        "CUDA_VISIBLE_DEVICES=7 TMPDIR=$PWD jrun -N 1 sh -c 'echo $(hostname) $CUDA_VISIBLE_DEVICES $TMPDIR'")
                .succeedsQuietly()
                .printsLines("n1 " + onFirst + " /tmp", "n2 " + onSecond + " /tmp");
    }

    @ParameterizedTest
    @CsvSource({"--exclusive, '0,1'", "--exclusive --gres=gpu:1, '0,1'", "--gres=gpu:1, 0"})
    void ranksHaveAllTheGpusThatTheBatchScriptHas(String options, String gpus) {
        submit("-w n1,n2 " + options, "echo $CUDA_VISIBLE_DEVICES; jrun -N 1 sh -c 'echo $CUDA_VISIBLE_DEVICES'");

        submitted().succeedsQuietly().printsLines(gpus, gpus, gpus);
    }

    @Test
    void hostOptionChoosesPartOfTheAllocationAndNothingOutsideIt() {
        allocate("-w n1,n3 -n4 --ntasks-per-node=2", "jrun -host n3 " + WHERE + "; jrun -host n1,n2 true")
                .hasStatus(125)
                .printsLines("0 n3", "1 n3")
                .reports("n2 is outside this Slurm job, which has n1, n3");
    }

    @Test
    void severalJrunsRunAtOnce() {
        work.script("meet", "touch $1.$JRUN_RANK; until [ $(ls ?.? | wc -l) = 9 ]; do sleep 0.05; done; echo met");

        assertThat(allocate("-w n1,n2 -n3", "for job in a b c; do jrun ./meet $job & done; wait")
                        .succeedsQuietly()
                        .lines())
                .hasSize(9);
    }

    @Test
    void heterogeneousJobIsOneWorld() {
        allocate("-w n1 -n2 : -w n2 -n1", "jrun " + WHERE).succeedsQuietly().printsLines("0 n1", "1 n1", "2 n2");
    }

    @Test
    void spawnReachesANodeThatHadNoRanks() {
        work.add(Mpi.OPEN_MPI_5.program("spawn"));

        allocate("-w n1,n2 --ntasks-per-node=1", "jrun -np 1 ./spawn universe")
                .succeedsQuietly()
                .printsLines("parent saw 2", "child 0 of 1 on n2, program 0, saw 2");
    }

    @Test
    void inputOutputAndFailureTravelOverTheLinks() {
        allocate(
                        "-w n1,n2 -n3",
                        "head -c 5000000 /dev/urandom >in; jrun --fanout 1 --stdin 2 cat <in | cmp - in &&"
                                + " jrun sh -c '[ $JRUN_RANK = 2 ] && echo why >&2 && exit 3; exec sleep 600'")
                .hasStatus(3)
                .reports("rank 2 on n2 exited with status 3", "stderr: why", "ended 2 other ranks");
    }

    @Test
    void restartKeepsTheStepsAgentsAndStartsOneOnASpare() {
        work.script("app", """
echo $JRUN_ATTEMPT $(hostname) >>ran; echo $PPID >>agent.$(hostname)
until [ $(wc -l <ran) = $((2 * JRUN_ATTEMPT)) ]; do sleep 0.05; done
[ $(hostname) != n2 ]
""");

        allocate("-N3 --ntasks-per-node=1", "jrun -np 2 --restart 3 ./app; jrun --restart 1 --exclude n1,n2 hostname")
                .hasStatus(0)
                .printsLines("n3")
                .reports("starting attempt 3, with n3 in place of n2");
        assertThat(work.read("agent.n1").lines().toList())
                .hasSize(3)
                .containsOnly(work.read("agent.n1").lines().findFirst().orElseThrow());
    }

    @Test
    void warningComesBeforeTheAllocationEnds() {
        work.script("app", "trap 'echo saved; exit' USR1; while :; do sleep 0.1; done 2>/dev/null");

        allocate("-N1 --time 10", "jrun -np 1 --warn-before 0:09:52 ./app")
                .hasStatus(0)
                .printsLines("saved")
                .reports("before the allocation ends");
    }

    @Test
    void stacksOfAHungJobAreShownWhenItIsCancelled() {
        submit("-w n1,n2 --ntasks-per-node=1", "jrun --stacks " + Mpi.MPICH_4.program("hang") + " barrier");
        awaitOutput("ready");
        Await.letPass(Duration.ofSeconds(10));

        run("scancel -u root").hasStatus(0);

        submitted()
                .hasStatus(143)
                .reports("was cancelled", "in MPI_Barrier", "the others were waiting for rank 1 on n2");
    }

    @Test
    void scancelIsNamedAndEachRankGetsOneSignal() {
        work.add(CPrograms.plain("signal_log"));
        submit("-w n1,n2 --ntasks-per-node=1", "jrun ./signal_log");
        awaitOutput("0 ready", "1 ready");

        run("scancel -u root").hasStatus(0);

        // The ranks never leave, and jrun kills them before Slurm would.
        submitted()
                .hasStatus(143)
                .reports("was cancelled", "2 had to be killed")
                .printsLines("0 ready", "1 ready", "0 got TERM", "1 got TERM");
    }

    @Test
    void survivorsOfAnAgentThatDiesGoOnUnderUlfm() {
        submit(
                "-N3 --ntasks-per-node=1",
                "jrun --with-ft ulfm --mca pml ob1 " + Mpi.OPEN_MPI_5.program("ulfm") + " none 0");
        Await.within(Await.PATIENCE, () -> assertThat(work.read("out").lines()).hasSize(3));

        host("n3").jvm().signal("KILL");

        submitted().hasStatus(0).reports("lost n3").mentions("0: 2 left, sum 2", "1: 2 left, sum 2");
    }

    @Test
    void requeueIsNamed() {
        submit("-N2", "jrun -N 1 sh -c 'echo up $JRUN_RANK; exec sleep 100'");
        awaitOutput("up 0", "up 1");

        run("scontrol requeuehold $(squeue -ho %A); until [ -s status ]; do sleep 0.1; done; scancel -u root")
                .hasStatus(0);

        submitted().hasStatus(143).reports("was requeued");
    }

    /** Slurm stops the agents, and not jrun. */
    @Test
    void jobOfSallocOutlastsLostAfterWhileSuspended() {
        work.script("job", "jrun -N 1 --lost-after 4 sh -c 'echo up; " + HOLD + "'");
        Running job = start("salloc -Q -N2 ./job").awaitOutput(2, "up");

        run("id=$(squeue -ho %A); scontrol suspend $id; sleep 9; scontrol resume $id")
                .hasStatus(0);
        release();

        job.await().hasStatus(0).doesNotReport("lost");
    }

    @Test
    void scancelOfTheAgentsStepIsNotTakenForALostHost() {
        submit("-w n1,n2 --ntasks-per-node=1", "jrun sh -c 'echo ready $JRUN_RANK; exec sleep 600'");
        awaitOutput("ready 0", "ready 1");

        run("scancel $(squeue -ho %A).0").hasStatus(0);

        submitted()
                .hasStatus(143)
                .reports("which held the ranks, was cancelled")
                .doesNotReport("lost");
        // The next job removes the files that the step left.
        allocate("-w n1,n2 --ntasks-per-node=1", "jrun true").succeedsQuietly();
    }

    @Test
    void resultsOfAHostThatLacksTheDirectoryOutlastTheJobsTmpdir() {
        cluster().mount("n1", work.directory().toString(), "-t", "tmpfs", "tmpfs");

        allocate(
                        "-w n1",
                        "mkdir run; cd run; touch in; jrun --preload in -np 1 sh -c 'echo kept >out' && cat ~/jrun-*.work/out && rm -r ~/jrun-*.work")
                .hasStatus(0)
                .printsExactly("kept\n");
    }

    @Test
    void timeLimitIsNamed() {
        submit("-w n1,n2 --ntasks-per-node=1 --time=10", "jrun sh -c 'echo ready $JRUN_RANK; exec sleep 600'");
        awaitOutput("ready 0", "ready 1");

        run("scontrol update job=$(squeue -ho %A) EndTime=now+1").hasStatus(0);

        submitted().hasStatus(143).reports("reached its time limit").doesNotReport("was killed by");
    }

    @Test
    void signalComesOnceWhetherSlurmSendsItOrJrunPassesItOn() {
        work.add(CPrograms.plain("signal_log"));
        work.script("job", "exec jrun ./signal_log");
        Running job = start("salloc -Q -w n1,n2 --ntasks-per-node=1 ./job").awaitOutput(2, "ready");

        signalJrun("USR2");
        job.awaitOutput(2, "got USR2");
        run("scancel --signal=USR1 -u root").hasStatus(0);
        job.awaitOutput(2, "got USR1");
        signalJrun("USR1");
        signalJrun("TERM");
        job.awaitOutput(2, "got TERM");
        release();

        Result result = job.await().hasStatus(143).reports("got SIGTERM");
        assertThat(result.lines())
                .filteredOn(line -> line.startsWith("1 "))
                .containsExactly("1 ready", "1 got USR2", "1 got USR1", "1 got TERM", "1 done");
    }

    @Test
    void ranksDieWithJrun() {
        work.script("job", "jrun sh -c 'echo ready; exec sleep 600'; " + HOLD);
        Running job = start("salloc -Q -w n1,n2 -n3 ./job").awaitOutput(3, "ready");

        signalJrun("KILL");

        Await.within(Await.PROMPTLY, () -> assertThat(cluster().rankProcesses()).isEmpty());
        release();
        job.await();
    }

    @Test
    void killedAgentIsNamedWithWhatSrunSaw() {
        work.script("job", "exec jrun sh -c 'echo ready; exec sleep 600'");
        Running job = start("salloc -Q -w n1,n2 -n3 ./job").awaitOutput(3, "ready");

        host("n2").jvm().signal("KILL");

        job.endsPromptly().hasStatus(125).reports("lost n2", "srun: error: n2: task 1: Killed");
    }

    @Test
    void nodeThatLacksJrunIsNamedAtOnce() {
        cluster().change("n2", "mount -t tmpfs tmpfs " + Tools.prefix(), "umount " + Tools.prefix());
        work.script("job", "jrun true");

        start("salloc -Q -w n1,n2 -n3 ./job")
                .endsPromptly()
                .hasStatus(125)
                .reports("srun started no agent on", "n2", "No such file");
    }

    @Test
    void batchJobIsReachedFromTheLoginNodeByItsSlurmIdOrName() {
        submit("-N2 -w n2,n3 --ntasks-per-node=1", "jrun -a night --timeout 100 " + CPrograms.plain("await_file"));
        Await.within(Await.PATIENCE, () -> assertThat(work.read("out")).isEqualTo("up\nup\n"));
        String id = run("squeue -h -o %A").stdout().strip();

        run("jrun ps").succeedsQuietly().mentions("(night)", "Slurm job " + id, " on n2", "2 ranks on 2 hosts");
        run("jrun top " + id).succeedsQuietly().mentions("HOST  RANKS", "n3");
        run("jrun stacks night").succeedsQuietly().mentions("main");
        run("jrun debug " + id + " 1 -batch -ex 'shell hostname' </dev/null")
                .hasStatus(0)
                .mentions("n3\n");
        run("jrun kill " + id).succeedsQuietly().mentions("has ended");

        submitted().hasStatus(143).reports("ended the job with jrun kill");
    }

    @Test
    void jobsSideBySideInOneScriptShareOutTheAllocation() {
        work.script("hold", "echo $1 on $(hostname) | tee -a ranks\n" + HOLD);

        Result result =
                allocate("-w n1,n3 --ntasks-per-node=2", """
        touch ranks
        jrun -np 2 ./hold first & first=$!
        jrun -np 2 ./hold second &
        until [ $(wc -l <ranks) = 4 ]; do sleep 0.05; done
        jrun --nooversubscribe -np 1 true || echo refused
        jrun --wait -np 2 sh -c 'echo third on $(hostname)' 2>notice & third=$!
        until grep -qs 'waiting for free slots' notice; do sleep 0.1; done
        kill -KILL $first
        wait $third
        touch go; wait
        printf '%s\\n' '-np 3 true' '-np 1 true' >list; jrun sweep list
        """).hasStatus(0).mentions("refused", "2 succeeded");

        String first = result.stdout().contains("first on n1") ? "n1" : "n3";
        assertThat(result.lines())
                .filteredOn(line -> line.endsWith(" on " + first))
                .containsExactly("first on " + first, "first on " + first, "third on " + first, "third on " + first);
    }
}
