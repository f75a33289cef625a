package dev.jrun.launcher.cli.options;

import dev.jrun.launcher.cli.dialect.Dialect;
import dev.jrun.launcher.cli.parse.Option;
import dev.jrun.launcher.cli.parse.ParsedOption;
import dev.jrun.launcher.cli.parse.ParsedOptions;
import dev.jrun.launcher.cli.placement.PalsBinding;
import dev.jrun.launcher.cli.placement.PlacementOptions;
import dev.jrun.launcher.cli.placement.PlacementRequest;
import dev.jrun.launcher.plan.job.AppSpec;
import dev.jrun.launcher.plan.job.JobSettings;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.placement.HostHardware;
import dev.jrun.launcher.plan.placement.PlacementResult;
import dev.jrun.scheduler.Host;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A job that lacks only the places of its ranks. Its files have been read, so it can be planned any number of times.
 *
 * @param request its hardware is the launcher's own
 * @param programs each with the rank count that was asked for
 * @param widestFanout what the preloaded files allow
 * @param sharesHosts as {@link JobSettings#sharesHosts}
 */
record JobDraft(
        Dialect dialect,
        PlacementRequest request,
        SchedulerOptions scheduler,
        LoginOptions login,
        VariableOptions variables,
        List<AppSpec> programs,
        Map<String, String> forwarded,
        int widestFanout,
        boolean sharesHosts) {

    PlacementOptions.Plan place(HostHardware hardware) {
        return scheduler.place(dialect, request.withHardware(hardware));
    }

    JobSpec jobOf(PlacementOptions.Plan plan, HostHardware hardware) {
        ParsedOptions options = request.options();
        PlacementResult placed = plan.placed();
        if (options.has(Option.EXCLUDE)) {
            new ExcludedHosts(options, request.caller()).refuseAmong(placed.hosts());
        }
        int size = placed.placement().size();
        var counted = new ArrayList<>(programs);
        if (counted.size() == 1) {
            counted.set(0, counted.getFirst().withRankCount(size));
        } else {
            for (int i = 0; i < plan.rankCounts().size(); i++) {
                counted.set(i, counted.get(i).withRankCount(plan.rankCounts().get(i)));
            }
        }
        return new JobSpec(
                placed.hosts(),
                placed.spareHosts(),
                placed.slots(),
                universeSize(options.last(Option.UNIVERSE_SIZE), placed),
                placed.launcherHost(),
                placed.placement(),
                options.last(Option.CPU_BIND, Option.DEPTH) == null
                        ? plan.binding()
                        : PalsBinding.over(plan.binding(), options),
                dialect.described(List.copyOf(dialect.fitted(counted, placed, hardware)), options, request.caller()),
                forwarded,
                settings(variables.fabricAcross(placed.hosts()), size));
    }

    /** Stands for a job that can't be placed until these hosts have reported. */
    JobSpec toSurvey(List<Host> hosts) {
        return JobSpec.ofSurvey(hosts, programs, forwarded, settings("", PlacementResult.MAX_RANKS));
    }

    private JobSettings settings(String fabric, int size) {
        return SettingOptions.read(
                request.options(),
                variables.launcherVariables(),
                login,
                scheduler,
                fabric,
                size,
                widestFanout,
                sharesHosts,
                OutputOptions.read(request.options(), variables.launcherVariables(), dialect, size, request.caller()),
                request.caller());
    }

    /** Hydra's "system" and "infinite" both leave the size to the launcher. */
    private static int universeSize(@Nullable ParsedOption size, PlacementResult placed) {
        return size == null
                        || size.value().equalsIgnoreCase("system")
                        || size.value().equalsIgnoreCase("infinite")
                ? placed.capacity()
                : size.wholeNumber(1, PlacementResult.MAX_RANKS);
    }
}
