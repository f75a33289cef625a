package dev.jrun.launcher.diag.probe;

import dev.jrun.launcher.base.process.ProcessInfo;
import dev.jrun.launcher.base.process.SchedulerTimes;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Processes;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * How fast one core of a host works. The speeds are those of the best of many short bursts, which other work on the
 * machine leaves alone. What kept the test from running is counted apart.
 *
 * @param stepsPerSecond of a chain of multiplications
 * @param bytesPerSecond copied
 * @param waitedShare of the time, in which the test waited for a CPU
 * @param stoppedShare of the time, in which it neither ran nor waited, as when a hypervisor takes the CPU away
 * @param quota the CPUs that its cgroup may use, and at most 1
 * @param load the host's load average over the last minute
 * @param busy the other processes that used most of the CPU time that it waited for, such as "namd (pid 12)"
 */
public record SpeedTest(
        double stepsPerSecond,
        double bytesPerSecond,
        double waitedShare,
        double stoppedShare,
        double quota,
        double load,
        int cpuCount,
        List<String> busy) {

    private static final long LEAST_NANOS = 700_000_000;
    private static final long MOST_NANOS = 3_000_000_000L;
    /** The compiler's thread gets as much in that time, which is enough for it. */
    private static final long LEAST_CPU_NANOS = 80_000_000;

    private static final int STEPS = 50_000;
    private static final int MEMORY_BYTES = 48 << 20;
    private static final int BURST_BYTES = 1 << 20;
    private static final long NANOS_PER_TICK = 10_000_000;

    private static volatile long sink;

    static SpeedTest run() {
        String load = FileSystem.readOrEmpty("/proc/loadavg").split(" ", 2)[0];
        var memory = new byte[MEMORY_BYTES];
        Map<Integer, ProcessInfo> before = processes();
        SchedulerTimes first = SchedulerTimes.of("thread-self");
        SchedulerTimes last = first;
        long start = System.nanoTime();
        long elapsed = 0;
        long bestSteps = Long.MAX_VALUE;
        long bestCopy = Long.MAX_VALUE;
        // The count ends it where the clock stands still.
        for (int round = 0; round < 2_000 && !isEnough(elapsed, first, last); round++) {
            for (int from = 0; from < MEMORY_BYTES / 2; from += BURST_BYTES) {
                long began = System.nanoTime();
                sink = multiply(sink);
                long between = System.nanoTime();
                System.arraycopy(memory, from, memory, from + MEMORY_BYTES / 2, BURST_BYTES);
                bestCopy = Math.min(bestCopy, Math.max(1, System.nanoTime() - between));
                bestSteps = Math.min(bestSteps, Math.max(1, between - began));
            }
            elapsed = System.nanoTime() - start;
            last = SchedulerTimes.of("thread-self");
        }
        double ran = last.ranNanos() - first.ranNanos();
        long waited = last.waitedNanos() - first.waitedNanos();
        double whole = Math.max(1, elapsed);
        return new SpeedTest(
                1e9 * STEPS / bestSteps,
                1e9 * BURST_BYTES / bestCopy,
                waited / whole,
                ran == 0 ? 0 : Math.max(0, 1 - (ran + waited) / whole),
                CpuQuota.ofThisProcess(),
                load.isEmpty() ? 0 : Double.parseDouble(load),
                Processes.cpuCount(),
                busySince(before, waited));
    }

    private static boolean isEnough(long elapsed, SchedulerTimes first, SchedulerTimes last) {
        long ran = last.ranNanos() - first.ranNanos();
        boolean warm = last.ranNanos() == 0 || ran >= LEAST_CPU_NANOS;
        return Math.max(elapsed, ran) >= (warm ? LEAST_NANOS : MOST_NANOS);
    }

    /** Each step needs the last one's result, so a busy sibling thread of the core slows it little. */
    private static long multiply(long seed) {
        long value = seed;
        for (int step = 0; step < STEPS; step++) {
            value = (value ^ (value >>> 29)) * 6364136223846793005L + 1;
        }
        return value;
    }

    private static List<String> busySince(Map<Integer, ProcessInfo> before, long waitedNanos) {
        var ticks = new HashMap<ProcessInfo, Long>();
        processes().forEach((pid, now) -> {
            long used = now.cpuTicks() - before.getOrDefault(pid, now).cpuTicks();
            if (used > 1 && pid != ProcessHandle.current().pid()) {
                ticks.put(now, used);
            }
        });
        long usedNanos = NANOS_PER_TICK
                * ticks.values().stream().mapToLong(Long::longValue).sum();
        return usedNanos < waitedNanos / 2
                ? List.of()
                : ticks.entrySet().stream()
                        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                        .limit(3)
                        .map(entry -> entry.getKey().name() + " (pid "
                                + entry.getKey().pid() + ")")
                        .toList();
    }

    private static Map<Integer, ProcessInfo> processes() {
        var processes = new HashMap<Integer, ProcessInfo>();
        try {
            for (String name : FileSystem.list("/proc")) {
                ProcessInfo process = Character.isDigit(name.charAt(0)) ? ProcessInfo.of(Integer.parseInt(name)) : null;
                if (process != null) {
                    processes.put(process.pid(), process);
                }
            }
        } catch (Errno hidden) {
            // Then none is blamed.
        }
        return processes;
    }
}
