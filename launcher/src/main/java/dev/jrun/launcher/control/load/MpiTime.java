package dev.jrun.launcher.control.load;

import dev.jrun.posix.libc.CpuSamples;

/**
 * Adds up a thread's time in MPI, interval by interval. The kernel says how long the thread was busy, and the samples say
 * with what.
 *
 * <p>Most kernels give no samples of their own time, where an MPI library spins on poll or sched_yield. That time is divided as
 * the samples at system calls are. Those are few, so intervals are pooled until the thread has run long enough to have some. A
 * pool with no evidence is taken to be like the one before.
 */
final class MpiTime {
    private static final long POOL_NANOS = 90 * CpuSamples.PERIOD_NANOS;

    private Tally samples = new Tally();
    private Tally calls = new Tally();
    private long pooledRanNanos;
    private long pooledBusyNanos;
    private double kernelShare;
    private double sleepShare;
    private double mpiNanos;
    private long totalNanos;

    private static final class Tally {
        private int count;
        private int inMpi;

        void add(boolean isInMpi) {
            count++;
            inMpi += isInMpi ? 1 : 0;
        }

        double shareOr(double fallback) {
            return count == 0 ? fallback : (double) inMpi / count;
        }
    }

    void addSample(boolean isInMpi, boolean atSystemCall) {
        samples.add(isInMpi);
        if (atSystemCall) {
            calls.add(isInMpi);
        }
    }

    void sleepsIn(boolean mpi) {
        sleepShare = mpi ? 1 : 0;
    }

    void endInterval(long nanos, long ranNanos, long waitedNanos) {
        long busyNanos = Math.min(nanos, ranNanos + waitedNanos);
        mpiNanos += (nanos - busyNanos) * sleepShare;
        totalNanos += nanos;
        pooledRanNanos += ranNanos;
        pooledBusyNanos += busyNanos;
        if (pooledRanNanos >= POOL_NANOS) {
            mpiNanos += pooledMpiNanos();
            kernelShare = pooledKernelShare();
            samples = new Tally();
            calls = new Tally();
            pooledRanNanos = 0;
            pooledBusyNanos = 0;
        }
    }

    private double pooledMpiNanos() {
        double seen = Math.min(1, (double) samples.count * CpuSamples.PERIOD_NANOS / Math.max(1, pooledRanNanos));
        return pooledBusyNanos * (seen * samples.shareOr(0) + (1 - seen) * pooledKernelShare());
    }

    private double pooledKernelShare() {
        return calls.shareOr(samples.shareOr(kernelShare));
    }

    long totalNanos() {
        return totalNanos;
    }

    double share() {
        return (mpiNanos + pooledMpiNanos()) / Math.max(1, totalNanos);
    }
}
