package dev.jrun.launcher.ring.server;

import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.net.tcp.TcpContext;
import dev.jrun.launcher.plan.job.RingHosts;
import dev.jrun.launcher.plan.slots.SlotLedger;
import dev.jrun.scheduler.Host;
import dev.jrun.scheduler.HostSlots;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a member's jobs need of its ring. Any thread may call it. */
public interface RingView {

    /**
     * One host's jrun.
     *
     * @param host as the user named it
     * @param hostName what the host calls itself
     * @param slots the count that was stated for it, or 0
     * @param contact the address of its listener
     * @param named false if it is a member only because the ring was started there, so that no job spreads onto it
     * @param heapBytes the most that its heap can hold
     * @param gpuCount how many GPUs it sees
     */
    record Member(Host host, String hostName, int slots, String contact, boolean named, long heapBytes, int gpuCount) {}

    /**
     * The members at one moment, in the order of the ring.
     *
     * @param cutOff whether half of them or more are lost
     */
    record View(List<Member> living, List<Member> lost, boolean cutOff) {
        public RingHosts hosts() {
            var gpus = new HashMap<String, Integer>();
            living.forEach(member -> gpus.put(Members.hostOf(member).name(), member.gpuCount()));
            return new RingHosts(hostsOf(living), hostsOf(lost), cutOff, gpus);
        }

        private static List<HostSlots> hostsOf(List<Member> members) {
            return members.stream()
                    .filter(Member::named)
                    .map(member -> new HostSlots(
                            Members.hostOf(member), member.slots() == 0 ? HostSlots.UNSTATED : member.slots()))
                    .toList();
        }
    }

    /** A running job, as jrun ring status shows it. {@code ranks} counts them by the name of each {@link Member#host}. */
    record Claim(String jobId, String program, Map<String, Integer> ranks) {}

    String name();

    /** The scheduler's job that the ring was started in, as {@code Schedulers.jobOf} gives it, or empty. */
    String allocation();

    /** Null if a caller with this environment is in the ring's allocation, or like the ring in none. Otherwise why not. */
    @Nullable
    String refusalOf(Map<String, String> environment);

    /** False if a scheduler started this member, or the very command that asked for it. */
    boolean hasOwnLogin();

    View view();

    Member self();

    TcpContext network();

    /** For a job of this member's, on that job's loop. */
    SlotLedger ledgerOn(EventLoop loop);

    /** Gives the ring the claims of all this member's running jobs. It is called at each change, and must be quick. */
    void announce(List<Claim> claims);
}
