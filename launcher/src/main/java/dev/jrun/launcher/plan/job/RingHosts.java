package dev.jrun.launcher.plan.job;

import dev.jrun.scheduler.Host;
import dev.jrun.scheduler.HostSlots;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The hosts that a ring's jobs spread over, as this host's member sees them.
 *
 * @param cutOff whether that member has lost half of the ring or more
 * @param gpus how many each host has, by its name
 */
public record RingHosts(List<HostSlots> living, List<HostSlots> lost, boolean cutOff, Map<String, Integer> gpus) {
    /** Whether the ring is one such host, with no stated count of slots. */
    public boolean isOnly(Predicate<Host> wanted) {
        return lost.isEmpty()
                && living.size() == 1
                && living.getFirst().slots() == HostSlots.UNSTATED
                && wanted.test(living.getFirst().host());
    }
}
