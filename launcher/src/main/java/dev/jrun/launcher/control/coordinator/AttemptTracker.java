package dev.jrun.launcher.control.coordinator;

import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.loop.Timers;
import dev.jrun.launcher.net.link.Link;
import dev.jrun.launcher.net.protocol.Message;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps a job's {@link AttemptStatus}. Owned by the loop's thread. */
final class AttemptTracker implements AttemptStatus {
    /** A cut-off agent exits within 2.5 s of noticing, and may notice one heartbeat later than its parent does. */
    static final long ORPHAN_MILLIS = 4_000;

    private final Timers timers;
    private final FirstCause cause;
    private final Runnable timeOut;
    private final List<Integer> lostHosts = new ArrayList<>();
    private final Set<Integer> faultyHosts = new LinkedHashSet<>();
    private final IdentityHashMap<Failure, Integer> hostOfFailure = new IdentityHashMap<>();
    private final List<String> details = new ArrayList<>();
    private long quietAtMillis;
    private long timeoutAtMillis = Long.MAX_VALUE;
    private boolean warned;

    AttemptTracker(Timers timers, FirstCause cause, Runnable timeOut) {
        this.timers = timers;
        this.cause = cause;
        this.timeOut = timeOut;
        quietAtMillis = timers.nowMillis();
    }

    void failed(int host, Failure failure) {
        hostOfFailure.put(failure, host);
    }

    void unreachable(List<Integer> hosts) {
        lostHosts.addAll(hosts);
    }

    /** Nothing is known of the hosts behind the lost one: any may have just fallen silent, with all its wait ahead. */
    void lost(Message.Lost lost, long lostAfterMillis) {
        lostHosts.add(lost.hosts().getFirst());
        long unawareMillis =
                lost.hosts().size() > 1 ? Link.longestUnawareMillis(lostAfterMillis) : lost.unawareMillis();
        quietAtMillis = Math.max(quietAtMillis, timers.nowMillis() + unawareMillis + ORPHAN_MILLIS);
    }

    @Override
    public @Nullable Failure restartBlocker() {
        return cause.restartBlocker();
    }

    @Override
    public List<Integer> lostHosts() {
        return lostHosts.stream().distinct().toList();
    }

    @Override
    public long lingerMillis() {
        return quietAtMillis - timers.nowMillis();
    }

    @Override
    public void timeOutAfter(long millis) {
        timeoutAtMillis = Math.min(timeoutAtMillis, timers.nowMillis() + millis);
        timers.after(millis, timeOut);
    }

    @Override
    public long millisUntilTimeout() {
        return timeoutAtMillis == Long.MAX_VALUE ? Long.MAX_VALUE : timeoutAtMillis - timers.nowMillis();
    }

    @Override
    public List<Integer> faultyHosts() {
        return List.copyOf(faultyHosts);
    }

    @Override
    public void markFaulty(int host) {
        faultyHosts.add(host);
    }

    @Override
    public int hostOfCause() {
        return hostOfFailure.getOrDefault(cause.failure(), -1);
    }

    @Override
    public void clearHostOfCause() {
        hostOfFailure.remove(cause.failure());
    }

    @Override
    public List<String> details() {
        return List.copyOf(details);
    }

    @Override
    public void addDetails(List<String> lines) {
        details.addAll(lines);
    }

    @Override
    public boolean ranksWereWarned() {
        return warned;
    }

    @Override
    public void noteWarning() {
        warned = true;
    }
}
