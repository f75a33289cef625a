package dev.jrun.launcher.ring.server;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Tells the ring which jobs this member has started, for jrun ring status. Any thread may call it. */
final class RunningJobs {
    private final RingView ring;
    private final Map<Object, RingView.Claim> byJob = new LinkedHashMap<>();

    RunningJobs(RingView ring) {
        this.ring = ring;
    }

    synchronized void update(Object job, RingView.Claim claim) {
        byJob.put(job, claim);
        ring.announce(List.copyOf(byJob.values()));
    }

    synchronized void remove(Object job) {
        if (byJob.remove(job) != null) {
            ring.announce(List.copyOf(byJob.values()));
        }
    }
}
