package dev.jrun.launcher.cli.options;

import dev.jrun.env.EnvAssignments;
import dev.jrun.env.JobEnvironment;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.cli.dialect.Dialect;
import dev.jrun.launcher.cli.parse.AppContext;
import dev.jrun.launcher.cli.parse.LauncherVariables;
import dev.jrun.launcher.cli.parse.Option;
import dev.jrun.launcher.cli.parse.ParsedOption;
import dev.jrun.launcher.cli.parse.ParsedOptions;
import dev.jrun.launcher.cli.placement.LocalTopology;
import dev.jrun.launcher.cli.placement.PlacementRequest;
import dev.jrun.launcher.plan.job.AppSpec;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.placement.PendingPlan;
import dev.jrun.launcher.plan.placement.PlacementResult;
import dev.jrun.launcher.plan.placement.SlotRequest;
import dev.jrun.launcher.plan.slots.SlotDemand;
import dev.jrun.scheduler.HostSlots;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes a job of a parsed command line. */
public final class JobReader {
    private JobReader() {}

    /** Unless {@code pending} is null, the job is provisional: its plan needs the reports of other hosts. */
    public record Result(
            JobSpec job,
            @Nullable PendingPlan pending,
            @Nullable SlotDemand demand) {}

    /** {@code joined} names the hosts of a job with --join, and is empty for any other. */
    public static Result read(
            Dialect dialect,
            ParsedOptions options,
            List<AppContext> apps,
            List<String> joined,
            CallerContext caller,
            Set<String> warnings) {
        List<SlotRequest> requests = new ArrayList<>();
        for (AppContext app : apps) {
            requests.add(new SlotRequest(rankCountOf(app), HostOptions.list(app.options())));
        }
        checkPrograms(apps);
        if (!dialect.countsEachProgram()) {
            checkRankCounts(apps, requests);
        }
        var variableOptions = new VariableOptions(dialect, options, apps, caller, warnings);
        LauncherVariables launcherVariables = variableOptions.launcherVariables();
        JobEnvironment environment = variableOptions.environment();
        var variables = new ArrayList<Map<String, String>>();
        for (EnvAssignments ofProgram : environment.options()) {
            variables.add(ofProgram.values());
        }
        LoginOptions login = LoginOptions.read(options, launcherVariables, caller);
        boolean hostsNamed =
                options.has(Option.HOST_FILE) || !requests.getFirst().hosts().isEmpty();
        RingOptions ring = RingOptions.read(options, login, caller, warnings);
        SchedulerOptions scheduler =
                SchedulerOptions.read(options, launcherVariables, login, hostsNamed, caller, warnings);
        boolean hostsKnown =
                scheduler.allocated() != null || !requests.getFirst().hosts().isEmpty();
        List<HostSlots> hostFile = joined.isEmpty()
                ? HostOptions.file(options, launcherVariables, hostsKnown, caller, warnings)
                : JoinOptions.hosts(
                        joined, options, requests.getFirst().rankCount() != SlotRequest.ONE_PER_SLOT, caller);
        SharingOptions sharing = SharingOptions.read(
                dialect, options, ring, scheduler, !hostFile.isEmpty() || namesHosts(requests, options));
        if (hostFile.isEmpty()) {
            hostFile = caller.offered().isEmpty() ? ring.asHostFile(options, requests, caller) : caller.offered();
        }
        if (options.has(Option.EXCLUDE) && joined.isEmpty()) {
            var excluded = new ExcludedHosts(options, caller);
            requests = excluded.removeFromAll(requests);
            hostFile = excluded.removeFrom(hostFile);
            scheduler = scheduler.without(excluded);
        }
        List<AppSpec> programs = programsOf(apps, requests, environment, options, caller);
        boolean preloads = options.last(Option.PRELOAD_PROGRAM, Option.PRELOAD_FILE, Option.PRELOAD_FILES) != null
                && !options.has(Option.DRY_RUN);
        int widestFanout = preloads ? PreloadOptions.addTo(programs, options, caller) : PlacementResult.MAX_HOSTS;
        var own = new LocalTopology(caller, environment.forwarded(), programs);
        var request = new PlacementRequest(
                options, variables, requests, hostFile, scheduler.allocated(), own, caller.readingOnce(), warnings);
        // Hosts that join were each given an environment of their own.
        Map<String, String> forwarded = joined.isEmpty() ? environment.forwarded() : Map.of();
        var draft = new JobDraft(
                dialect,
                request,
                scheduler,
                login,
                variableOptions,
                programs,
                forwarded,
                widestFanout,
                sharing.shares());
        Result planned = new JobPlanner(draft).begin(ring);
        return new Result(planned.job(), planned.pending(), sharing.demandOf(planned.job(), request));
    }

