package dev.jrun.launcher.agent;

import dev.jrun.launcher.job.Settings;
import dev.jrun.launcher.loop.Timers;
import dev.jrun.launcher.loop.Timers.Timer;
import dev.jrun.launcher.process.Descendants;
import dev.jrun.launcher.process.ProcessInfo;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Signal;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Deals with processes that still hold output open when all the host's ranks have exited.
 *
 * <p>One that was detached on purpose, by setsid or nohup, is neither waited for nor touched. Any other, such as the
 * tee of a wrapper script, gets the grace to finish and is then killed, so that the job neither hangs nor leaks it.
 */
final class Stragglers {
    private static final long FIRST_POLL_MILLIS = 10;
    private static final long MAX_POLL_MILLIS = 200;

    private final Timers timers;
    private final Collection<Rank> ranks;
    private final Descendants descendants;
    private final Consumer<List<ProcessInfo>> onKill;
    private final Runnable onDone;
    private long graceLeftMillis;
    /** One that computes, as sort and gzip do at the end of their input, gets this much more. */
    private long busyLeftMillis = Settings.DEFAULT_SIGNAL_GRACE_MILLIS;

    private long lastCpuTicks;
    private long pollMillis = FIRST_POLL_MILLIS;
    private boolean killing;
    private Timer timer;

    Stragglers(
            Timers timers,
            Collection<Rank> ranks,
            Descendants descendants,
            long graceMillis,
            Consumer<List<ProcessInfo>> onKill,
            Runnable onDone) {
        this.timers = timers;
        this.ranks = ranks;
        this.descendants = descendants;
        this.graceLeftMillis = graceMillis;
        this.onKill = onKill;
        this.onDone = onDone;
        timer = timers.after(pollMillis, this::check);
    }

    void stop() {
        timer.cancel();
    }

    private void check() {
        List<RankOutput> open = ranks.stream()
                .flatMap(rank -> Stream.of(rank.stdout, rank.stderr))
                .filter(output -> !output.isClosed())
                .toList();
        List<ProcessInfo> holders = holdersOf(open);
        if (holders.isEmpty()) {
            onDone.run();
            return;
        }
        // While the reader stalls, a straggler can't finish however willing it is.
        if (open.stream().noneMatch(RankOutput::isThrottled)) {
            long cpuTicks = holders.stream().mapToLong(ProcessInfo::cpuTicks).sum();
            if (cpuTicks != lastCpuTicks && busyLeftMillis > 0) {
                busyLeftMillis -= pollMillis;
            } else {
                graceLeftMillis -= pollMillis;
            }
            lastCpuTicks = cpuTicks;
        }
        if (graceLeftMillis <= 0) {
            if (!killing) {
                killing = true;
                onKill.accept(holders);
            }
            holders.forEach(holder -> Signal.KILL.sendTo(holder.pid()));
        }
        pollMillis = killing ? FIRST_POLL_MILLIS : Math.min(2 * pollMillis, MAX_POLL_MILLIS);
        timer = timers.after(pollMillis, this::check);
    }

    private List<ProcessInfo> holdersOf(List<RankOutput> open) {
        List<String> fileNames = open.stream().map(RankOutput::fileName).toList();
        int ownSession = Objects.requireNonNull(ProcessInfo.of(Processes.pid())).session();
        return descendants.list().stream()
                .filter(process -> process.session() == ownSession && !process.ignores(Signal.HUP))
                .filter(process -> process.holdsAny(fileNames))
                .toList();
    }
}
