package dev.jrun.launcher.cli;

import dev.jrun.launcher.job.Binding;
import dev.jrun.launcher.job.LaunchException;
import dev.jrun.launcher.placement.Demand;
import dev.jrun.launcher.placement.Layout;
import dev.jrun.launcher.placement.Planner;
import dev.jrun.scheduler.HostSlots;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads the options and variables that say where ranks run: on which host, and on which of its CPUs and GPUs. */
final class PlacementOptions {
    record Plan(Layout layout, Binding binding) {}

    private PlacementOptions() {}

    /**
     * Places the ranks.
     *
     * @param variables for each program, those that options set, {@code -mca} and {@code -genv} included
     * @param hostFile its lines, or none if there is no file
     */
    static Plan read(
            GivenOptions options,
            List<Map<String, String>> variables,
            List<Demand> demands,
            List<HostSlots> hostFile,
            Caller caller,
            Set<String> warnings) {
        for (Given given : options.inOrder()) {
            if (given.option().topic() == Topic.PLACEMENT) {
                throw new LaunchException(given.spelling() + " is not supported yet", "Leave it out.");
            }
        }
        return new Plan(Planner.place(demands, hostFile, caller.hostName(), caller.cpuCount()), Binding.NONE);
    }
}
