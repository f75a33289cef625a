package dev.jrun.launcher.control.load;

import java.util.List;

/**
 * What a host and its ranks did in some time.
 *
 * @param cpuCount how many CPUs the ranks were allowed, all together
 * @param crowding empty, or which ranks took turns on which CPUs while others idled
 * @param refusal empty, or why some ranks could not be sampled
 */
public record HostLoad(
        String name,
        double seconds,
        List<RankLoad> ranks,
        int cpuCount,
        String crowding,
        String refusal,
        Memory memory,
        Traffic traffic) {
    /** At the moment when it was fullest. {@code ofCgroup} is false for the host's own memory. */
    public record Memory(long usedBytes, long limitBytes, boolean ofCgroup) {
        static final Memory UNKNOWN = new Memory(0, 1, false);

        double share() {
            return (double) usedBytes / limitBytes;
        }
    }

    /** {@code infinibandBytes} is -1 for a host with no active port, or whose ranks use no MPI. */
    public record Traffic(long ethernetSent, long ethernetReceived, long infinibandBytes) {
        static final Traffic UNKNOWN = new Traffic(0, 0, -1);
    }
}
