package dev.jrun.launcher.cli.options;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.cli.parse.Option;
import dev.jrun.launcher.cli.parse.ParsedOption;
import dev.jrun.launcher.cli.parse.ParsedOptions;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.launcher.plan.placement.HostNames;
import dev.jrun.launcher.plan.placement.SlotRequest;
import dev.jrun.scheduler.Host;
import dev.jrun.scheduler.HostSlots;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The hosts of --exclude. A short name and a full name mean the same host, and a name that the job lacks does no harm. */
public final class ExcludedHosts {
    private final HostNames names;
    private final Set<String> keys = new HashSet<>();
    private final Set<String> firstLabels = new HashSet<>();

    public ExcludedHosts(ParsedOptions options, CallerContext caller) {
        names = new HostNames(caller.hostName());
        // A script's list of bad hosts may well be empty.
        List<ParsedOption> lists = options.all(Option.EXCLUDE).stream()
                .filter(list -> !list.value().isEmpty())
                .toList();
        for (HostSlots entry : HostOptions.list(lists)) {
            keys.add(names.machineKey(entry.host()));
            firstLabels.add(HostNames.firstLabel(names.machineKey(entry.host())));
        }
    }

    public boolean contains(Host host) {
        String key = names.machineKey(host);
        return keys.contains(key) || keys.contains(HostNames.firstLabel(key)) || firstLabels.contains(key);
    }

    List<HostSlots> removeFrom(List<HostSlots> entries) {
        List<HostSlots> rest =
                entries.stream().filter(entry -> !contains(entry.host())).toList();
        if (rest.isEmpty() && !entries.isEmpty()) {
            throw new LaunchException(
                    "--exclude leaves none of "
                            + Format.some(entries.stream()
                                    .map(entry -> entry.host().name())
                                    .distinct()
                                    .toList()),
                    "Exclude fewer hosts, or name others.");
        }
        return rest;
    }

    List<SlotRequest> removeFromAll(List<SlotRequest> requests) {
        return requests.stream()
                .map(request -> new SlotRequest(request.rankCount(), removeFrom(request.hosts())))
                .toList();
    }

    /** For hosts that come from elsewhere: a rank file, or the default of this host. */
    void refuseAmong(List<Host> hosts) {
        for (Host host : hosts) {
            if (contains(host)) {
                throw new LaunchException(
                        "ranks would run on " + host.name() + ", which --exclude names",
                        "Name other hosts with -host, or take it out of the rank file.");
            }
        }
    }
}
