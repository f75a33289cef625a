package dev.jrun.launcher.diag.doctor.rules;

import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.diag.probe.SpeedTest;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/**
 * Which hosts are slower than the rest. Waiting for a CPU counts only where the host's own processes took it, since
 * virtual hosts that share a busy machine wait by chance.
 */
public final class SpeedRules {
    private static final double LEAST_COMPUTE = 0.67;
    private static final double LEAST_MEMORY = 0.4;
    private static final double LEAST_TIME = 0.55;

    private SpeedRules() {}

    public static void check(List<CheckedHost> hosts, FindingAggregator aggregator) {
        var tests = new LinkedHashMap<String, SpeedTest>();
        for (CheckedHost host : hosts) {
            if (host.facts().speed() != null) {
                tests.put(host.name(), host.facts().speed());
            }
        }
        if (tests.size() < 2 || !CheckedHost.spanMachines(hosts)) {
            return;
        }
        double steps = median(tests.values(), SpeedTest::stepsPerSecond);
        double bytes = median(tests.values(), SpeedTest::bytesPerSecond);
        double quota = median(tests.values(), SpeedTest::quota);
        double unstopped = median(tests.values(), SpeedRules::unstopped);
        double unhindered = median(tests.values(), test -> 1 - test.waitedShare());
        tests.forEach((host, test) -> {
            if (test.stepsPerSecond() < LEAST_COMPUTE * steps) {
                slow(
                        host,
                        "it computes at " + Format.percent(test.stepsPerSecond() / steps) + " of the others' speed",
                        aggregator);
            }
            if (test.bytesPerSecond() < LEAST_MEMORY * bytes) {
                slow(
                        host,
                        String.format(
                                Locale.ROOT,
                                "it copies memory at %.1f GB/s, and the others at %.1f",
                                test.bytesPerSecond() / 1e9,
                                bytes / 1e9),
                        aggregator);
            }
            if (test.quota() < LEAST_COMPUTE * quota) {
                slow(host, "its cgroup allows it " + Format.percent(test.quota()) + " of a CPU", aggregator);
            } else if (unstopped(test) < LEAST_TIME * unstopped) {
                slow(
                        host,
                        "the test stood still for " + Format.percent(test.stoppedShare()) + " of the time",
                        aggregator);
            } else if (!test.busy().isEmpty() && 1 - test.waitedShare() < LEAST_TIME * unhindered) {
                slow(
                        host,
                        "the test waited for a CPU " + Format.percent(test.waitedShare()) + " of the time, beside "
                                + String.join(", ", test.busy()),
                        aggregator);
            }
        });
    }

    private static double unstopped(SpeedTest test) {
        return 1 - test.stoppedShare();
    }

    private static void slow(String host, String evidence, FindingAggregator aggregator) {
        aggregator.warning(
                host,
                "slow",
                "slower than the other hosts",
                evidence,
                "A job runs at its slowest rank's pace. Look there for stray processes, a CPU limit, heat or a"
                        + " power-saving governor, or leave it out.");
    }

    /** Of two in the middle, the better. */
    private static double median(Collection<SpeedTest> tests, ToDoubleFunction<SpeedTest> figure) {
        return tests.stream().mapToDouble(figure).sorted().toArray()[tests.size() / 2];
    }
}
