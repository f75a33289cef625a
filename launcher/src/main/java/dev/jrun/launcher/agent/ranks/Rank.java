package dev.jrun.launcher.agent.ranks;

import dev.jrun.launcher.base.loop.KillOnClosePipe;
import dev.jrun.posix.libc.Processes.Exit;
import org.jspecify.annotations.Nullable;

/** A rank that has been started. It leads a process group, whose id is its own. */
final class Rank {
    final int number;
    final int pid;
    final RankOutput stdout;
    final RankOutput stderr;
    final KillOnClosePipe killPipe;
    boolean running = true;

    @Nullable
    Exit exit;

    boolean failed;
    /** Reported as a reason to end the job, which a rank may outlive: a rank that aborts waits to be ended. */
    boolean reportedAsCause;
    /** The signal that killed the rank, or 0. Also 0 if jrun sent the signal. */
    int signal;

    boolean aborted;
    String abortMessage = "";

    /** The rank's stdin as /proc names it, or empty if the rank doesn't get jrun's input. */
    String stdinName = "";

    Rank(int number, int pid, RankOutput stdout, RankOutput stderr, KillOnClosePipe killPipe) {
        this.number = number;
        this.pid = pid;
        this.stdout = stdout;
        this.stderr = stderr;
        this.killPipe = killPipe;
    }
}
