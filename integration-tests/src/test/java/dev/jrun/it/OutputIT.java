package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.Await;
import dev.jrun.it.harness.CPrograms;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Result;
import dev.jrun.it.harness.Running;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every byte that ranks write arrives, in whole lines. */
class OutputIT extends ProductTest {
    private static final String LINE_IN_PIECES = """
            for piece in a b c; do printf $piece; sleep 0.3; done
            echo
            echo problem >&2
            """;

    @Test
    void stdoutAndStderrStayApart() {
        Result result = run("jrun -np 2 -host head,n1 sh -c 'echo out; echo err >&2'")
                .hasStatus(0)
                .printsLines("out", "out");

        assertThat(result.errors()).isEqualTo("err\nerr\n");
    }

    @Test
    void gigabyteOfBinaryDataArrivesWholeAndASlowReaderCostsNoMemory() {
        // A ring's links hash every byte, and a gigabyte would take minutes. This is still more than a member may grow
        // by.
        int megabytes = isWarm() ? 96 : 1024;
        work.script("data", "for _ in {1.." + megabytes / 16 + "}; do cat block; done; printf 'the last bytes'");
        work.script("rank", "if ((JRUN_RANK == 1)); then ./data; else until [ -e measured ]; do sleep 0.2; done; fi");
        work.script(
                "reader",
                HOLD + "cmp <(head -c %1$dM) <(./data | head -c %1$dM) && echo whole && cat".formatted(megabytes));
        Running job = start("""
                        set -o pipefail
                        head -c 16M /dev/urandom > block
                        jrun --fanout 1 -np 2 -host n1,n2 ./rank | ./reader
                        """)
                .until("the writer", _ -> !host("n2").rankProcesses().isEmpty())
                .keepsRunningFor(Duration.ofSeconds(3));

        release();
        job.awaitOutput("whole");

        assertJvmsStayedSmall("head", "n1", "n2");
        work.write("measured", "");
        job.await().succeedsQuietly().printsExactly("whole\nthe last bytes");
    }

