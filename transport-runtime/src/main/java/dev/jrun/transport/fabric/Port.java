package dev.jrun.transport.fabric;

import java.util.Map;

/**
 * One port of a {@link Device}. A text that the host doesn't give is empty, and a number {@link #UNKNOWN}.
 *
 * @param name as UCX spells it, such as mlx5_0:1
 * @param state DOWN, INIT, ARMED or ACTIVE
 * @param physicalState such as Polling, Disabled or LinkUp
 * @param rate such as "100 Gb/sec (4X EDR)"; a port that is down has one too
 * @param linkLayer InfiniBand, which Omni-Path says too, or Ethernet
 * @param subnetManagerLid 0 until one has been seen; it stays when the link goes down
 * @param errorCounters totals by the kernel's names, of those that can be read
 */
public record Port(
        String name,
        String state,
        String physicalState,
        String rate,
        String linkLayer,
        long lid,
        long subnetManagerLid,
        Map<String, Long> errorCounters) {

    public static final long UNKNOWN = -1;

    /** ACTIVE_DEFER is an active link that is recovering from an error. */
    public boolean isActive() {
        return state.startsWith("ACTIVE");
    }

    public boolean isInfiniBand() {
        return linkLayer.equals("InfiniBand");
    }

    /** The cable works, but nothing has configured the port. */
    public boolean awaitsSubnetManager() {
        return isInfiniBand() && (state.equals("INIT") || state.equals("ARMED"));
    }
}
