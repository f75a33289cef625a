package dev.jrun.launcher.cli.options;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.cli.dialect.Dialect;
import dev.jrun.launcher.cli.dialect.Dialects;
import dev.jrun.launcher.cli.parse.Option;
import dev.jrun.launcher.cli.parse.ParsedOption;
import dev.jrun.launcher.cli.parse.ParsedOptions;
import dev.jrun.launcher.cli.placement.PlacementRequest;
import dev.jrun.launcher.plan.binding.HardwareReport;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.RingHosts;
import dev.jrun.launcher.plan.placement.AllocatedHosts;
import dev.jrun.launcher.plan.placement.HostNames;
import dev.jrun.launcher.plan.placement.SlotRequest;
import dev.jrun.launcher.plan.slots.SlotDemand;
import dev.jrun.scheduler.Host;
import dev.jrun.scheduler.HostSlots;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a job shares a ledger of slots with others, and which. A job on a ring does. So does one with jrun's own
 * defaults in an allocation, and anywhere one with --wait.
 *
 * @param ring null if the job has none
 * @param allocated null unless the job takes part in its allocation's ledger
 * @param namesHosts whether the user has chosen the hosts
 */
record SharingOptions(
        ParsedOptions options,
        String ringName,
        @Nullable RingHosts ring,
        @Nullable AllocatedHosts allocated,
        boolean namesHosts) {
    static SharingOptions read(
            Dialect dialect, ParsedOptions options, RingOptions ring, SchedulerOptions scheduler, boolean namesHosts) {
        boolean waits = options.has(Option.WAIT);
        // A cold launch has to ask for the ring's hosts.
        RingHosts hosts =
                ring.warm() != null || waits || !namesHosts ? ring.ringHosts().get() : null;
        if (hosts == null && waits && options.has(Option.RING)) {
            throw new LaunchException(
                    "cannot wait for slots on the ring " + ring.name() + ", which does not serve this job",
                    "See jrun ring status.");
        }
        return new SharingOptions(
                options,
                ring.name(),
                hosts,
                waits || dialect.equals(Dialects.OWN) ? scheduler.allocated() : null,
                namesHosts);
    }

    boolean shares() {
        return ring != null || allocated != null || options.has(Option.WAIT);
    }

    /** Null for a job that shares nothing. */
    @Nullable
    SlotDemand demandOf(JobSpec job, PlacementRequest request) {
        if (!shares()) {
            return null;
        }
        CallerContext caller = request.caller();
        List<HostSlots> hosts = hostsOf(job, request);
        if (options.has(Option.EXCLUDE) && !namesHosts) {
            hosts = new ExcludedHosts(options, caller).removeFrom(hosts);
        }
        boolean movable = !namesHosts
                && (ring != null || allocated != null)
                && request.programs().getFirst().rankCount() != SlotRequest.ONE_PER_SLOT;
        var pool = new SlotDemand.Pool(
                ring == null ? "" : ringName,
                hosts,
                job.binding().gpusPerRank() == 0 ? Map.of() : gpusOf(hosts, job, request));
        return new SlotDemand(pool, job, whenFull(), movable, caller.hostName());
    }

    private SlotDemand.WhenFull whenFull() {
        if (options.has(Option.WAIT)) {
            return SlotDemand.WhenFull.WAIT;
        }
        ParsedOption last = options.last(Option.OVERSUBSCRIBE, Option.NO_OVERSUBSCRIBE);
        return last != null && last.option() == Option.NO_OVERSUBSCRIBE
                ? SlotDemand.WhenFull.REFUSE
                : SlotDemand.WhenFull.SHARE;
    }

    private List<HostSlots> hostsOf(JobSpec job, PlacementRequest request) {
        if (ring == null && allocated != null) {
            return allocated.entries();
        }
        var hosts = new ArrayList<HostSlots>();
        if (ring != null) {
            hosts.addAll(ring.living());
        }
        for (int host = 0; ring == null && host < job.hosts().size(); host++) {
            hosts.add(new HostSlots(
                    job.hosts().get(host),
                    job.slots().get(host) == 0
                            ? HostSlots.UNSTATED
                            : job.slots().get(host)));
        }
        // This host alone has a slot for each core. Counting them takes time, which only a job that may wait or be
        // refused spends.
        if (hosts.size() == 1
                && hosts.getFirst().slots() == HostSlots.UNSTATED
                && whenFull() != SlotDemand.WhenFull.SHARE
                && new HostNames(request.caller().hostName())
                        .isLauncherHost(hosts.getFirst().host())) {
            Host own = hosts.getFirst().host();
            return List.of(new HostSlots(
                    ring == null ? new Host(request.caller().hostName()) : own,
                    request.hardware().processorCount(own, job.binding().countHwthreads())));
        }
        return hosts;
    }

    /** A ring's member has counted its host's GPUs. Any other host is taken to be like this one, as is each under a list of devices. */
    private Map<String, Integer> gpusOf(List<HostSlots> hosts, JobSpec job, PlacementRequest request) {
        int own = request.hardware().gpuCount(new Host(request.caller().hostName()));
        boolean listed = HardwareReport.listsGpus(job.forwarded())
                || HardwareReport.listsGpus(job.programs().getFirst().variables());
        var gpus = new HashMap<String, Integer>();
        for (HostSlots entry : hosts) {
            String name = entry.host().name();
            gpus.put(name, ring == null || listed ? own : ring.gpus().getOrDefault(name, 0));
        }
        return gpus;
    }
}
