package dev.jrun.launcher.ring.admin;

import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.loop.Timers;
import dev.jrun.launcher.control.run.JobRunner;
import dev.jrun.launcher.control.socket.ControlReply;
import dev.jrun.launcher.control.socket.ControlRequest.Verb;
import dev.jrun.launcher.control.terminal.DebugQuery;
import dev.jrun.launcher.control.terminal.DebugQuery.Step;
import dev.jrun.launcher.control.terminal.TerminalPlugin;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.RandomBytes;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Signal;
import dev.jrun.posix.libc.Terminals;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** {@code jrun debug}: joins the caller's terminal to a gdb on the host of a rank. Owned by the loop's thread. */
final class DebugCommand {
    private static final long KEEP_ALIVE_MILLIS = 5_000;

    private final JobRunner runner;
    private final KnownJobs known;
    private final KnownJobs.Job job;
    private final int rank;
    private final List<String> gdbArguments;
    private final String session;
    private boolean lineIsOpen;
    private Timers.Timer keepAlive = Timers.Timer.NONE;
    private @Nullable Keyboard keyboard;
    private KnownJobs.@Nullable Answer failed;

    DebugCommand(JobRunner runner, KnownJobs known, KnownJobs.Job job, List<String> rankAndArguments) throws Errno {
        session = RandomBytes.hex(8);
        this.runner = runner;
        this.known = known;
        this.job = job;
        rank = Integer.parseInt(rankAndArguments.getFirst());
        gdbArguments = rankAndArguments.subList(1, rankAndArguments.size());
    }

    /** Returns gdb's status. */
    int run() {
        EventLoop loop = runner.process().loop();
        runner.client().deliverSignals(signal -> {
            if (signal == Signal.INT || signal == Signal.TERM || signal == Signal.HUP) {
                send(Step.HANG_UP, "", _ -> {});
            }
        });
        int status;
        boolean isBatch = gdbArguments.contains("-batch") || gdbArguments.contains("--batch");
        try (Keyboard keys = isBatch ? null : new Keyboard(loop, TerminalPlugin.ESCAPE_KEY, this::type)) {
            keyboard = keys;
            send(Step.START, "", _ -> {
                if (keys != null) {
                    keys.readMore();
                }
                read();
            });
            status = loop.run();
        }
        if (failed != null) {
            var _ = failed.replyOrThrow();
        }
        return status;
    }

    /** Keys keep their order, since the next are read only when these have arrived. */
    private void type(String keys) {
        // An empty line would repeat gdb's last command.
        String atEnd = lineIsOpen ? "\nquit\ny\n" : "quit\ny\n";
        lineIsOpen = !keys.endsWith("\n");
        send(
                Step.TYPE,
                keys.isEmpty() ? atEnd : keys,
                _ -> Objects.requireNonNull(keyboard).readMore());
    }

    /** A pager may take its time, so a side thread writes, and the session is kept alive meanwhile. */
    private void read() {
        EventLoop loop = runner.process().loop();
        send(
                Step.READ,
                "",
                output -> loop.startSideThread("output", () -> {
                    boolean isRead = isShown(output.text());
                    loop.execute(() -> goOn(output.status(), isRead));
                }));
        keepAlive.cancel();
        keepAliveLater();
    }

    private void keepAliveLater() {
        keepAlive = runner.process().loop().after(KEEP_ALIVE_MILLIS, () -> send(Step.TYPE, "", _ -> keepAliveLater()));
    }

    private void goOn(@Nullable Integer status, boolean isRead) {
        if (status != null) {
            runner.process().loop().stop(status);
        } else if (isRead) {
            read();
        } else {
            send(Step.HANG_UP, "", _ -> runner.process().loop().stop(ExitStatus.ofSignal(Signal.PIPE.number())));
        }
    }

    private static boolean isShown(String text) {
        try {
            Descriptors.writeFully(Descriptors.STDOUT, ByteText.bytes(text));
            return true;
        } catch (Errno readerHasGone) {
            return false;
        }
    }

    private void send(Step step, String keys, Consumer<DebugQuery.Output> then) {
        Terminals.Size size = Terminals.size(Descriptors.STDOUT);
        var arguments = new ArrayList<String>();
        if (step == Step.START) {
            arguments.add(size == null ? "dumb" : runner.caller().environment().getOrDefault("TERM", "dumb"));
            arguments.addAll(gdbArguments);
        }
        var request = new DebugQuery(
                step,
                session,
                rank,
                keys,
                size == null ? 0 : size.rows(),
                size == null ? 0 : size.columns(),
                arguments);
        known.ask(Verb.DEBUG, job, request, answer -> {
            ControlReply reply = answer.result().reply();
            if (reply != null && reply.debug() != null) {
                then.accept(reply.debug());
            } else if (step == Step.START || step == Step.READ) {
                failed = answer;
                runner.process().loop().stop(ExitStatus.JRUN_FAILED);
            }
        });
    }
}
