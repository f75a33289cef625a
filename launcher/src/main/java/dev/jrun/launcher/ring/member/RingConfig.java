package dev.jrun.launcher.ring.member;

import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.net.tcp.TcpContext;
import dev.jrun.launcher.plan.job.JobSettings;
import dev.jrun.posix.libc.Processes;
import java.util.HexFormat;

/**
 * What all members of one ring share. It holds the secret, so it travels only in pipes, links and private sockets.
 *
 * @param allocation the scheduler's job, or empty
 * @param secret in hexadecimal
 * @param idleMillis how long a member that is cut off stays without a job
 * @param home what the host where the ring was started calls itself
 * @param ownerPid the process there with which a private ring ends, or 0
 */
public record RingConfig(
        String name,
        String allocation,
        String secret,
        JobSettings.Ports ports,
        long idleMillis,
        String home,
        int ownerPid) {
    /** With the longest name of a ring, what a socket's name has room for. */
    private static final int MAX_ALLOCATION = 48;

    /** Where the commands find this user's member on this host. */
    public static String socketName(String name, String allocation) {
        return "jrun-ring/" + Processes.uid() + "/"
                + allocation.substring(0, Math.min(allocation.length(), MAX_ALLOCATION)) + "/" + name;
    }

    public TcpContext network(EventLoop loop) {
        return new TcpContext(loop, HexFormat.of().parseHex(secret), ports, Processes.hostName());
    }

    /** Such as "ring 'default' of slurm-12". */
    public static String title(String name, String allocation) {
        return "ring '" + name + "'" + (allocation.isEmpty() ? "" : " of the job " + allocation);
    }
}
