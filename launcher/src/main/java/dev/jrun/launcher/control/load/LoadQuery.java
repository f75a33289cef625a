package dev.jrun.launcher.control.load;

import dev.jrun.launcher.agent.plugin.HostQuery;
import dev.jrun.launcher.agent.plugin.HostSnapshot;
import dev.jrun.launcher.net.protocol.FrameException;
import dev.jrun.launcher.net.protocol.FrameReader;
import dev.jrun.launcher.net.protocol.FrameWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.DoubleStream;

/** Asks what a host's ranks have used in all. The host answers when they are gone, and if {@code samples} watches them until then. */
public record LoadQuery(boolean samples) implements HostQuery<HostLoad> {
    public static final String NAME = "load";

    private static final long SHORTEST_PAUSE_MILLIS = 100;
    private static final long LONGEST_PAUSE_MILLIS = 1_000;
    private static final int PAUSE_DIVISOR = 8;

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public void write(FrameWriter out) {
        out.flag(samples);
    }

    @Override
    public HostLoad answer(HostSnapshot host) {
        if (!samples) {
            List<RankLoad> ranks = host.finalRanks().join().stream()
                    .map(rank -> HostSampler.loadOf(rank, RankLoad.Times.UNKNOWN))
                    .toList();
            return new HostLoad(
                    host.hostName(), 0, ranks, 0, "", "", HostLoad.Memory.UNKNOWN, HostLoad.Traffic.UNKNOWN);
        }
        Thread sampling = Thread.currentThread();
        var _ = host.finalRanks().thenRun(() -> LockSupport.unpark(sampling));
        try (var sampler = new HostSampler(host)) {
            while (!host.finalRanks().isDone()) {
                sampler.poll();
                sampler.searchIfDue();
                long pauseMillis = TimeUnit.NANOSECONDS.toMillis(sampler.elapsedNanos()) / PAUSE_DIVISOR;
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(
                        Math.clamp(pauseMillis, SHORTEST_PAUSE_MILLIS, LONGEST_PAUSE_MILLIS)));
            }
            return sampler.result(host.finalRanks().join());
        }
    }

    /** Not as JSON, which for a million ranks would be five times the size. */
    @Override
    public void writeReply(HostLoad host, FrameWriter out) {
        out.text(host.name())
                .number(Float.floatToIntBits((float) host.seconds()))
                .number(host.ranks().size());
        for (RankLoad rank : host.ranks()) {
            out.number(rank.world())
                    .number(rank.rank())
                    .wide(Math.round(1e6 * rank.cpuSeconds()))
                    .wide(rank.peakBytes());
            RankLoad.Times times = rank.times();
            DoubleStream.of(times.sampledSeconds(), times.mpiShare(), times.queuedShare())
                    .forEach(value -> out.number(Float.floatToIntBits((float) value)));
        }
        out.number(host.cpuCount()).text(host.crowding()).text(host.refusal());
        out.wide(host.memory().usedBytes())
                .wide(host.memory().limitBytes())
                .flag(host.memory().ofCgroup());
        HostLoad.Traffic traffic = host.traffic();

        out.wide(traffic.ethernetSent()).wide(traffic.ethernetReceived()).wide(traffic.infinibandBytes());
    }

    @Override
    public HostLoad readReply(FrameReader in) throws FrameException {
        String name = in.text();
        double seconds = real(in);
        var ranks = new ArrayList<RankLoad>();
        for (int left = in.count(); left > 0; left--) {
            ranks.add(new RankLoad(
                    in.number(),
                    in.number(),
                    in.wide() / 1e6,
                    in.wide(),
                    new RankLoad.Times(real(in), real(in), real(in))));
        }
        return new HostLoad(
                name,
                seconds,
                ranks,
                in.number(),
                in.text(),
                in.text(),
                new HostLoad.Memory(in.wide(), in.wide(), in.flag()),
                new HostLoad.Traffic(in.wide(), in.wide(), in.wide()));
    }

    private static double real(FrameReader in) throws FrameException {
        return Float.intBitsToFloat(in.number());
    }
}
