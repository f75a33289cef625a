package dev.jrun.it;

import dev.jrun.it.harness.Guest;
import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Result;
import dev.jrun.it.harness.Tools;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The report names the rank that failed first, in its own words, and the place of a crash. */
class TrueCauseIT extends ProductTest {
    private static final String JRUN = "jrun --timeout 100 -np 2 -host n1,n2 ";

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5", "MPICH_5"})
    void abortIsQuotedInTheProgramsOwnWords(Mpi library) {
        run(JRUN + library.debuggable("crash") + " give-up")
                .hasStatus(3)
                .mentions("FATAL: mesh.dat not found")
                .reports("rank 1 on n2 aborted", "stdout: FATAL: mesh.dat not found")
                .doesNotReport("may or may not", "[31m", "called MPI_Abort");
    }

    @Test
    void errorThatOnlyRankZeroPrintsIsQuotedWhenAnotherExitsFirst() {
        work.script(
                "app",
                "[ $JRUN_RANK = 1 ] || { echo ERROR: lost atoms; touch go; exec sleep 100; }\n" + HOLD
                        + "echo $1 >&2; exit 1");

        for (String ownWords : List.of("", "ready")) {
            run("rm -f go; " + JRUN + "./app " + ownWords)
                    .hasStatus(1)
                    .reports("rank 1 on n2 exited", "the last words of rank 0 on n1", "ERROR: lost atoms");
        }
    }

    @Test
    void addressesThatTheLibraryPrintedGiveTheFunctionFileAndLine() {
        run(JRUN + Mpi.OPEN_MPI_4.debuggable("crash") + " segfault")
                .hasStatus(139)
                .reports("[ 1] ", "rank 1 on n2 crashed in solve at crash.c:100", "called from main at crash.c:200");
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_5", "MPICH_4", "INTEL_MPI"})
    void backtraceOptionNeedsNoCore(Mpi library) {
        work.add(library.debuggable("crash"));

        run("ulimit -c 0; " + JRUN + "--backtrace ./crash segfault")
                .hasStatus(139)
                .reports("crashed in solve at crash.c:100");
        run("ulimit -c 0; " + JRUN + "--backtrace ./crash abort")
                .hasStatus(134)
                .reports("crashed in main at crash.c:201, which called abort");
        run("ulimit -c 0; " + JRUN + "--backtrace ./crash null-call")
                .hasStatus(139)
                .reports("crashed in notify at crash.c:150");
    }

    @Test
    void coreIsNamedAndRead() {
        String pattern = run("cat /proc/sys/kernel/core_pattern").stdout();
        Result result = run("ulimit -c unlimited; " + JRUN + Mpi.MPICH_4.debuggable("crash") + " segfault")
                .hasStatus(139);

        // The kernel has one pattern for all namespaces, so it stays as this machine has it.
        if (pattern.startsWith("|")) {
            result.reports("its core, of pid ");
        } else {
            result.reports("crashed in solve at crash.c:100", "its core file is /")
                    .doesNotReport("libc");
            run("ulimit -c unlimited; " + JRUN + Mpi.MPICH_4.debuggable("crash") + " null-call")
                    .reports("crashed in notify at crash.c:150, which called an unknown address");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "exit-slowly",
                "leave-first",
                "leave-first listening",
                "leave-first connected",
                "exit-slowly subgroup"
            })
    void rankThatRaisedIsBlamedThoughItsPeerExitsFirst(String how) {
        runTorch(how)
                .hasStatus(1)
                .reports("rank 1 on n2 exited with status 1", "ValueError: bad batch")
                .doesNotReport("rank 0 on n1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--merge-stderr-to-stdout", "./wrapper"})
    void rankThatRaisedIsBlamedWhenItsStreamsAreMerged(String how) {
        work.script("wrapper", "echo loading modules >&2; exec \"$@\" 2>&1");

        runTorch(JRUN + "--torch " + how, "exit-slowly")
                .hasStatus(1)
                .reports("rank 1 on n2 exited with status 1", "stdout: [rank1]: ValueError: bad batch")
                .doesNotReport("rank 0 on n1");
    }

    @Test
    void rankThatLoggedAnExceptionAndWentOnIsNotBlamed() {
        runTorch("jrun --timeout 100 -np 3 -host n1,n2,n3 --torch", "vanish")
                .hasStatus(1)
                .reports("rank 1 on n2 exited with status 1", "rank 2 on n3 had already exited with status 0")
                .doesNotReport("no metrics");
    }

    @Test
    void ranksThatAllTimeOutAreComparedByTheirTracebacks() {
        runTorch("jrun --timeout 100 -np 3 -host n1,n2,n3 --torch", "mismatch")
                .hasStatus(1)
                .reports("barrier: rank 1 on n2", "all_reduce: rank 0 on n1");
    }

    @Test
    void rankThatLeavesBeforeTheOthersHaveMetIsNamed() {
        runTorch("jrun --timeout 100 -np 3 -host n1,n2,n3 --torch", "absent")
                .hasStatus(1)
                .reports("rank 2 on n3 had already exited with status 0")
                .doesNotReport("different calls");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"$BIN/python\"", "PATH=$BIN:$PATH python"})
    void pythonLinesAreShownBehindAWrapper(String python) {
        work.write("wait.py", "import time\ndef load():\n    open('ready', 'w').close(); time.sleep(100)\nload()\n");
        work.script(
                "wrapper",
                "BIN=" + Tools.environment("torch").resolve("bin") + "\n" + python + " wait.py\necho finished");

        run("jrun --timeout 100 -a behind-wrapper-$$ -np 1 ./wrapper & until [ -e ready ]; do sleep 0.1; done; jrun stacks behind-wrapper-$$; jrun kill behind-wrapper-$$")
                .mentions("load at wait.py:3");
    }

