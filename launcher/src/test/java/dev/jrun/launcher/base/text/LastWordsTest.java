package dev.jrun.launcher.base.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class LastWordsTest {
    @Test
    void abortBannerAndColoursAreLeftOut() {
        String rule = "-".repeat(74) + "\n";

        assertThat(LastWords.of("\033[1;31mFATAL: no mesh\033[0m\r\n" + rule
                                + "MPI_ABORT was invoked on rank 1\nwith errorcode 3.\n\nYou may or may not see output\n"
                                + rule)
                        .lines())
                .containsExactly("FATAL: no mesh");
    }

    @Test
    void backtraceIsQuotedFromTheFrameThatCrashed() {
        var text = new StringBuilder(
                "step 7\n[n1:44] *** Process received signal ***\n[n1:44] [ 0] /lib/libc.so.6(+0x3c050)[0x7f00]\n");
        for (int frame = 1; frame < 30; frame++) {
            text.append("[n1:44] [" + frame + "] ./app(f" + frame + "+0x1)[0x5500]\n");
        }

        LastWords words = LastWords.of(text + "[n1:44] *** End of error message ***\n");

        assertThat(words.lines()).hasSize(7).startsWith("step 7", "[n1:44] [1] ./app(f1+0x1)[0x5500]");
        assertThat(words.endsInTrace()).isTrue();
    }

    @Test
    void tracebackIsQuotedByItsEndAndNotByWhatTheExitAdds() {
        String traceback = """
Traceback (most recent call last):
  File "a.py", line 9, in <module>
    main()
  File "a.py", line 3, in main
    1 / 0
    ~~^~~
ZeroDivisionError: division by zero
""";
        String atExit =
                "[rank0]:[W1231 10:00:00 ProcessGroupNCCL.cpp:1] Warning: not destroyed\nException ignored in: <f>\nTraceback (most recent call last):\nOSError: closed\n";

        assertThat(LastWords.of(traceback + atExit).lines())
                .containsExactly(
                        "  File \"a.py\", line 3, in main", "    1 / 0", "ZeroDivisionError: division by zero");
        assertThat(LastWords.of(traceback + "\tsize mismatch\n".repeat(20)).lines())
                .contains("ZeroDivisionError: division by zero");
        assertThat(LastWords.of(traceback + "going on\n".repeat(9) + "FATAL: late")
                        .lines())
                .endsWith("FATAL: late")
                .hasSize(5);
    }

    @Test
    void errorLinesBeginAtTheFirstThatReadsLikeOne() {
        assertThat(LastWords.of("step 1\nERROR: lost atoms\nlast command: run").errorLines())
                .containsExactly("ERROR: lost atoms", "last command: run");
        assertThat(LastWords.of("step 1\nstep 2: error=0.1").errorLines()).isEmpty();
    }

    @Test
    void errorIsQuotedInPlaceOfTheOptionsThatFollowIt() {
        String usage = "Usage: app [options]\nOptions:\n" + "  -k  go on after a failure\n".repeat(8);

        assertThat(LastWords.of("FATAL: no mesh\n" + usage).lines())
                .containsExactly("FATAL: no mesh", "Usage: app [options]");
        assertThat(LastWords.of("app 1.0\n" + usage + "app: bad -x").lines()).endsWith("app: bad -x");
        assertThat(LastWords.of("cannot bind\n" + usage + "step\n".repeat(9) + "FATAL: NaN")
                        .lines())
                .endsWith("FATAL: NaN");
        assertThat(LastWords.of("Could not load libcudart\n" + usage + "app: error: --data is required")
                        .lines())
                .endsWith("app: error: --data is required");
    }

    @Test
    void measuredErrorIsNoFailureButTheSystemsWordsAre() {
        for (String line : List.of("iter 10 L2 error: 1.2e-05", "val error 0.31 lr 0.1", "Error: -.5, step 2")) {
            assertThat(LastWords.of(line).errorLines()).isEmpty();
        }
        for (String line : List.of(
                "ERROR: 0.5 is too large",
                "error 12",
                "Error: 10.0.0.1 is down",
                "ERROR 17.25: disk",
                "error 0.3: fatal",
                "cat: mesh: No such file or directory",
                "write: No space left on device")) {
            assertThat(LastWords.of(line).errorLines()).containsExactly(line);
        }
    }

    @Test
    void footersOfOpenMpiAndGromacsAreLeftOut() {
        assertThat(LastWords.of("""
[n1:7] *** An error occurred in MPI_Send
[n1:7] *** reported by process [1313607228,1]
[n1:7] *** MPI_ERR_RANK: invalid rank
[n1:7] *** MPI_ERRORS_ARE_FATAL (processes in this communicator will now abort,
[n1:7] ***    and potentially your MPI job)
""").lines())
                .containsExactly("[n1:7] *** An error occurred in MPI_Send", "[n1:7] *** MPI_ERR_RANK: invalid rank");
        assertThat(LastWords.of(
                                "Fatal error:\nno atoms\n\nFor more information and tips for troubleshooting, please check the GROMACS\n"
                                        + "website at http://www.gromacs.org/Documentation/Errors\n" + "-".repeat(55))
                        .lines())
                .containsExactly("Fatal error:", "no atoms");
    }
}
