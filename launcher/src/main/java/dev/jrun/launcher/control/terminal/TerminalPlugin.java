package dev.jrun.launcher.control.terminal;

import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.loop.Timers;
import dev.jrun.launcher.base.process.ClientProcess;
import dev.jrun.launcher.base.process.ProcessInfo;
import dev.jrun.launcher.control.coordinator.JobPlugin;
import dev.jrun.posix.libc.Terminals;
import org.jspecify.annotations.Nullable;

/** For --pty: while the ranks run, the user's terminal passes on each key, and the rank's follows its size. Owned by the loop's thread. */
public final class TerminalPlugin implements JobPlugin {
    /** Ctrl-], as in telnet. It takes the place of Ctrl-C, which is the other end's. */
    public static final char ESCAPE_KEY = 0x1d;

    private static final long POLL_MILLIS = 200;
    private static final long RESIZE_MILLIS = 5_000;

    private final ClientProcess client;
    private @Nullable Runnable restore;
    private Terminals.@Nullable Size size;
    private Timers.Timer poll = Timers.Timer.NONE;

    public TerminalPlugin(ClientProcess client) {
        this.client = client;
    }

    @Override
    public void running(JobContext context) {
        size = context.spec().attributes().terminal();
        follow(context);
    }

    /** Polls, since a ring's member gets none of the terminal's signals. */
    private void follow(JobContext context) {
        // In the background the terminal is the shell's.
        if (restore == null && !ProcessInfo.isInBackground(client.pid())) {
            restore = Terminals.passKeys(client.stdin(), ESCAPE_KEY);
        }
        Terminals.Size now = Terminals.size(client.stdin());
        if (now != null && !now.equals(size)) {
            size = now;
            int rank = context.spec().settings().output().terminals().interactiveRank();
            context.queries()
                    .askHost(
                            context.spec().job().placement().hostOf(rank),
                            new ResizeQuery(now.rows(), now.columns()),
                            RESIZE_MILLIS,
                            _ -> {});
        }
        poll = context.timers().after(POLL_MILLIS, () -> follow(context));
    }

    @Override
    public void ending(JobContext context, @Nullable Failure cause) {
        poll.cancel();
        if (restore != null) {
            restore.run();
        }
    }
}
