package dev.jrun.launcher.cli.dialect;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.cli.parse.AppContext;
import dev.jrun.launcher.cli.parse.AppFile;
import dev.jrun.launcher.cli.parse.ArgumentFile;
import dev.jrun.launcher.cli.parse.LauncherVariables;
import dev.jrun.launcher.cli.parse.LauncherVariables.Source;
import dev.jrun.launcher.cli.parse.Option;
import dev.jrun.launcher.cli.parse.ParsedOption;
import dev.jrun.launcher.cli.parse.ParsedOptions;
import dev.jrun.launcher.cli.parse.Parser;
import dev.jrun.launcher.cli.parse.TuneFile;
import dev.jrun.launcher.cli.placement.OpenMpiPlacement;
import dev.jrun.launcher.cli.placement.PlacementOptions;
import dev.jrun.launcher.cli.placement.PlacementRequest;
import dev.jrun.launcher.plan.job.AppSpec;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.launcher.plan.job.InfoVariables;
import dev.jrun.scheduler.HostFile;
import dev.jrun.scheduler.HostSlots;
import dev.jrun.scheduler.InvalidHostsException;
import dev.jrun.scheduler.Schedulers;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The defaults of Open MPI 4.1's mpirun, which is ORTE, or of Open MPI 5.0's, which is PRRTE. One serves one line. */
final class OpenMpiDialect implements Dialect {
    /** Open MPI's options that count only where they stand with the first program, or in version 4 with the last. */
    private static final Option[] OF_THE_JOB = {
        Option.MAP_BY,
        Option.RANK_BY,
        Option.BIND_TO,
        Option.RANKS_PER_HOST,
        Option.ONE_PER_HOST,
        Option.RANKS_PER_SOCKET,
        Option.NO_LOCAL
    };

    private static final Option[] OF_THE_FIRST = {
        Option.BY_SLOT,
        Option.RANK_FILE,
        Option.BIND_TO_CORE,
        Option.BIND_TO_SOCKET,
        Option.CORES_PER_RANK,
        Option.CORE_SET,
        Option.USE_HWTHREADS
    };

    private final boolean prrte;
    private final String prefix;
    private final List<Source> parameters = new ArrayList<>();
    private final List<ParsedOption> besideAppFile = new ArrayList<>();
    /** The programs that the job's host file is named for. */
    private final BitSet withJobsFile = new BitSet();
    /** The host files of those programs whose own is another. */
    private final Map<Integer, List<HostSlots>> otherHostFiles = new HashMap<>();

    /** @param launcher the path of the hidden mpirun, or empty */
    OpenMpiDialect(int version, String launcher) {
        prrte = version >= 5;
        prefix = launcher.contains("/bin/") ? launcher.substring(0, launcher.lastIndexOf("/bin/")) : "";
    }

    @Override
    public boolean givesTerminals() {
        return true;
    }

    @Override
    public String name() {
        return prrte ? "openmpi5" : "openmpi4";
    }

    /**
     * In an app file, both versions split at blanks and keep quote marks. Beside one, Open MPI 4.1 takes no notice of
     * the options for a program.
     */
    @Override
    public Parser.Parsed expand(Parser.Parsed typed, CallerContext caller) {
        if (!typed.options().has(Option.APP_FILE)) {
            return typed;
        }
        if (!prrte) {
            besideAppFile.addAll(typed.options().all(Option.HOST_FILE));
            besideAppFile.addAll(typed.apps()
                    .getFirst()
                    .options()
                    .all(Option.HOST_LIST, Option.EXPORT, Option.DIRECTORY, Option.SEARCH_PATH));
        }
        List<AppContext> apps = typed.apps().stream()
                .map(app -> new AppContext(heeded(app.options()), app.command(), app.where()))
                .toList();
        return AppFile.expand(new Parser.Parsed(heeded(typed.options()), apps), ArgumentFile.Quoting.NONE, caller);
    }

    private ParsedOptions heeded(ParsedOptions options) {
        return new ParsedOptions(options.inOrder().stream()
                .filter(given -> !besideAppFile.contains(given))
                .toList());
    }