    /** A flood that goes from pipe to pipe is moved by the kernel, and any other is copied. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "-host head:3",
                "-host n1:3",
                "-host head,n1,n2 --fanout 1",
                "-host head,n1,n2 --output-ranks 0-2"
            })
    void floodsOfShortAndLongLinesArriveWholeAndInOrder(String hosts) {
        work.script("flood", """
        { seq 400000; for _ in {1..9}; do seq -s , 90000; done; seq 400000; } | sed "s/^/$1 /" >lines.$1
        cat lines.$1
        """);

        run("jrun " + hosts
                        + " sh -c './flood $JRUN_RANK' | cat >all; for r in 0 1 2; do grep \"^$r \" all | cmp - lines.$r; done; wc -l <all")
                .succeedsQuietly()
                .printsExactly("2400027\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"head", "n1"})
    void pagesThatARankLendsToItsPipeArriveAsTheyWere(String host) {
        work.add(CPrograms.plain("lend_pages"));

        run("jrun -host " + host + " ./lend_pages | cmp - <(./lend_pages)").succeedsQuietly();
    }

    @Test
    void errorAtTheEndOfAFloodIsQuoted() {
        run("seq 2000000 >lines; echo 'FATAL: no mesh' >>lines; jrun -host n1 sh -c 'cat lines; exit 3' | cmp - lines")
                .reports("exited with status 3", "FATAL: no mesh");
    }

    @Test
    void manyWritersAndAStalledReaderCostNoMemory() {
        Running job = start("mkfifo unread; jrun --grace 0 -np 128 -host head,n1 cat /dev/zero 1<>unread")
                .until("every rank", _ -> cluster().rankProcesses().size() == 128)
                .keepsRunningFor(Duration.ofSeconds(3));

        assertJvmsStayedSmall("head", "n1");
        signalJrun("TERM");
        job.await().hasStatus(143);
    }

    @Test
    void lastBytesBeforeAFailureArrive() {
        Result result =
                run("jrun --grace 0 -np 1 -host n1 sh -c 'seq 200000; printf end; exit 3' | (sleep 2; tail -n2)");

        result.printsExactly("200000\nend").reports("status 3");
    }

    @ParameterizedTest
    @CsvSource({"100, 2000, 2", "10000, 100, 3", "1048575, 3, 5"})
    void linesWrittenInPiecesNeverMix(int length, int lines, int pieces) {
        work.add(CPrograms.plain("pieces"));

        Result result = run("jrun -np 6 -host head,n1,n2 ./pieces %d %d %d".formatted(length, lines, pieces))
                .succeedsQuietly();

        assertThat(shapes(result)).isEqualTo(wholeLines(6, length, lines));
    }

    @Test
    void stdoutAndStderrInOneFileAreMergedByLine() {
        work.add(CPrograms.plain("pieces"));
        work.script("rank", "exec ./pieces 100000 20 4 >&$((1 + JRUN_RANK % 2))");

        Result result = run("jrun -np 4 -host n1,n2 ./rank 2>&1").succeedsQuietly();

        assertThat(shapes(result)).isEqualTo(wholeLines(4, 100_000, 20));
    }

    @Test
    void unfinishedLineShowsPromptly() {
        work.script("rank", "touch printing; printf '50%%\\r'\n" + HOLD + "echo 100%");
        Running job = start("jrun -np 1 -host n1 ./rank").until("the rank", _ -> work.has("printing"));

        Await.within(Await.PROMPTLY, () -> assertThat(job.stdout()).isEqualTo("50%\r"));
        job.keepsRunningFor(Duration.ofSeconds(3));
        release();

        job.await().succeedsQuietly().printsExactly("50%\r100%\n");
    }

    @Test
    void shownLineStaysWholeAndOthersFollowIt() {
        work.script("rank", """
                if ((JRUN_RANK == 0)); then
                    printf 'working...'
                    until [ -e written ]; do sleep 0.02; done
                    sleep 0.2; echo ' done'
                else
                    %s echo other; touch written
                fi
                """.formatted(HOLD));
        Running job = start("jrun -np 2 -host n1,n2 ./rank").awaitOutput("working...");

        release();

        job.await().succeedsQuietly().printsExactly("working... done\nother\n");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 1_000_000})
    void lineThatStaysOpenIsEndedSoThatOthersGoOn(int otherLines) {
        work.script("rank", """
                if ((JRUN_RANK == 0)); then
                    printf 'working...'
                    until [ -e seen ]; do sleep 0.05; done
                    echo ' done'
                else
                    %s yes other | head -n %d; echo last
                fi
                """.formatted(HOLD, otherLines));
        Running job = start("jrun -np 2 -host n1,n2 ./rank").awaitOutput("working...");

        release();
        Await.within(
                Await.PROMPTLY,
                () -> assertThat(job.stdout().endsWith("last\n")).isTrue());
        work.write("seen", "");

        job.await().succeedsQuietly().printsExactly("working...\n" + "other\n".repeat(otherLines) + "last\n done\n");
    }

    /** Rank 0 ends each line only when the other has written its next 4 MB, so a rank that it held up would break it. */
    @ParameterizedTest
    @ValueSource(strings = {">out", "| cat >out"})
    void floodGoesAheadOfOpenLinesWhichStayWhole(String redirection) {
        work.script("rank", """
                for step in 1 2 3; do
                    if ((JRUN_RANK == 0)); then
                        until [ -e flooding ]; do sleep 0.02; done
                        printf step...; sleep 0.1; touch open$step
                        until [ -e written$step ]; do sleep 0.02; done
                        echo ok
                    else
                        until [ -e open$step ]; do echo other; touch flooding; sleep 0.02; done
                        yes other | head -n 700000; touch written$step
                    fi
                done
                """);

        run("jrun -np 2 -host n1,n2 ./rank " + redirection + "; grep -vx other out")
                .succeedsQuietly()
                .printsExactly("step...ok\n".repeat(3));
    }

    @Test
    void unfinishedLastLinesAreKeptApartAndNothingIsAddedAtTheEnd() {
        runLocally("jrun -np 3 printf end").succeedsQuietly().printsExactly("end\nend\nend");
    }

    @ParameterizedTest
    @CsvSource({"-l, '[%d] abc', '[%d] problem'", "--tag-output, '[1,%d]<stdout>:abc', '[1,%d]<stderr>:problem'"})
    void eachLineGetsOneLabelHoweverSlowlyItIsWritten(String option, String output, String error) {
        work.script("rank", LINE_IN_PIECES);

        Result result = run("jrun " + option + " -np 2 -host head,n1 ./rank")
                .hasStatus(0)
                .printsPerRank(2, output::formatted);

        assertThat(result.errors().lines()).containsExactlyInAnyOrder(error.formatted(0), error.formatted(1));
    }

    @Test
    void emptyAndVeryLongLinesGetOneLabelToo() {
        runLocally("jrun -l -np 1 sh -c 'echo; head -c 3000000 /dev/zero; echo; printf end' | tr -s '\\0' x")
                .succeedsQuietly()
                .printsExactly("[0] \n[0] x\n[0] end");
    }

