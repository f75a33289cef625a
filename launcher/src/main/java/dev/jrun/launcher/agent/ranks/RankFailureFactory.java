package dev.jrun.launcher.agent.ranks;

import dev.jrun.launcher.agent.plugin.AgentPlugins;
import dev.jrun.launcher.agent.plugin.RankOutputTails;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.base.text.LastWords;
import dev.jrun.launcher.plan.job.JobSettings;
import dev.jrun.launcher.plan.job.WorldSpec;
import dev.jrun.posix.libc.Processes.Exit;
import dev.jrun.posix.libc.Signal;
import java.util.List;

/** The message and the status for each way in which a rank can fail. */
final class RankFailureFactory {
    private static final int PLAIN_STDOUT_LINES = 2;

    /** An error that a running rank printed longer ago is one that it has outlived. */
    private static final long RECENT_MILLIS = 60_000;

    private final WorldSpec spec;
    private final Rank rank;

    RankFailureFactory(WorldSpec spec, Rank rank) {
        this.spec = spec;
        this.rank = rank;
    }

    Failure died(Exit exit, OomWatch oom, String hint) {
        int killed = ExitStatus.ofSignal(Signal.KILL.number());
        int status = ExitStatus.of(exit);
        String how = exit.signal() == 0
                ? "exited with status " + status
                : "was killed by " + Signal.describe(exit.signal()) + (exit.dumpedCore() ? " (core dumped)" : "");
        // A wrapper script passes its killed child's fate on as a status.
        return status == killed && oom.explainsDeath()
                ? survivable(
                        status,
                        how + ": out of memory, by its cgroup's count of kills",
                        "Ask for more memory, or run fewer ranks on each host.")
                : survivable(status, how, hint);
    }

    Failure didNotFinalize(String call) {
        return survivable(
                ExitStatus.EXITED_EARLY,
                "exited with status 0 without calling " + call,
                "Call " + call + " on every path that ends the program.");
    }

    Failure touchedTerminal() {
        return fatal(
                ExitStatus.JRUN_FAILED,
                "was stopped for using the terminal, /dev/tty, which ranks don't have",
                "Have it read stdin instead. If it asks for a password, set it up to need none.");
    }

    Failure exitedEarly(boolean joined) {
        if (rank.failed) {
            return fatal(ExitStatus.EXITED_EARLY, "is gone, and the other ranks can't start without it", "");
        }
        return joined
                ? fatal(ExitStatus.EXITED_EARLY, "exited with status 0 while other ranks wait for it in a barrier", "")
                : fatal(
                        ExitStatus.EXITED_EARLY,
                        "exited with status 0 before MPI_Init, while other ranks wait for it there",
                        "Every rank must call MPI_Init, also one that has no work.");
    }

    /** For a rank that Charm++ ranks wait for, which has exited or run out of time. */
    Failure neverConnected() {
        if (rank.running) {
            long limitMillis = spec.settings().startTimeoutMillis();
            return fatal(
                    ExitStatus.JRUN_FAILED,
                    "has not checked in as a Charm++ rank after "
                            + Format.seconds(
                                    limitMillis == JobSettings.UNSET
                                            ? JobSettings.DEFAULT_CHECK_IN_MILLIS
                                            : limitMillis),
                    "Find what holds the program up, or allow more time with ++timeout.");
        }
        return rank.failed
                ? exitedEarly(false)
                : fatal(
                        ExitStatus.EXITED_EARLY,
                        "exited with status 0 without checking in, while other Charm++ ranks wait for it",
                        "Check that every rank runs the Charm++ program.");
    }

    Failure aborted(int code, String message) {
        return fatal(
                ExitStatus.ofAbort(code),
                "aborted the job with code " + code + (message.isEmpty() ? "" : ": " + message),
                "");
    }

    Failure cannotBeServed(String message, String hint) {
        return fatal(ExitStatus.JRUN_FAILED, message, hint);
    }

    RankOutputTails.Rank outputTails() {
        return new RankOutputTails.Rank(
                spec.describeRank(rank.number),
                spec.isSpawned() ? -1 : spec.job().programOf(rank.number),
                rank.reportedAsCause || rank.signal != 0,
                rank.signal,
                String.join(
                        "\n",
                        rank.stdout.lastText(!rank.running),
                        rank.stderr.lastText(!rank.running),
                        rank.abortMessage),
                rank.pid,
                rank.running ? rank.stdout.textIfNewerThan(RECENT_MILLIS) : "",
                rank.running ? rank.stderr.textIfNewerThan(RECENT_MILLIS) : "");
    }

    /** A spawned rank is connected to its spawner, which could not finalize without it. */
    private Failure survivable(int status, String how, String hint) {
        return failure(status, how, hint, !spec.isSpawned());
    }

    private Failure fatal(int status, String how, String hint) {
        return failure(status, how, hint, false);
    }

    private Failure failure(int status, String how, String hint, boolean survivable) {
        String name = spec.describeRank(rank.number);
        String stderr = rank.stderr.lastText(true);
        String stdout = rank.stdout.lastText(true);
        LastWords onStderr = LastWords.of(stderr);
        LastWords onStdout = LastWords.of(stdout);
        // Other lines of stdout are too often of errors that were handled.
        String lastOutput =
                (onStdout.tracesInPlaceOf(onStderr) ? stdout + "\n" : "") + stderr + "\n" + rank.abortMessage;
        // A silent death shouldn't wait for the catalogue to load.
        boolean secondary = !lastOutput.isBlank() && AgentPlugins.blamesPeer(lastOutput);
        return new Failure(
                status,
                name + " " + how,
                onStderr.lines(),
                hint,
                name,
                survivable,
                secondary,
                stdoutLines(onStdout, onStderr.lines().isEmpty()));
    }

    /** Many programs print their errors on stdout. Other lines there count only if the rank gave up and said no more. */
    private List<String> stdoutLines(LastWords words, boolean stderrIsSilent) {
        List<String> errors = words.errorLines();
        // A shell or a JVM gives a signal's number as a status.
        boolean gaveUp =
                rank.exit == null ? rank.aborted : rank.exit.status() != 0 && !isSignalsStatus(rank.exit.status());
        List<String> all = words.lines();
        return errors.isEmpty() && stderrIsSilent && gaveUp
                ? all.subList(Math.max(0, all.size() - PLAIN_STDOUT_LINES), all.size())
                : errors;
    }

    private static boolean isSignalsStatus(int status) {
        return status > ExitStatus.ofSignal(0) && status <= ExitStatus.ofSignal(Signal.values().length);
    }
}
