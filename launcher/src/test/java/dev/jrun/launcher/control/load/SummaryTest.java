package dev.jrun.launcher.control.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.posix.libc.CpuSamples;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SummaryTest {
    private static final Bars ASCII = Bars.forLocale(Map.of());

    private static List<HostLoad> hosts(int count, int ranksEach, double seconds, IntToDoubleFunction mpiShare) {
        return IntStream.range(0, count)
                .mapToObj(host -> new HostLoad(
                        "h" + host,
                        seconds,
                        IntStream.range(host * ranksEach, (host + 1) * ranksEach)
                                .mapToObj(rank -> new RankLoad(
                                        0,
                                        rank,
                                        seconds,
                                        (long) rank << 20,
                                        new RankLoad.Times(seconds, mpiShare.applyAsDouble(rank), 0)))
                                .toList(),
                        ranksEach,
                        "",
                        "",
                        HostLoad.Memory.UNKNOWN,
                        HostLoad.Traffic.UNKNOWN))
                .toList();
    }

    @Test
    void smallJobShowsEveryRank() {
        assertThat(new Summary(hosts(2, 2, 10, rank -> rank == 3 ? 0.02 : 0.6)).lines(ASCII))
                .containsExactly(
                        "summary of 4 ranks on 2 hosts",
                        "  wall time    10.0 s",
                        "  CPU use      100% of the 4 CPUs held (40.0 s)",
                        "  peak memory  3.0 MiB, in rank 3 on h1",
                        "  time in MPI  least 2%, median 60%, most 60%",
                        "  time outside MPI, by host and rank:",
                        "    h0  0-1  ==",
                        "    h1  2-3  =#  <- 3",
                        "the others wait for rank 3 on h1 (2% of the time in MPI, against 60%)");
    }

    @Test
    void oddRankAmongManyShowsInAFewLines() {
        List<String> lines = new Summary(hosts(1_000, 128, 100, rank -> rank == 77_777 ? 0.02 : 0.6)).lines(ASCII);

        assertThat(lines)
                .hasSizeLessThan(18)
                .allMatch(line -> line.length() < 100)
                .anyMatch(line -> line.matches(" +h607 .*=#=+  <- 77777"));
        assertThat(lines.getLast()).startsWith("the others wait for rank 77777 on h607");
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.4, 1.5, 10})
    void chanceGivesABalancedJobNoVerdict(double seconds) {
        var random = new Random(1);
        int samples = (int) (seconds * 99);

        assertThat(new Verdicts(hosts(
                                32,
                                64,
                                seconds,
                                _ -> random.ints(samples, 0, 2).average().orElseThrow()))
                        .lines())
                .isEmpty();
    }

    @Test
    void masterThatOnlyWaitsIsNoFault() {
        assertThat(new Verdicts(hosts(2, 4, 10, rank -> rank == 0 ? 0.99 : 0.05)).lines())
                .isEmpty();
    }

    @Test
    void kernelTimeWithoutSamplesGoesWithTheSystemCalls() {
        var time = new MpiTime();
        for (int sample = 0; sample < 25; sample++) {
            time.addSample(sample < 5, sample < 2);
        }
        time.endInterval(100 * CpuSamples.PERIOD_NANOS, 100 * CpuSamples.PERIOD_NANOS, 0);

        assertThat(time.share()).isCloseTo(0.8, Offset.offset(1e-9));
    }

    @Test
    void shortIntervalsShareTheirFewSamplesAtSystemCalls() {
        var time = new MpiTime();
        for (int interval = 0; interval < 20; interval++) {
            time.addSample(interval % 5 == 0, interval % 10 == 5);
            time.endInterval(20 * CpuSamples.PERIOD_NANOS, 4 * CpuSamples.PERIOD_NANOS, 16 * CpuSamples.PERIOD_NANOS);
        }

        assertThat(time.share()).isCloseTo(0.8, Offset.offset(1e-9));
    }

    @Test
    void longWriteBetweenTwoWaitsIsNoTimeInMpi() {
        var time = new MpiTime();
        for (int second = 0; second < 10; second++) {
            boolean waits = second == 0 || second == 9;
            time.addSample(waits, waits);
            time.endInterval(100 * CpuSamples.PERIOD_NANOS, 100 * CpuSamples.PERIOD_NANOS, 0);
        }

        assertThat(time.share()).isCloseTo(0.2, Offset.offset(1e-9));
    }

    @Test
    void libcCountsForItsCallerAndANumberLibraryIsNoMpi() {
        var code = new CodeMap("""
                1000-2000 r-xp 00000000 08:01 1   /home/ann/app
                2000-3000 r-xp 00000000 08:01 2   /lib/libc.so.6
                3000-4000 r-xp 00000000 08:01 3   /lib/libmpi.so.40.30.4 (deleted)
                4000-5000 rw-p 00000000 08:01 3   /lib/libmpi.so.40.30.4
                5000-6000 r-xp 00000000 08:01 4   /lib/libmpir.so.23
                """);

        assertThat(code.hasMpi()).isTrue();
        assertThat(code.isInMpi(index -> new long[] {0x2100, 7, 0x3100, 0x1100}[index], 4))
                .isTrue();
        assertThat(code.isInMpi(index -> new long[] {0x2100, 0x4100, 0x1100, 0x3100}[index], 4))
                .isFalse();
        assertThat(code.isInMpi(index -> new long[] {0x5100}[index], 1)).isFalse();
    }
}
