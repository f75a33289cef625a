package dev.jrun.launcher.control.console;

import static dev.jrun.launcher.net.stream.Chunk.Stream.STDERR;
import static dev.jrun.launcher.net.stream.Chunk.Stream.STDOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.loop.Loops;
import dev.jrun.launcher.base.process.ClientProcess;
import dev.jrun.launcher.control.coordinator.JobStdio;
import dev.jrun.launcher.net.stream.Chunk;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.Launches;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Rlimit;
import dev.jrun.posix.libc.Signal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The console on real files and pipes. The test is its coordinator. */
class ConsoleTest implements JobStdio.Listener {
    private final EventLoop loop = new EventLoop();
    private final List<Integer> opened = new ArrayList<>();
    private final List<Failure> failures = new ArrayList<>();
    private final StringBuilder input = new StringBuilder();
    private boolean inputEnded;
    private int stdin;
    private int stdout;
    private int stderr;
    private JobSpec job;
    private Console console;

    @TempDir
    Path directory;

    private record FakeClient(int stdin, int stdout, int stderr, int pid, int umask, long invokedNanos)
            implements ClientProcess {
        @Override
        public long softLimit(Rlimit limit) {
            return limit.soft();
        }

        @Override
        public Runnable usingStreams(Runnable work) {
            return work;
        }

        @Override
        public boolean awaitInput() {
            return true;
        }

        @Override
        public void deliverSignals(Consumer<Signal> handler) {}

        @Override
        public void stop() {}
    }

    ConsoleTest() throws Errno {}

    @BeforeEach
    void openStreams() throws Errno {
        stdin = closedLater(FileSystem.openNull());
        stdout = closedLater(FileSystem.create(directory + "/stdout"));
        stderr = closedLater(FileSystem.create(directory + "/stderr"));
    }

    @AfterEach
    void close() {
        loop.close();
        opened.forEach(Descriptors::close);
    }

    @Test
    void labelsBeginEachLineOnceAndSpareJrunsOwn() {
        open("-l");

        write(0, STDOUT, "one\ntw");
        write(0, STDOUT, "o\n");
        write(1, STDERR, "oops\n");
        write(Chunk.JRUN, STDERR, "jrun: note\n");

        assertThat(written("stdout")).isEqualTo("[0] one\n[0] two\n");
        assertThat(written("stderr")).isEqualTo("[1] oops\njrun: note\n");
    }

    @Test
    void noLineGetsTextFromTwoRanks() {
        open("");

        write(0, STDOUT, "unfinished");
        write(1, STDOUT, "other");

        assertThat(written("stdout")).isEqualTo("unfinished\nother");
    }

    @Test
    void ranksFilesAreEmptiedAtTheStartAndKeptForALaterAttempt() throws IOException {
        Files.writeString(directory.resolve("out.1"), "of an old job\n");
        open("-outfile-pattern " + directory + "/out.%r");

        write(0, STDOUT, "first\n");
        assertThat(written("out.0")).isEqualTo("first\n");
        console.startOver(job);
        write(0, STDOUT, "second\n");

        assertThat(written("out.0")).isEqualTo("first\nsecond\n");
        assertThat(written("out.1")).isEmpty();
        assertThat(written("stdout")).isEmpty();
    }

    @Test
    void fileThatCannotBeMadeIsRefusedBeforeAnyOutput() {
        assertThatThrownBy(() -> open("-outfile-pattern " + directory + "/stdout/out.%r"))
                .isInstanceOf(LaunchException.class)
                .hasMessageContaining("cannot create " + directory + "/stdout");
    }

    @Test
    void fullDiskIsReportedOnceAndLaterOutputIsDropped() throws Errno {
        stdout = closedLater(FileSystem.openToAppend("/dev/full"));
        open("");

        write(0, STDOUT, "lost\n");
        write(1, STDOUT, "lost too\n");
        Loops.runUntil(loop, console::isWritten);

        assertThat(failures).singleElement().satisfies(failure -> {
            assertThat(failure.status()).isEqualTo(125);
            assertThat(failure.message()).startsWith("cannot write the ranks' output to stdout: ");
        });
    }

