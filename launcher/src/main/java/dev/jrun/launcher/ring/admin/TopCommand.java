package dev.jrun.launcher.ring.admin;

import dev.jrun.launcher.base.error.DirectOutput;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.ReportLines;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.control.load.Bars;
import dev.jrun.launcher.control.run.JobRunner;
import dev.jrun.launcher.control.socket.ControlRequest.Verb;
import dev.jrun.launcher.control.socket.JobStatus;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Signal;
import dev.jrun.posix.libc.Terminals;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@code jrun top}: asks a job again and again, and draws its answer. Owned by the loop's thread. */
final class TopCommand {
    /** The terminal's second screen, with no cursor and no wrapping of lines. */
    private static final String ENTER = "\033[?1049h\033[?25l\033[?7l";

    static final String LEAVE = "\033[?7h\033[?25h\033[?1049l";
    private static final char CTRL_C = 3;
    private static final long PAUSE_MILLIS = 250;

    private final JobRunner runner;
    private final KnownJobs known;
    private final KnownJobs.Job job;
    private final EventLoop loop;
    private final TopScreen screen;
    private @Nullable Keyboard keyboard;
    private @Nullable JobStatus status;
    private boolean jobHasEnded;

    TopCommand(JobRunner runner, KnownJobs known, KnownJobs.Job job, String sortKey) {
        this.runner = runner;
        this.known = known;
        this.job = job;
        loop = runner.process().loop();
        Map<String, String> environment = runner.caller().environment();
        screen = new TopScreen(
                sortKey, Bars.forLocale(environment), ReportLines.wantsColour(Descriptors.STDOUT, environment));
    }

    int run() {
        if (Terminals.size(Descriptors.STDOUT) == null
                || Terminals.size(Descriptors.STDIN) == null
                || runner.caller().environment().getOrDefault("TERM", "dumb").equals("dumb")) {
            KnownJobs.Answer answer = known.call(Verb.TOP, List.of(job), null).getFirst();
            var _ = answer.replyOrThrow();
            return DirectOutput.print(String.join("\n", screen.whole(answer.status())) + "\n");
        }
        runner.client().deliverSignals(signal -> {
            if (signal == Signal.INT || signal == Signal.TERM || signal == Signal.HUP) {
                loop.stop(signal == Signal.INT ? ExitStatus.SUCCESS : ExitStatus.ofSignal(signal.number()));
            }
        });
        int exitStatus;
        try (var keys = new Keyboard(loop, CTRL_C, this::typed)) {
            keyboard = keys;
            DirectOutput.print(ENTER);
            keys.readMore();
            ask(Verb.PS);
            exitStatus = loop.run();
        } finally {
            write(LEAVE);
        }
        if (jobHasEnded) {
            DirectOutput.say(List.of("job " + job.id() + " has ended"));
        }
        return exitStatus;
    }

    private void ask(Verb verb) {
        known.ask(verb, job, null, answer -> {
            jobHasEnded = answer.isGone();
            if (jobHasEnded) {
                loop.stop(ExitStatus.SUCCESS);
            } else {
                status = answer.status();
                draw();
                loop.after(PAUSE_MILLIS, () -> ask(Verb.TOP));
            }
        });
    }

    private void typed(String keys) {
        if (keys.isEmpty() || keys.contains("q")) {
            loop.stop(ExitStatus.SUCCESS);
            return;
        }
        screen.take(keys);
        draw();
        Objects.requireNonNull(keyboard).readMore();
    }

    private void draw() {
        Terminals.Size size = Terminals.size(Descriptors.STDOUT);
        if (status != null && size != null) {
            List<String> lines = screen.fitted(
                    status, size.rows() == 0 ? 24 : size.rows(), size.columns() == 0 ? 80 : size.columns());
            write("\033[H\033[K" + String.join("\n\033[K", lines) + "\033[J");
        }
    }

    private void write(String text) {
        try {
            Descriptors.writeFully(Descriptors.STDOUT, ByteText.bytes(text));
        } catch (Errno hungUp) {
            loop.stop(ExitStatus.ofSignal(Signal.HUP.number()));
        }
    }
}