    @Test
    void timestampsAreInUtcAndBeginEachLine() {
        work.script("rank", LINE_IN_PIECES);
        Instant before = Instant.now().minusMillis(1);

        Result result = runLocally("TZ=Asia/Tokyo jrun --timestamp-output -np 2 ./rank 2>&1")
                .succeedsQuietly();

        assertThat(result.lines()).hasSize(4).allSatisfy(line -> {
            assertThat(line).matches("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d\\.\\d{3}Z (abc|problem)");
            assertThat(Instant.parse(line.substring(0, line.indexOf(' ')))).isBetween(before, Instant.now());
        });
    }

    @Test
    void outputDirGetsAFilePerRankAndStream() {
        work.script("rank", "printf '%s\\0\\377 out' $JRUN_RANK; echo $JRUN_RANK err >&2");

        run("jrun --output-dir logs/run -np 4 -host head,n1 ./rank")
                .succeedsQuietly()
                .printsExactly("");

        for (int rank = 0; rank < 4; rank++) {
            assertThat(work.read("logs/run/rank." + rank + ".stdout")).isEqualTo(rank + "\0\377 out");
            assertThat(work.read("logs/run/rank." + rank + ".stderr")).isEqualTo(rank + " err\n");
        }
    }

    @Test
    void readerThatLeavesEndsTheJobAtOnce() {
        start("set -o pipefail; jrun --grace 600 -np 4 -host head,n1 yes | head -n1")
                .awaitOutput("y\n")
                .endsPromptly()
                .hasStatus(141)
                .printsExactly("y\n")
                .doesNotReport("jrun");
    }

    @Test
    void fullDiskIsAnErrorEvenForTheLastLine() {
        runLocally("jrun -np 1 echo result >/dev/full").hasStatus(125).reports("No space left");
    }

    @Test
    void fullDiskEndsRemoteRanks() {
        run("jrun -np 2 -host n1,n2 yes >/dev/full").hasStatus(125).reports("No space left");
    }

    @Test
    void fullDiskUnderOutputDirIsAnError() {
        work.write("logs/.keep", "");
        cluster().mount("head", work.directory() + "/logs", "-t", "tmpfs", "-o", "size=64k", "tmpfs");

        run("jrun --output-dir logs -np 2 head -c 100000 /dev/zero")
                .hasStatus(125)
                .reports("logs/rank.", "No space left");
    }

    /** How often each kind of line came. A whole line is one letter over and over, and reads "a*100". */
    private static Map<String, Long> shapes(Result result) {
        return result.stdout()
                .lines()
                .map(line ->
                        line.chars().distinct().mapToObj(Character::toString).collect(Collectors.joining()) + "*"
                                + line.length())
                .collect(Collectors.groupingBy(shape -> shape, Collectors.counting()));
    }

    private static Map<String, Long> wholeLines(int ranks, int length, long linesPerRank) {
        return IntStream.range(0, ranks)
                .mapToObj(rank -> Character.toString('a' + rank) + "*" + length)
                .collect(Collectors.toMap(shape -> shape, _ -> linesPerRank));
    }

    @Test
    void foldedLinesNameTheirRanks() {
        Result result = run("jrun --fold --timeout 100 -np 8 -host n1,n2 sh -c '"
                        + "touch at.$JRUN_RANK; until [ $(ls at.* | wc -l) = 8 ]; do sleep 0.01; done; echo same'")
                .succeedsQuietly();

        // On a busy machine the ranks may not all write within one window.
        assertThat(result.lines()).hasSizeLessThan(8).allMatch(line -> line.matches("\\[[-0-7,]+] same"));
    }

    @Test
    void onlyTheChosenRanksShowButAFailedRanksLastWordsDo() {
        work.script(
                "app",
                "echo out $JRUN_RANK; touch at.$JRUN_RANK; [ $JRUN_RANK = 2 ] || exit 0\nuntil [ $(ls at.* | wc -l) = 4 ]; do sleep 0.01; done; echo no mesh >&2; exit 3");

        Result result = run("jrun --output-ranks 0,3 --output-filename logs --timeout 100 -np 4 -host n1,n2 ./app")
                .hasStatus(3)
                .printsLines("out 0", "out 3")
                .reports("stderr: no mesh");

        assertThat(result.errors().lines()).isEqualTo(result.report());
        assertThat(work.read("logs/1/rank.1/stdout")).isEqualTo("out 1\n");
        run("jrun --output-ranks 4 -np 4 true").isRefused(125, "from 0 to 3");
    }
}
