package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.CPrograms;
import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Result;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Open MPI flushes nothing when a job ends early. A pattern such as cra?h hides a program from jrun, as a container does. */
class OpenMpiStdoutIT extends ProductTest {
    private static final String JRUN = "jrun --timeout 100 -np 2 -host n1,n2 ";

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5"})
    void hiddenProgramLosesNoLineAtItsAbort(Mpi library) {
        work.script("wrapper", "/bin/sh -c hostname >>hosts\nexec ./cra?h give-up early");
        run("ln -s " + library.debuggable("crash") + " crash").hasStatus(0);

        for (String command : List.of("./wrapper", "env sh wrapper", "--dialect openmpi4 ./wrapper")) {
            run(JRUN + command + " | cat")
                    .mentions("FATAL: mesh.dat not found")
                    .reports("stdout: FATAL: mesh.dat not found");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "./wrapper",
                "sh -c 'exec ./crash give-up'",
                "sh inner.sh",
                "sh -c 'cd /; cd $OLDPWD; env PATH=$PWD:$PATH ./wrapper'",
                "env APP=./crash sh -c '$APP give-up'"
            })
    void programThatAWrapperNamesGetsATerminalAndLosesNoLine(String command) {
        work.script("inner.sh", "bin=$PWD; [ -t 1 ] || echo no terminal\n\"${bin}/crash\" give-up # in the foreground");
        work.script("wrapper", "\"$(dirname \"$0\")/inner.sh\"");

        Result job = run("ln -s " + Mpi.OPEN_MPI_4.debuggable("crash") + " crash; " + JRUN + command + " | cat")
                .mentions("FATAL: mesh.dat not found")
                .reports("stdout: FATAL: mesh.dat not found");

        assertThat(job.stdout()).doesNotContain("no terminal");
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5"})
    void hiddenProgramKeepsItsLinesWholeInASharedLog(Mpi library) {
        work.script("wrapper", "exec >>log\nexec ./lin?s");
        run("ln -s " + library.program("flushed_lines") + " lines").hasStatus(0);

        String async = "--mca pmix_base_async_modex 1 --mca pmix_base_collect_data 0 --mca async_mpi_init 1 ./wrapper";
        for (String command : List.of("sh -c './lin?s >>log'", "./wrapper", async, "sh -c './lin?s | tee -a log'")) {
            run("rm -f log; jrun -np 2 " + command + " | cat >/dev/null; grep -cx stepped log; wc -l <log")
                    .printsLines("40000", "40000");
        }
        run("rm log; jrun -np 2 sh -c './lin?s early >>log' | cat; grep -cx stepped log; wc -l <log")
                .printsLines("40002", "40002");
        run("rm log; for job in 1 2; do jrun -np 1 sh -c './lin?s >>log' </dev/null & done | cat; grep -cx stepped log")
                .printsLines("40000");
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5"})
    void hiddenProgramThatAsksForALineBufferKeepsIt(Mpi library) {
        work.script("wrapper", "./lin?s >>log\nsed -n 's/syscw: //p' /proc/$$/io");
        run("ln -s " + library.program("flushed_lines", "-DBY_LINE") + " lines").hasStatus(0);

        List<String> writes =
                run("jrun --timeout 100 -np 2 ./wrapper | cat").hasStatus(0).lines();

        assertThat(writes)
                .as("write calls for 20,000 lines")
                .hasSize(2)
                .allMatch(count -> Integer.parseInt(count) < 30_000);
        run("grep -cx stepped log; wc -l <log").printsLines("40000", "40000");
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5"})
    void hiddenProgramsLinesFromBeforeMpiInitComeOnceHoweverItEnds(Mpi library) {
        run("ln -s " + library.debuggable("crash") + " crash; ln -s " + library.program("flushed_lines") + " lines")
                .hasStatus(0);

        for (String command : List.of("exec ./cra?h give-up early", "./cra?h segfault early; echo failed; exit 1")) {
            run(JRUN + "sh -c '" + command + "' | grep -cx starting").printsLines("2");
        }
        run(JRUN + "sh -c './lin?s early' | grep -cx stepped").printsLines("40002");
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5"})
    void hiddenProgramsUnbufferedStreamsStaySo(Mpi library) {
        run("ln -s " + library.program("unfinished_line") + " line").hasStatus(0);

        for (String redirect : List.of("", ">>log")) {
            run(": >log; " + JRUN + "sh -c './lin? 2>>errors " + redirect
                            + "' | cat >out; cat log out | grep -c -m1 'no newline follows'")
                    .printsLines("1");
        }
        run("grep -o 'no newline follows' errors | wc -l").printsLines("2");
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5"})
    void streamThatALibraryHasUnbufferedStaysSo(Mpi library) {
        run("ln -s " + library.program("unfinished_line", "-DBUFFERED") + " line")
                .hasStatus(0);

        run(JRUN + "sh -c 'LD_PRELOAD=" + CPrograms.sharedLibrary("unbuffer")
                        + " ./lin? 2>/dev/null >>log' | cat; grep -c 'no newline follows' log")
                .printsLines("1");
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5"})
    void threadThatPrintsDuringMpiInitLosesAndRepeatsNoLine(Mpi library) {
        run("ln -s " + library.program("printing_thread") + " thread").hasStatus(0);

        List<String> lines = run("jrun --timeout 100 -np 1 sh -c './thr?ad | cat' | cat")
                .hasStatus(0)
                .lines();

        int count = lines.size() - 1;
        assertThat(lines.getLast()).isEqualTo("of " + count);
        assertThat(lines.subList(0, count))
                .isEqualTo(IntStream.rangeClosed(1, count)
                        .mapToObj(Integer::toString)
                        .toList());
    }

    @Test
    void programThatNoDebuggerMayReadLosesNoLine() {
        run("cp " + Mpi.OPEN_MPI_4.debuggable("crash") + " crash; chmod 711 crash")
                .hasStatus(0);

        work.start(cluster().headAsGuest(), "jrun --timeout 100 -np 2 ./crash give-up | cat")
                .await()
                .reports("stdout: FATAL: mesh.dat not found");
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5"})
    void hiddenProgramLosesNoLineOfASharedLogAtItsAbort(Mpi library) {
        run("ln -s " + library.debuggable("crash") + " crash").hasStatus(0);

        run(JRUN + "sh -c './cra?h give-up early >>log' | cat; grep -c FATAL log; grep -cx starting log")
                .printsLines("1", "2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"env OMPI_MCA_ompi_stream_buffering=0", "stdbuf -o0"})
    void sharedLogStaysUnbufferedIfTheScriptAsksForThat(String prefix) {
        work.script("wrapper", prefix + " ./lin?s >>log\nsed -n 's/syscw: //p' /proc/$$/io");
        run("ln -s " + Mpi.OPEN_MPI_5.program("flushed_lines") + " lines").hasStatus(0);

        Result job = run("jrun -np 1 ./wrapper | cat").hasStatus(0);

        assertThat(Integer.parseInt(job.stdout().strip()))
                .as("write calls for 20,000 lines")
                .isGreaterThanOrEqualTo(40_000);
    }

    @Test
    void bufferingThatTheUserChoseIsKeptOnEveryHost() {
        run("OMPI_MCA_ess_base_stream_buffering=2 " + JRUN + "env | grep stream_buffering")
                .printsLines(
                        "OMPI_MCA_ess_base_stream_buffering=2",
                        "OMPI_MCA_ess_base_stream_buffering=2",
                        "OMPI_MCA_ompi_stream_buffering=2",
                        "OMPI_MCA_ompi_stream_buffering=2");
        run("ln -s " + Mpi.OPEN_MPI_4.debuggable("crash") + " crash; " + JRUN
                        + "--mca ompi_stream_buffering 0 sh -c './cra?h give-up' | grep -c FATAL")
                .printsLines("1");
    }
}
