package dev.jrun.launcher.control.load;

import dev.jrun.launcher.base.process.ProcessInfo;
import dev.jrun.launcher.control.inspect.RankProcess;
import org.jspecify.annotations.Nullable;

/**
 * A rank as {@code jrun ps} shows it. The pid, program and state are those of the process that does its work, and the
 * rest is the sum over all its processes.
 *
 * @param session that of its first process, or 0 if it has exited
 * @param cpuPercent of one CPU, just now
 * @param memoryBytes resident
 * @param mpiShare of its time, just now, if that is known
 */
public record RankUsage(
        int world,
        int rank,
        String host,
        int pid,
        int session,
        String program,
        String state,
        int cpuPercent,
        double cpuSeconds,
        long memoryBytes,
        @Nullable Double mpiShare) {
    private static final double TICKS_PER_SECOND = 100;

    record Sample(long ticks, long atNanos) {
        static Sample of(RankProcess process) {
            long ticks = 0;
            for (ProcessInfo member : process.family()) {
                ProcessInfo now = ProcessInfo.of(member.pid());
                ticks += (now == null ? member : now).cpuTicks();
            }
            return new Sample(ticks, System.nanoTime());
        }
    }

    static RankUsage of(RankProcess process, String host, Sample before, @Nullable Double mpiShare) {
        Sample now = Sample.of(process);
        double usedSeconds = Math.max(0, now.ticks() - before.ticks()) / TICKS_PER_SECOND;
        long kibibytes = 0;
        for (ProcessInfo member : process.family()) {
            String resident = RankProcess.status(member.pid(), "VmRSS");
            kibibytes += resident.isEmpty() ? 0 : Long.parseLong(resident);
        }
        return new RankUsage(
                process.rank().world(),
                process.rank().number(),
                host,
                process.pid(),
                process.family().isEmpty() ? 0 : process.family().getFirst().session(),
                process.name(),
                process.state(),
                (int) Math.round(100 * usedSeconds * 1e9 / (now.atNanos() - before.atNanos())),
                now.ticks() / TICKS_PER_SECOND,
                kibibytes << 10,
                mpiShare);
    }
}
