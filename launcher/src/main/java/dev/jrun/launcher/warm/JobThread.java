package dev.jrun.launcher.warm;

import dev.jrun.launcher.job.Launch;
import dev.jrun.launcher.loop.EventLoop;
import dev.jrun.launcher.tree.Connector;
import dev.jrun.posix.libc.Errno;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The thread and loop of one job in a member, and what the member's own loop may ask of it. */
final class JobThread {
    private final Ring ring;
    private final EventLoop loop;
    private @Nullable RingConnector connector;
    private Consumer<Ring.Member> onLost = _ -> {};
    private Runnable onDismissal = () -> {};
    private volatile int rankCount;

    /** On the job's own thread. */
    JobThread(Ring ring) throws Errno {
        this.ring = ring;
        loop = new EventLoop();
    }

    EventLoop loop() {
        return loop;
    }

    Connector connector(Launch launch, CallersLimits limits, Map<String, String> givenContacts) {
        connector = new RingConnector(loop, ring, launch.settings(), limits, givenContacts);
        return connector;
    }

    /** The job has so many ranks on this host. */
    void runs(int ranks) {
        rankCount = ranks;
    }

    void onLost(Consumer<Ring.Member> handler) {
        onLost = handler;
    }

    void onDismissal(Runnable handler) {
        onDismissal = handler;
    }

    /** For any thread. */
    int rankCount() {
        return rankCount;
    }

    /** For any thread. */
    void lost(Ring.Member member) {
        loop.execute(() -> {
            if (connector != null) {
                connector.lost(member);
            }
            onLost.accept(member);
        });
    }

    /** For any thread: the member is leaving, so the job is to end. */
    void dismiss() {
        loop.execute(() -> onDismissal.run());
    }

    /** For any thread: the job's processes are killed now. */
    void abandon() {
        loop.execute(() -> {
            throw new Client.Gone();
        });
    }
}
