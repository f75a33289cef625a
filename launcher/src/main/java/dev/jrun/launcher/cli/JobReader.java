package dev.jrun.launcher.cli;

import dev.jrun.env.Forwarding;
import dev.jrun.launcher.job.Job;
import dev.jrun.launcher.job.LaunchException;
import dev.jrun.launcher.job.Program;
import dev.jrun.launcher.placement.Demand;
import dev.jrun.launcher.placement.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Makes a job of a parsed command line. */
final class JobReader {
    private JobReader() {}

    static Job read(GivenOptions options, List<Segment> segments, Caller caller, Set<String> warnings) {
        var demands = new ArrayList<Demand>();
        for (Segment segment : segments) {
            Given ranks = segment.options().last(Option.RANKS);
            demands.add(new Demand(
                    ranks == null ? Demand.ONE_PER_SLOT : ranks.wholeNumber(0, Layout.MAX_RANKS),
                    HostOptions.list(segment.options())));
        }
        checkPrograms(segments);
        checkRankCounts(segments, demands);
        var variables = new ArrayList<Map<String, String>>();
        for (Segment segment : segments) {
            variables.add(VariableOptions.read(segment.options(), caller.environment(), warnings));
        }
        PlacementOptions.Plan plan = PlacementOptions.read(
                options, variables, demands, HostOptions.file(options, caller, warnings), caller, warnings);
        Layout layout = plan.layout();
        int size = layout.placement().size();

        var programs = new ArrayList<Program>();
        for (int i = 0; i < segments.size(); i++) {
            Segment segment = segments.get(i);
            Given directory = segment.options().last(Option.DIRECTORY);
            programs.add(new Program(
                    segments.size() == 1 ? size : demands.get(i).rankCount(),
                    segment.command(),
                    directory == null ? caller.absolute(".") : directory.absolutePath(caller),
                    variables.get(i)));
        }
        Given universe = options.last(Option.UNIVERSE_SIZE);
        return new Job(
                layout.hosts(),
                layout.spareHosts(),
                layout.slots(),
                universe == null ? layout.capacity() : universe.wholeNumber(1, Layout.MAX_RANKS),
                layout.launcherHost(),
                layout.placement(),
                plan.binding(),
                List.copyOf(programs),
                Forwarding.forwarded(caller.environment()),
                SettingOptions.read(options, size, caller));
    }

    private static void checkPrograms(List<Segment> segments) {
        for (int i = 0; i < segments.size(); i++) {
            List<String> command = segments.get(i).command();
            if (command.isEmpty() && segments.size() == 1) {
                throw new LaunchException("no program to run", "Name it after the options: jrun -np 4 ./app.");
            }
            if (command.isEmpty()) {
                throw new LaunchException(
                        "no program " + (i == 0 ? "before the first ':'" : "after ':' number " + i),
                        "A lone ':' joins programs: jrun -np 1 ./master : -np 4 ./worker.");
            }
            if (command.getFirst().isEmpty()) {
                throw new LaunchException("the program's name is empty", "Is a shell variable unset?");
            }
        }
    }

    private static void checkRankCounts(List<Segment> segments, List<Demand> demands) {
        for (int i = 0; i < segments.size(); i++) {
            if (segments.size() > 1 && demands.get(i).rankCount() == Demand.ONE_PER_SLOT) {
                throw new LaunchException(
                        "no rank count for '" + segments.get(i).command().getFirst() + "'",
                        "Where ':' joins several programs, give each its own -np.");
            }
        }
    }
}
