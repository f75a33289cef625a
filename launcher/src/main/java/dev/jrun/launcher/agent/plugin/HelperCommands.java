package dev.jrun.launcher.agent.plugin;

import dev.jrun.launcher.base.loop.Timers;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Processes.Exit;
import dev.jrun.posix.libc.Signal;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Runs a tool such as gdb for a side thread. It is no process of the job, so the job's end leaves it alone. */
public final class HelperCommands {
    private static final int MAX_OUTPUT_BYTES = 16 << 20;
    private static final int READ_BYTES = 4096;

    /** {@code text} is stdout and stderr together. A tool that ran out of time has been killed. */
    public record Output(Exit exit, String text) {}

    /** The tool never ran. */
    public static final class NotStartedException extends IOException {
        private static final long serialVersionUID = 1;

        NotStartedException(String message, Throwable cause) {
            super(message, cause);
        }
    }

    private final ProcessContext process;

    public HelperCommands(ProcessContext process) {
        this.process = process;
    }

    /** The agent's own environment, which has nothing that was meant for the ranks alone. */
    public Map<String, String> environment() {
        return process.environment();
    }

    /** The soft limit of a tool, and of a rank. */
    public long openFileLimit() {
        return process.spawner().openFileLimit();
    }

    /** Blocks, so never on the loop's thread. The command begins with a path. */
    public Output run(List<String> command, Map<String, String> environment, long limitMillis) throws IOException {
        return start(command, environment, limitMillis).finish();
    }

    /** As {@link #run}, for a tool that goes on until its input ends. The caller must call {@link Running#finish}. */
    public Running start(List<String> command, Map<String, String> environment, long limitMillis) throws IOException {
        Descriptors.Pair input = Descriptors.pipe();
        Descriptors.Pair output;
        try {
            output = Descriptors.pipe();
        } catch (Errno none) {
            input.close();
            throw none;
        }
        var running = new Running(command.getFirst(), input.writer(), output.reader());
        process.loop().execute(() -> {
            try {
                spawn(
                        command,
                        environment,
                        limitMillis,
                        List.of(input.reader(), output.writer(), output.writer()),
                        running);
            } catch (Errno refusal) {
                running.exit.completeExceptionally(refusal);
            } finally {
                Descriptors.close(input.reader());
                Descriptors.close(output.writer());
            }
        });
        return running;
    }

    /** A tool that has been started. */
    public static final class Running {
        private final String name;
        private final int input;
        private final int output;
        private final StringBuilder text = new StringBuilder();
        private final CompletableFuture<Integer> pid = new CompletableFuture<>();
        private final CompletableFuture<Exit> exit = new CompletableFuture<>();

        private Running(String name, int input, int output) {
            this.name = name;
            this.input = input;
            this.output = output;
        }

        /** Returns all that it has printed, once that holds the mark. Null if it ends first. */
        public @Nullable String readThrough(String mark) throws IOException {
            while (text.indexOf(mark) < 0) {
                byte[] bytes = Descriptors.readBlocking(output, READ_BYTES);
                if (bytes.length == 0 || text.length() > MAX_OUTPUT_BYTES) {
                    return null;
                }
                text.append(ByteText.of(bytes));
            }
            return text.toString();
        }

        /** Only for a tool that has printed something. */
        public int pid() {
            return pid.join();
        }

        /** Ends its input, and waits for its exit. */
        public Output finish() throws IOException {
            Descriptors.close(input);
            try {
                text.append(ByteText.of(Descriptors.readToEnd(output, MAX_OUTPUT_BYTES)));
                return new Output(exit.join(), text.toString());
            } catch (CompletionException refused) {
                Errno cause = (Errno) Objects.requireNonNull(refused.getCause());
                String why = cause.code() == Errno.EAGAIN
                        ? "the limit on processes (ulimit -u) is reached"
                        : cause.getMessage();
                throw new NotStartedException("cannot run " + name + ": " + why, refused);
            } finally {
                Descriptors.close(output);
            }
        }
    }

    /** For a plug-in that starts a process in another way. Use its spawner only on its loop. */
    public ProcessContext process() {
        return process;
    }

    private void spawn(
            List<String> command,
            Map<String, String> environment,
            long limitMillis,
            List<Integer> descriptors,
            Running running)
            throws Errno {
        int pid = process.spawner()
                .startHelper(command, ProcessContext.entries(environment), descriptors, running.exit::complete);
        running.pid.complete(pid);
        Timers.Timer limit = process.loop().after(limitMillis, () -> Signal.KILL.sendToGroup(pid));
        var _ = running.exit.thenRun(() -> {
            limit.cancel();
            // What the tool left running would keep the pipe open.
            Signal.KILL.sendToGroup(pid);
        });
    }
}
