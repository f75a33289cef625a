package dev.jrun.launcher.control.load;

import org.jspecify.annotations.Nullable;

/** What one rank used, with the processes that it waited for. Both figures are 0 until it has exited. */
public record RankLoad(int world, int rank, double cpuSeconds, long peakBytes, Times times) {
    /**
     * Where its first thread's time went.
     *
     * @param sampledSeconds 0 if nothing is known of its time in MPI
     * @param queuedShare the share in which it waited for a CPU
     */
    public record Times(double sampledSeconds, double mpiShare, double queuedShare) {
        static final Times UNKNOWN = new Times(0, 0, 0);
    }

    public @Nullable Double mpiShare() {
        return isSampled() ? Math.round(1000 * times.mpiShare()) / 1000.0 : null;
    }

    boolean isSampled() {
        return times.sampledSeconds() > 0;
    }

    String name() {
        return (world == 0 ? "" : world + ".") + rank;
    }
}