    private static boolean namesHosts(List<SlotRequest> requests, ParsedOptions options) {
        for (SlotRequest request : requests) {
            if (!request.hosts().isEmpty()) {
                return true;
            }
        }
        return options.last(Option.RANK_FILE, Option.LOCAL) != null;
    }

    private static List<AppSpec> programsOf(
            List<AppContext> apps,
            List<SlotRequest> requests,
            JobEnvironment environment,
            ParsedOptions options,
            CallerContext caller) {
        var programs = new ArrayList<AppSpec>();
        for (int i = 0; i < apps.size(); i++) {
            AppContext app = apps.get(i);
            ParsedOption directory = ownOrJobs(app, Option.DIRECTORY, options, Option.JOB_DIRECTORY);
            programs.add(new AppSpec(
                    requests.get(i).rankCount(),
                    app.command(),
                    directory == null ? caller.absolute(".") : directory.absolutePath(caller),
                    environment.options().get(i).values(),
                    searchPath(ownOrJobs(app, Option.SEARCH_PATH, options, Option.JOB_SEARCH_PATH), caller),
                    options.has(Option.DRY_RUN) ? environment.options().get(i).origins() : Map.of(),
                    List.of()));
        }
        return programs;
    }

    /** Launchers disagree on which of two counts holds, and srun's users mean CPUs by {@code -c}. */
    private static int rankCountOf(AppContext app) {
        int count = SlotRequest.ONE_PER_SLOT;
        ParsedOption earlier = null;
        for (ParsedOption given : app.options().all(Option.RANKS)) {
            int asked = given.wholeNumber(0, PlacementResult.MAX_RANKS);
            if (earlier != null && asked != count) {
                boolean asSrun =
                        earlier.spelling().endsWith("-c") || given.spelling().endsWith("-c");
                throw new LaunchException(
                        "two rank counts: " + earlier.spelling() + " " + count + " and " + given.spelling() + " "
                                + asked,
                        asSrun ? "Give one. For srun's -c, write --cpus-per-rank N." : "Give one.");
            }
            earlier = given;
            count = asked;
        }
        return count;
    }

    private static @Nullable ParsedOption ownOrJobs(AppContext app, Option own, ParsedOptions options, Option ofJob) {
        ParsedOption given = app.options().last(own);
        return given == null ? options.last(ofJob) : given;
    }

    private static List<String> searchPath(@Nullable ParsedOption path, CallerContext caller) {
        if (path == null) {
            return List.of();
        }
        var directories = new ArrayList<String>();
        for (String directory : path.value().split(":", -1)) {
            directories.add(caller.absolute(directory));
        }
        return directories;
    }

    private static void checkPrograms(List<AppContext> apps) {
        for (int i = 0; i < apps.size(); i++) {
            List<String> command = apps.get(i).command();
            if (command.isEmpty() && apps.size() == 1) {
                throw new LaunchException("no program to run", "Name it after the options: jrun -np 4 ./app.");
            }
            if (command.isEmpty()) {
                throw new LaunchException(
                        "no program " + (i == 0 ? "before the first ':'" : "after ':' number " + i),
                        "A lone ':' joins programs: jrun -np 1 ./master : -np 4 ./worker.");
            }
            if (command.getFirst().isEmpty()) {
                throw new LaunchException(
                        apps.get(i).where() + "the program's name is empty", "Is a shell variable unset?");
            }
        }
    }

    private static void checkRankCounts(List<AppContext> apps, List<SlotRequest> requests) {
        for (int i = 0; i < apps.size(); i++) {
            if (apps.size() > 1 && requests.get(i).rankCount() == SlotRequest.ONE_PER_SLOT) {
                throw new LaunchException(
                        apps.get(i).where() + "no rank count for "
                                + Format.quoted(apps.get(i).command().getFirst()),
                        "Where a job has several programs, give each its own -np.");
            }
        }
    }
}
