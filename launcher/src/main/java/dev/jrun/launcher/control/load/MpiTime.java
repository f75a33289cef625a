package dev.jrun.launcher.control.load;

import dev.jrun.posix.libc.CpuSamples;

/**
 * Adds up a thread's time in MPI, interval by interval. The kernel says how long the thread was busy, and the samples say
 * with what.
 *
 * <p>Most kernels give no samples of their own time, where an MPI library spins on poll or sched_yield. That time is divided as
 * the samples at system calls are. An interval with no evidence is taken to be like the one before.
 */
final class MpiTime {
    private int samples;
    private int inMpi;
    private int calls;
    private int callsInMpi;
    private double ownShare;
    private double kernelShare;
    private double sleepShare;
    private double mpiNanos;
    private long totalNanos;

    void addSample(boolean isInMpi, boolean atSystemCall) {
        samples++;
        inMpi += isInMpi ? 1 : 0;
        calls += atSystemCall ? 1 : 0;
        callsInMpi += atSystemCall && isInMpi ? 1 : 0;
    }

    void sleepsIn(boolean mpi) {
        sleepShare = mpi ? 1 : 0;
    }

    void endInterval(long nanos, long ranNanos, long waitedNanos) {
        if (samples > 0) {
            ownShare = (double) inMpi / samples;
            kernelShare = calls > 0 ? (double) callsInMpi / calls : ownShare;
        }
        double seen = Math.min(1, (double) samples * CpuSamples.PERIOD_NANOS / Math.max(1, ranNanos));
        long busyNanos = Math.min(nanos, ranNanos + waitedNanos);
        mpiNanos += busyNanos * (seen * ownShare + (1 - seen) * kernelShare) + (nanos - busyNanos) * sleepShare;
        totalNanos += nanos;
        samples = 0;
        inMpi = 0;
        calls = 0;
        callsInMpi = 0;
    }

    long totalNanos() {
        return totalNanos;
    }

    double share() {
        return mpiNanos / Math.max(1, totalNanos);
    }
}
