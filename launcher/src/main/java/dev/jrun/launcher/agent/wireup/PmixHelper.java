package dev.jrun.launcher.agent.wireup;

import dev.jrun.env.RankEnvironment;
import dev.jrun.launcher.base.loop.KillOnClosePipe;
import dev.jrun.launcher.base.loop.Timers.Timer;
import dev.jrun.launcher.base.process.Descendants;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Sockets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A process that runs libpmix for one job after another. It outlives those jobs' threads, so the home loop starts and
 * ends it. Whoever takes it out of the pool owns it, and must keep or retire it, once.
 */
final class PmixHelper {
    private static final int MAX_IDLE = 2;
    private static final long IDLE_LIMIT_MILLIS = 180_000;
    private static final IdlePool<Kind, PmixHelper> POOL = new IdlePool<>(MAX_IDLE);

    /** What a started server can't change. None of a job's variables reach it, and it keeps no files. */
    record Kind(
            List<String> libraryCandidates,
            String stores,
            boolean faultTolerant,
            String hostName,
            List<String> variables) {}

    private final ProcessContext home;
    private final Kind kind;
    private final int socket;
    private volatile int pid;
    private volatile @Nullable Errno startError;
    private volatile boolean served;
    private volatile long keptAtMillis;

    // These belong to the home loop.
    private @Nullable KillOnClosePipe killOnClose;
    private Timer idleCheck = Timer.NONE;

    private PmixHelper(ProcessContext home, Kind kind, int socket) {
        this.home = home;
        this.kind = kind;
        this.socket = socket;
    }

    /** Returns an idle helper or a new one. A new helper's socket queues requests while it boots, and closes if it fails. */
    static PmixHelper borrow(ProcessContext home, Kind kind) throws Errno {
        PmixHelper idle = POOL.take(kind);
        if (idle != null) {
            return idle;
        }
        Descriptors.Pair ends = Sockets.pair();
        var helper = new PmixHelper(home, kind, ends.reader());
        home.loop().execute(() -> helper.start(ends.writer()));
        return helper;
    }

    /** Lent with the helper. Only {@link #retire} closes it. */
    int socket() {
        return socket;
    }

    int pid() {
        return pid;
    }

    @Nullable
    Errno startError() {
        return startError;
    }

    boolean hasServed() {
        return served;
    }

    void keep() {
        served = true;
        keptAtMillis = home.loop().nowMillis();
        PmixHelper displaced = POOL.put(kind, this);
        if (displaced != null) {
            displaced.retire();
        }
    }

    void retire() {
        home.loop().execute(() -> {
            idleCheck.cancel();
            if (killOnClose != null) {
                killOnClose.cut();
            }
            Descriptors.close(socket);
        });
    }

    private void start(int itsEnd) {
        try {
            var environment = new ArrayList<>(kind.variables());
            environment.addAll(
                    List.of("PATH=/usr/bin:/bin", RankEnvironment.AGENT_MARK + "=" + Descendants.HELPER_MARK));
            var tie = new KillOnClosePipe(home.loop());
            killOnClose = tie;
            pid = home.spawner()
                    .startHelper(
                            List.of(home.jrunPath(), PmixHelperProcess.FLAG),
                            environment,
                            List.of(itsEnd, Descriptors.STDERR, Descriptors.STDERR),
                            _ -> retireIfIdle());
            tie.tieTo(pid);
            idleCheck = home.loop().after(IDLE_LIMIT_MILLIS, this::checkIdleTime);
        } catch (Errno error) {
            startError = error;
        } finally {
            Descriptors.close(itsEnd);
        }
    }

    private boolean retireIfIdle() {
        boolean idle = POOL.remove(this);
        if (idle) {
            retire();
        }
        return idle;
    }

    /** A helper has one idle timer for all its life, so that no job has to wake the home loop. */
    private void checkIdleTime() {
        long leftMillis = keptAtMillis + IDLE_LIMIT_MILLIS - home.loop().nowMillis();
        if (leftMillis > 0 || !retireIfIdle()) {
            idleCheck = home.loop().after(leftMillis > 0 ? leftMillis : IDLE_LIMIT_MILLIS, this::checkIdleTime);
        }
    }
}
