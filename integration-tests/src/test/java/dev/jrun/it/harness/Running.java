package dev.jrun.it.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.commons.exec.CommandLine;
import org.apache.commons.exec.DefaultExecutor;
import org.apache.commons.exec.ExecuteWatchdog;
import org.apache.commons.exec.PumpStreamHandler;
import org.jspecify.annotations.Nullable;

/** A command under way. Its stdin is a pipe that stays open, as a terminal would. */
public final class Running {
    private static final Duration WATCHDOG = Duration.ofMinutes(4);

    private final String description;
    private final ExecuteWatchdog watchdog =
            ExecuteWatchdog.builder().setTimeout(WATCHDOG).get();
    private final CompletableFuture<OutputStream> stdin = new CompletableFuture<>();
    private final CompletableFuture<Integer> status = new CompletableFuture<>();
    private final Semaphore reading = new Semaphore(1);
    private final ByteArrayOutputStream stderr = new ByteArrayOutputStream();
    private final ByteArrayOutputStream stdout = new ByteArrayOutputStream() {
        @Override
        public void write(byte[] bytes, int offset, int length) {
            reading.acquireUninterruptibly();
            reading.release();
            super.write(bytes, offset, length);
        }
    };

    Running(String description, List<String> command, Path directory) {
        this.description = description.strip();
        var line = new CommandLine(command.getFirst());
        command.stream().skip(1).forEach(word -> line.addArgument(word, false));
        var executor = DefaultExecutor.builder()
                .setWorkingDirectory(directory)
                .setExecuteStreamHandler(new PumpStreamHandler(stdout, stderr) {
                    @Override
                    public void setProcessInputStream(OutputStream pipe) {
                        stdin.complete(pipe);
                    }
                })
                .get();
        executor.setExitValues(null);
        executor.setWatchdog(watchdog);
        Thread.ofPlatform().daemon().start(() -> {
            try {
                status.complete(executor.execute(line, Map.of("PATH", Tools.SYSTEM_PATH)));
            } catch (IOException e) {
                stdin.completeExceptionally(e);
                status.completeExceptionally(e);
            }
        });
    }

    public Running type(String keys) {
        try {
            stdin.join().write(keys.getBytes(ISO_8859_1));
            stdin.join().flush();
        } catch (IOException e) {
            throw new UncheckedIOException(toString(), e);
        }
        return this;
    }

    /** Stops reading stdout, as a pager does. */
    public Running stallReader() {
        reading.acquireUninterruptibly();
        return this;
    }

    public Running resumeReader() {
        reading.release();
        return this;
    }

    public String stdout() {
        return stdout.toString(ISO_8859_1);
    }

    public String stderr() {
        return stderr.toString(ISO_8859_1);
    }

    public boolean hasEnded() {
        return status.isDone();
    }

    public Running awaitOutput(String text) {
        return awaitOutput(1, text);
    }

    /** Waits until stdout has shown the text this many times. */
    public Running awaitOutput(int times, String text) {
        return until(times + " of '" + text + "' on stdout", job -> count(job.stdout(), text) >= times);
    }

    public Running awaitMessage(String text) {
        return until("'" + text + "' on stderr", job -> job.stderr().contains(text));
    }

    /** Waits for the condition, and fails at once if the command ends without it. */
    public Running until(String what, Predicate<Running> condition) {
        Await.within(
                Await.PATIENCE,
                () -> assertThat(hasEnded() || condition.test(this))
                        .withFailMessage(() -> "never saw " + what + "\n" + this)
                        .isTrue());
        assertThat(!hasEnded() || condition.test(this))
                .withFailMessage(() -> "ended before " + what + "\n" + this)
                .isTrue();
        return this;
    }

    public Result await() {
        return endsWithin(Await.PATIENCE);
    }

    public Result endsPromptly() {
        return endsWithin(Await.PROMPTLY);
    }

    public Result endsWithin(Duration limit) {
        @Nullable Integer ended = statusWithin(limit);
        assertThat(ended)
                .withFailMessage(() -> "still running after " + limit.toSeconds() + " s\n" + this)
                .isNotNull();
        return new Result(description, ended, stdout(), stderr());
    }

    public Running keepsRunningFor(Duration time) {
        assertThat(statusWithin(time))
                .withFailMessage(() -> "ended too soon\n" + this)
                .isNull();
        return this;
    }

    /** Ends the command if a failed test left it running. */
    void abandon() {
        resumeReader();
        if (!hasEnded()) {
            watchdog.destroyProcess();
        }
    }

    private @Nullable Integer statusWithin(Duration limit) {
        return status.copy()
                .completeOnTimeout(null, limit.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private static int count(String output, String text) {
        int count = 0;
        for (int at = output.indexOf(text); at >= 0; at = output.indexOf(text, at + text.length())) {
            count++;
        }
        return count;
    }

    @Override
    public String toString() {
        return "$ %s%nstatus: %s%nstdout: %s%nstderr: %s"
                .formatted(
                        description,
                        hasEnded() ? status.join() : "none yet",
                        Result.shorten(stdout()),
                        Result.shorten(stderr()));
    }
}
