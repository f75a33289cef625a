package dev.jrun.launcher.control.load;

import dev.jrun.launcher.agent.plugin.HostSnapshot;
import dev.jrun.launcher.agent.plugin.JsonQuery;
import dev.jrun.launcher.control.inspect.RankProcess;
import dev.jrun.launcher.net.protocol.FrameWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Asks for the state of each rank's processes, and what they use over the next {@code millis}. */
public record RankUsageQuery(long millis) implements JsonQuery<RankUsageQuery.Reply> {
    public static final String NAME = "rank-usage";

    private static final int INTERVALS = 4;

    public record Reply(List<RankUsage> ranks, HostLoad host) {}

    @Override
    public void write(FrameWriter out) {
        out.wide(millis);
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public RankUsageQuery.Reply answer(HostSnapshot host) {
        List<RankProcess> processes = RankProcess.all(host);
        try (var sampler = new HostSampler(host)) {
            sampler.follow(processes);
            List<RankUsage.Sample> before =
                    processes.stream().map(RankUsage.Sample::of).toList();
            for (int interval = 0; interval < INTERVALS && !host.finalRanks().isDone(); interval++) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis) / INTERVALS);
                sampler.poll();
            }
            HostLoad load = sampler.result(host.ranks());
            var usage = new ArrayList<RankUsage>();
            for (int i = 0; i < processes.size(); i++) {
                usage.add(RankUsage.of(
                        processes.get(i),
                        host.hostName(),
                        before.get(i),
                        load.ranks().get(i).mpiShare()));
            }
            return new Reply(usage, load);
        }
    }

    @Override
    public Class<RankUsageQuery.Reply> replyType() {
        return RankUsageQuery.Reply.class;
    }
}