    @Test
    void readerThatHasGoneGives141AndNoMessage() throws Errno {
        Descriptors.Pair pipe = Descriptors.pipe();
        Descriptors.close(pipe.reader());
        stdout = closedLater(pipe.writer());
        open("");

        write(0, STDOUT, "unwanted\n");
        Loops.runUntil(loop, console::isWritten);

        assertThat(failures).containsExactly(new Failure(141, "", ""));
    }

    @Test
    void stalledReaderHoldsUpOnlyItsOwnStreamAndLosesNothing() throws Errno {
        Descriptors.Pair pipe = Descriptors.pipe();
        closedLater(pipe.reader());
        stdout = closedLater(pipe.writer());
        open("");
        String flood = "x".repeat(2 << 20);

        write(0, STDOUT, flood);
        write(0, STDERR, "passes\n");
        Loops.runUntil(loop, () -> FileSystem.readOrEmpty(directory + "/stderr").equals("passes\n"));
        assertThat(console.sink(STDOUT).hasRoom()).isFalse();
        assertThat(console.isWritten()).isFalse();

        assertThat(ByteText.of(Descriptors.readToEnd(pipe.reader(), flood.length())))
                .isEqualTo(flood);
        Loops.runUntil(loop, console::isWritten);
        assertThat(console.sink(STDOUT).hasRoom()).isTrue();
    }

    @Test
    void inputFilesOffsetMovesOnlyAsFarAsARankHasRead() throws IOException {
        readAllOfAFile("one\ntwo\n");
        assertThat(Descriptors.offset(stdin)).isZero();

        console.inputConsumed(4);

        assertThat(Descriptors.offset(stdin)).isEqualTo(4);
        assertThat(failures).isEmpty();
    }

    @Test
    void secondReaderOfTheInputFileFailsTheJob() throws IOException {
        readAllOfAFile("one\ntwo\n");

        Descriptors.seek(stdin, 2);
        console.inputConsumed(4);

        assertThat(failures)
                .extracting(Failure::message)
                .containsExactly("cannot read stdin: another process took the same input as the ranks did");
    }

    @Test
    void inputPipeKeepsWhatNoRankHasRead() throws Errno {
        Descriptors.Pair pipe = Descriptors.pipe();
        stdin = closedLater(pipe.reader());
        Descriptors.writeFully(pipe.writer(), ByteText.bytes("one\ntwo\n"));
        Descriptors.close(pipe.writer());
        open("");
        console.allowInput(1 << 20);
        Loops.runUntil(loop, () -> input.toString().equals("one\ntwo\n"));

        console.inputConsumed(4);

        assertThat(ByteText.of(Descriptors.readToEnd(stdin, 100))).isEqualTo("two\n");
    }

    private void readAllOfAFile(String text) throws IOException {
        Path file = Files.writeString(directory.resolve("stdin"), text);
        stdin = closedLater(FileSystem.openWithoutBlocking(file.toString()));
        open("");
        console.allowInput(1 << 20);
        Loops.runUntil(loop, () -> inputEnded);
        assertThat(input).hasToString(text);
    }

    private void open(String options) {
        job = Launches.of((options + " -np 2 app").strip()).job();
        console = new Console(loop, job, new FakeClient(stdin, stdout, stderr, 1, 022, 0), Map.of());
        console.setListener(this);
    }

    private int closedLater(int fd) {
        opened.add(fd);
        return fd;
    }

    private void write(int rank, Chunk.Stream stream, String text) {
        console.sink(stream).accept(new Chunk(rank, stream, ByteText.bytes(text), !text.endsWith("\n")));
    }

    private String written(String file) {
        Loops.runUntil(loop, console::isWritten);
        assertThat(directory.resolve(file)).exists();
        return FileSystem.readOrEmpty(directory + "/" + file);
    }

    @Override
    public void written() {}

    @Override
    public void writeFailed(Failure failure) {
        failures.add(failure);
    }

    @Override
    public void input(byte[] bytes) {
        input.append(ByteText.of(bytes));
        inputEnded = bytes.length == 0;
    }

    @Override
    public void inputFailed(Failure failure) {
        failures.add(failure);
    }

    @Override
    public void notice(String text) {}
}