    @Override
    public Parser.Parsed translate(Parser.Parsed parsed, CallerContext caller, Set<String> warnings) {
        var options = new ArrayList<>(parsed.options().inOrder());
        List<AppContext> apps = parsed.apps();
        besideAppFile.forEach(given ->
                warnings.add(given.spelling() + " has no effect beside --app, as under Open MPI: give it in the file"));
        for (int i = prrte || !parsed.options().has(Option.APP_FILE) ? 1 : 0; i < apps.size(); i++) {
            dropWhatIsIgnored(options, apps.get(i), i == apps.size() - 1, warnings);
        }
        readOtherHostFiles(options, apps, caller, warnings);
        var tuned = new ArrayList<ParsedOption>();
        for (ParsedOption tune : prrte ? List.<ParsedOption>of() : new ParsedOptions(options).all(Option.TUNE)) {
            tuned.addAll(TuneFile.read(tune, caller));
        }
        var found = new McaParameters(prrte, prefix, new ParsedOptions(options), tuned, caller, warnings);
        parameters.addAll(found.sources);
        if (!prrte) {
            addOrteRanking(options, apps, found.overridden("rmaps_base_mapping_policy"));
        }
        LauncherVariables variables = variables(parsed.options(), warnings);
        options.removeIf(given -> given.option() == Option.DEFAULT_HOST_FILE
                || (given.option() == Option.TUNE && (!prrte || isWithAny(given, apps))));
        options.replaceAll(given ->
                given.option() == Option.STDIN_OR_PRELOAD && given.values().isEmpty()
                        ? new ParsedOption(Option.PRELOAD_PROGRAM, given.spelling(), List.of())
                        : given);
        addAsOption(options, variables.first(Option.OUTPUT_TREE, "orte_output_filename"));
        if (variables.isSwitched(true, Option.DISPLAY_ALLOCATION, "orte_display_alloc")) {
            options.add(new ParsedOption(Option.DISPLAY_ALLOCATION, "orte_display_alloc", List.of()));
        }

        var shared = new ArrayList<>(found.forRanks);
        tuned.stream()
                .filter(setting -> setting.option() != Option.MCA
                        || !caller.environment().containsKey("OMPI_MCA_" + setting.value()))
                .forEach(shared::add);
        options.addAll(
                0,
                shared.stream().filter(given -> given.option() != Option.EXPORT).toList());
        shared.removeIf(given -> given.option() != Option.EXPORT);
        return new Parser.Parsed(new ParsedOptions(options), scoped(apps, shared, variables, caller));
    }

    /** Each program with the variables and hosts that hold for it. {@code shared} are the files' {@code -x}. */
    private List<AppContext> scoped(
            List<AppContext> apps, List<ParsedOption> shared, LauncherVariables variables, CallerContext caller) {
        var programs = new ArrayList<AppContext>();
        for (AppContext app : apps) {
            var own = new ArrayList<>(shared);
            own.addAll(
                    prrte
                            ? withPrrteScope(app, apps.getFirst(), caller)
                            : app.options().inOrder());
            if (app.options().last(Option.HOST_LIST, Option.HOST_RANGES) == null) {
                addAsOption(own, variables.first(Option.HOST_LIST, "orte_default_dash_host"));
            }
            programs.add(new AppContext(new ParsedOptions(own), app.command(), app.where(), app.jobOptions()));
        }
        return programs;
    }

    private static void addAsOption(List<ParsedOption> options, @Nullable ParsedOption parameter) {
        if (parameter != null) {
            options.addFirst(parameter);
        }
    }

    private static boolean isWithAny(ParsedOption given, List<AppContext> apps) {
        return apps.stream().anyMatch(app -> app.jobOptions().inOrder().contains(given));
    }

    private void dropWhatIsIgnored(List<ParsedOption> options, AppContext app, boolean last, Set<String> warnings) {
        var ignored = new ArrayList<>(app.jobOptions().all(OF_THE_FIRST));
        ignored.addAll(prrte || !last ? app.jobOptions().all(OF_THE_JOB) : List.of());
        ignored.addAll(prrte ? List.of() : app.jobOptions().all(Option.MCA, Option.TUNE));
        for (ParsedOption given : ignored) {
            options.remove(options.lastIndexOf(given));
            if (options.stream()
                    .noneMatch(other ->
                            other.option() == given.option() && other.values().equals(given.values()))) {
                warnings.add(given.spelling() + " has no effect, as under Open MPI: give it "
                        + (app.where().isEmpty() ? "before the first program" : "on the command line"));
            }
        }
    }