    @Test
    void rankThatHangsIsBlamedForATimedOutCollectiveWithItsPythonLine() {
        runTorch("hang")
                .hasStatus(1)
                .reports(
                        "load_batch at faulty_rank.py:15",
                        "rank 1 on n2 kept the others waiting",
                        "rank 0 on n1 exited with status 1, but had only waited");
    }

    private Result runTorch(String how) {
        return runTorch(JRUN + "--torch", how);
    }

    private Result runTorch(String jrun, String how) {
        work.add(Path.of("src/test/python/faulty_rank.py").toAbsolutePath());
        return run(jrun + " " + Tools.environment("torch").resolve("bin/python") + " faulty_rank.py " + how);
    }

    @Test
    void stacksAreReadUnderYamaAndTheRanksGoOn() {
        try (var guest = new Guest()) {
            guest.run("""
echo 1 >/proc/sys/kernel/yama/ptrace_scope; mkdir -m 777 user; cd user
cp -r "$(dirname "$(command -v jrun)")/.." jrun; chmod -R a+rX jrun
as() { setpriv --reuid 65534 --regid 65534 --clear-groups env PATH=/run/user/jrun/bin:/usr/bin "$@"; }
as sh -c 'sleep 60 & eu-stack -p $!; kill $!' 2>&1 | grep -o -m1 'not permitted'
mkfifo -m 666 gate
as jrun --timeout 200 --stall 3 -np 1 sh -c 'until [ -e seen ]; do cat gate || exit; done' 2>err &
job=$!
# Under emulation, a look can outlast the 15 s that a host has for its stacks. Each line of output brings another.
for look in 1 2 3 4 5; do
    until [ $(grep -c 'ranks are here' err) = $look ] || ! kill -0 $job; do sleep 1; done
    if grep -q ' in open' err || [ $look = 5 ]; then touch seen; fi
    timeout 20 sh -c 'echo went on >gate' && [ ! -e seen ] || break
done
wait $job; status=$?; cat err >&2; exit $status
""")
                    .hasStatus(0)
                    .mentions("not permitted", "went on")
                    .reports("in open")
                    .doesNotReport("denied");
        }
    }
}
