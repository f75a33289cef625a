package dev.jrun.launcher.control.load;

import dev.jrun.launcher.base.process.ProcessInfo;
import dev.jrun.launcher.base.process.SchedulerTimes;
import dev.jrun.posix.libc.Affinity;
import dev.jrun.posix.libc.CpuSamples;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.BitSet;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** Watches the first thread of the process that does one rank's work. Owned by the sampling thread. */
final class RankSampler implements AutoCloseable {
    private static final int SLEEPING_STACK_BYTES = 2048;

    /** A thread that slept for less of an interval is not asked where. */
    private static final double LEAST_SLEEP = 0.1;

    private final MpiTime time = new MpiTime();
    private CodeMap code = new CodeMap("");
    private @Nullable CpuSamples samples;
    private SchedulerTimes last = new SchedulerTimes(0, 0);
    private BitSet cpus = new BitSet();
    private String refusal = "";
    private boolean mayReadCode;
    private int pid;
    private long lastNanos;
    private long watchedNanos;
    private long queuedNanos;

    /** Whether its MPI program is known, and still runs. */
    boolean followsMpi() {
        return pid != 0 && code.hasMpi();
    }

    /** Call it again while the process has no MPI library, since a script may yet start or load one. */
    void follow(int process) {
        if (process != pid) {
            close();
            pid = process;
            last = SchedulerTimes.of(Integer.toString(pid));
            lastNanos = System.nanoTime();
        }
        code = CodeMap.of(pid);
        readCpus();
        try {
            if (samples == null && code.hasMpi()) {
                samples = CpuSamples.open(pid);
            }
        } catch (Errno refused) {
            refusal = ProcessInfo.of(pid) == null ? refusal : explain(refused);
        }
    }

    private static String explain(Errno refused) {
        String level =
                FileSystem.readOrEmpty("/proc/sys/kernel/perf_event_paranoid").strip();
        if (refused.code() == Errno.ENOMEM) {
            return "the limit on locked memory (ulimit -l) leaves no room for samples";
        }
        return refused.code() == Errno.EACCES && level.matches("[3-9]")
                ? "the kernel forbids sampling, as kernel.perf_event_paranoid is " + level + " (2 would allow it)"
                : "the kernel forbids sampling (perf_event_open: " + refused.getMessage() + ")";
    }

    /** Ends an interval. */
    void poll() {
        SchedulerTimes now = pid == 0 ? last : SchedulerTimes.of(Integer.toString(pid));
        long nowNanos = System.nanoTime();
        if (pid == 0 || now.ranNanos() < last.ranNanos()) {
            endWithProcess();
            return;
        }
        long nanos = nowNanos - lastNanos;
        long ranNanos = now.ranNanos() - last.ranNanos();
        long waitedNanos = now.waitedNanos() - last.waitedNanos();
        if (samples != null) {
            readSamples(samples);
            if (nanos - ranNanos - waitedNanos > LEAST_SLEEP * nanos) {
                lookAtSleep();
            }
            time.endInterval(nanos, ranNanos, waitedNanos);
        }
        watchedNanos += nanos;
        queuedNanos += waitedNanos;
        last = now;
        lastNanos = nowNanos;
    }

    /** The last interval is left out: nothing tells when in it the process ended. */
    private void endWithProcess() {
        close();
        pid = 0;
    }

    private void readSamples(CpuSamples from) {
        mayReadCode = true;
        from.read(sample -> time.addSample(isInMpi(sample::word, sample.wordCount()), sample.atSystemCall()));
    }

    /** MPI libraries load their parts late. */
    private boolean isInMpi(IntToLongFunction words, int count) {
        if (mayReadCode && !code.knows(words.applyAsLong(0))) {
            mayReadCode = false;
            CodeMap fresh = CodeMap.of(pid);
            code = fresh.hasMpi() ? fresh : code;
        }
        return code.isInMpi(words, count);
    }

    /** The kernel shows the stack pointer of a thread that sleeps, and its memory, without waking it. */
    private void lookAtSleep() {
        String[] fields =
                FileSystem.readOrEmpty("/proc/" + pid + "/syscall").strip().split(" 0x", -1);
        if (fields.length < 3) {
            return;
        }
        try {
            int memory = FileSystem.openWithoutBlocking("/proc/" + pid + "/mem");
            try {
                long stackPointer = Long.parseUnsignedLong(fields[fields.length - 2], 16);
                LongBuffer stack = ByteBuffer.wrap(Descriptors.readAt(memory, stackPointer, SLEEPING_STACK_BYTES))
                        .order(ByteOrder.nativeOrder())
                        .asLongBuffer();
                long[] words = new long[1 + stack.remaining()];
                words[0] = Long.parseUnsignedLong(fields[fields.length - 1], 16);
                stack.get(words, 1, words.length - 1);
                time.sleepsIn(isInMpi(index -> words[index], words.length));
            } finally {
                Descriptors.close(memory);
            }
        } catch (Errno gone) {
            // The next interval finds that the process has ended.
        }
    }

    /** A runtime may bind its process after the start. */
    void readCpus() {
        BitSet allowed = pid == 0 ? cpus : Affinity.of(pid);
        cpus = allowed.isEmpty() ? cpus : allowed;
    }

    BitSet cpus() {
        return cpus;
    }

    /** Why there are no samples although it has an MPI library, or empty. */
    String refusal() {
        return time.totalNanos() > 0 ? "" : refusal;
    }

    boolean usesMpi() {
        return time.totalNanos() > 0 || !refusal.isEmpty();
    }

    RankLoad.Times times() {
        return new RankLoad.Times(
                time.totalNanos() / 1e9, time.share(), (double) queuedNanos / Math.max(1, watchedNanos));
    }

    @Override
    public void close() {
        if (samples != null) {
            samples.close();
            samples = null;
        }
    }
}