    /**
     * Open MPI 4.1 derives the order of ranks from its parameter for the mapping, which neither the last program's option
     * nor, against {@code --mca} or the override file, any option sets.
     */
    private static void addOrteRanking(List<ParsedOption> options, List<AppContext> apps, String overridden) {
        var all = new ParsedOptions(options);
        ParsedOption used = all.last(Option.MAP_BY);
        boolean late = apps.size() > 1 && apps.getLast().jobOptions().has(Option.MAP_BY);
        if (used != null && !all.has(Option.RANK_BY) && (late || !overridden.isEmpty())) {
            ParsedOption first = apps.getFirst().jobOptions().last(Option.MAP_BY);
            String parameter = overridden.isEmpty() && first != null ? first.value() : overridden;
            options.add(new ParsedOption(
                    Option.RANK_BY, used.spelling(), List.of(parameter.startsWith("node") ? "node" : "slot")));
        }
    }

    /** Leaves the job one host file, and keeps the others here. */
    private void readOtherHostFiles(
            List<ParsedOption> options, List<AppContext> apps, CallerContext caller, Set<String> warnings) {
        List<ParsedOption> files = new ParsedOptions(options).all(Option.HOST_FILE);
        for (int i = 0; i < apps.size(); i++) {
            ParsedOption own = apps.get(i).jobOptions().last(Option.HOST_FILE);
            if (own == null
                    || apps.size() == 1
                    || own.value().equals(files.getFirst().value())) {
                withJobsFile.set(i, own != null || (!files.isEmpty() && !isWithAny(files.getFirst(), apps)));
            } else {
                options.remove(own);
                try {
                    HostFile file =
                            HostFile.parse(own.value(), ArgumentFile.content("host file", own.value(), own, caller));
                    warnings.addAll(file.warnings());
                    otherHostFiles.put(i, file.entries());
                } catch (InvalidHostsException e) {
                    throw new LaunchException(e.problem(), e.remedy());
                }
            }
        }
    }

    /**
     * In Open MPI 5.0 the first program's {@code -x} holds for all, of two for one name the first wins, and a tune file
     * only sets its own program's variables.
     */
    private static List<ParsedOption> withPrrteScope(AppContext app, AppContext first, CallerContext caller) {
        var own = new ArrayList<ParsedOption>();
        for (ParsedOption tune : app.jobOptions().all(Option.TUNE)) {
            for (ParsedOption setting : TuneFile.read(tune, caller)) {
                String assignment =
                        "OMPI_MCA_" + setting.value() + "=" + setting.values().getLast();
                own.add(
                        setting.option() == Option.MCA
                                ? new ParsedOption(Option.EXPORT, setting.spelling(), List.of(assignment))
                                : setting);
            }
        }
        own.addAll(first.options().all(Option.EXPORT).reversed());
        own.addAll(app.options().all(Option.EXPORT).reversed());
        app.options().inOrder().stream()
                .filter(given -> given.option() != Option.EXPORT)
                .forEach(own::add);
        return own;
    }

    @Override
    public List<Source> settings(Map<String, String> setByOptions, CallerContext caller) {
        var sources = new ArrayList<>(parameters);
        for (Map<String, String> variables : List.of(setByOptions, caller.environment())) {
            var own = new HashMap<>(variables);
            own.keySet().removeIf(name -> !name.startsWith("JRUN_") && !name.equals("MPIEXEC_TIMEOUT"));
            sources.add(new Source(own));
        }
        return sources;
    }

    private LauncherVariables variables(ParsedOptions options, Set<String> warnings) {
        return new LauncherVariables(parameters, options.has(Option.VERBOSE), warnings);
    }

    @Override
    public boolean countsEachProgram() {
        return !prrte;
    }

    @Override
    public List<AppSpec> described(List<AppSpec> programs, ParsedOptions options, CallerContext caller) {
        return InfoVariables.addTo(programs, prrte);
    }

    @Override
    public PlacementOptions.Plan place(PlacementRequest request) {
        LauncherVariables variables = variables(request.options(), request.warnings());
        var files = new ArrayList<List<HostSlots>>();
        for (int i = 0; i < request.programs().size(); i++) {
            files.add(otherHostFiles.getOrDefault(i, withJobsFile.get(i) ? request.hostFile() : List.of()));
        }
        ParsedOption readers = variables.first(Option.LAUNCH_METHOD, "ras");
        String scheduler = Schedulers.detect(request.caller().environment());
        boolean ignoresScheduler = readers != null
                && readers.value().startsWith("^")
                && Stream.of(readers.value().substring(1).split(",", -1))
                        .map(name -> name.replace("gridengine", "sge").replace("tm", "pbs"))
                        .anyMatch(scheduler::equals);
        return new OpenMpiPlacement(prrte, request, variables, !ignoresScheduler).place(files);
    }
}
