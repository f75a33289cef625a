package dev.jrun.launcher.cli.command;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.cli.compat.CharmProvisioning;
import dev.jrun.launcher.cli.compat.CharmrunTranslator;
import dev.jrun.launcher.cli.compat.MpirunRshTranslator;
import dev.jrun.launcher.cli.dialect.Dialect;
import dev.jrun.launcher.cli.dialect.Dialects;
import dev.jrun.launcher.cli.dryrun.JsonPlan;
import dev.jrun.launcher.cli.dryrun.TextPlan;
import dev.jrun.launcher.cli.options.Command;
import dev.jrun.launcher.cli.options.HangOptions;
import dev.jrun.launcher.cli.options.JobReader;
import dev.jrun.launcher.cli.options.JoinOptions;
import dev.jrun.launcher.cli.options.RecordOptions;
import dev.jrun.launcher.cli.options.RestartOptions;
import dev.jrun.launcher.cli.options.SettingOptions;
import dev.jrun.launcher.cli.options.WarningOption;
import dev.jrun.launcher.cli.parse.DialectChoice;
import dev.jrun.launcher.cli.parse.Help;
import dev.jrun.launcher.cli.parse.Option;
import dev.jrun.launcher.cli.parse.OptionGroup;
import dev.jrun.launcher.cli.parse.ParsedOption;
import dev.jrun.launcher.cli.parse.ParsedOptions;
import dev.jrun.launcher.cli.parse.Parser;
import dev.jrun.launcher.cli.placement.LocalTopology;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.launcher.plan.job.JobSecrets;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.JoinSettings;
import dev.jrun.launcher.plan.job.RecordSettings;
import dev.jrun.launcher.plan.job.RestartPolicy;
import dev.jrun.launcher.plan.job.StackDumpPolicy;
import dev.jrun.launcher.plan.job.TimeWarning;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns a job's command line into a {@link Command}. It has no side effects, so any thread may call it. */
public final class CommandLineReader {
    private CommandLineReader() {}

    /**
     * Decides what a command line asks for.
     *
     * @param calledBy the name of the link that the user ran, or jrun
     * @throws LaunchException if it is bad input
     */
    public static Command parse(String calledBy, List<String> arguments, CallerContext caller) {
        try {
            return read(calledBy, arguments, caller);
        } catch (LaunchException fault) {
            throw JobSecrets.hideIn(fault, arguments, caller.environment());
        }
    }

    /** The command line, with the syntax of mpirun_rsh and charmrun put in jrun's own options. */
    private static Parser.Parsed parsed(
            String calledBy, List<String> arguments, CallerContext caller, Set<String> warnings) {
        Parser.Parsed parsed = calledBy.equals("mpirun_rsh")
                ? MpirunRshTranslator.translate(arguments, caller, warnings)
                : Parser.parse(arguments, caller);
        if (hasPlusArgument(arguments) && parsed.options().last(Option.HELP, Option.VERSION) == null) {
            parsed = CharmrunTranslator.translate(parsed, caller, warnings);
        }
        return parsed;
    }

    private static Command read(String calledBy, List<String> arguments, CallerContext caller) {
        if (arguments.isEmpty()) {
            throw new LaunchException(
                    "usage: " + Help.USAGE, "Try jrun -np 4 hostname. jrun --help lists the options.");
        }

        if (arguments.getFirst().startsWith("--help=") || arguments.getFirst().startsWith("-help=")) {
            return new Command.Print(Help.on(arguments.getFirst().split("=", 2)[1]), List.of());
        }
        var warnings = new LinkedHashSet<String>();
        Parser.Parsed parsed = parsed(calledBy, arguments, caller, warnings);
        ParsedOptions options = parsed.options();
        if (options.has(Option.HELP)) {
            return new Command.Print(Help.on(""), List.of());
        }
        if (options.has(Option.VERSION)) {
            DialectChoice choice = Dialects.choose(calledBy, parsed, caller);
            return new Command.Print(choice.isOwn() ? Help.version() : Help.versionAs(choice.title()), List.of());
        }
        DialectChoice choice = Dialects.choose(calledBy, parsed, caller);
        Dialect dialect = options.hasCharmruns() ? CharmProvisioning.dialectFor(options) : Dialects.of(choice);
        Parser.Parsed expanded = dialect.expand(parsed, caller);
        if (options.has(Option.APP_FILE)) {
            // The file's programs may have another launcher's MPI library, and that launcher reads the file its own
            // way.
            DialectChoice first = choice;
            choice = Dialects.choose(calledBy, expanded, caller);
            if (!choice.equals(first)) {
                dialect = Dialects.of(choice);
                expanded = dialect.expand(parsed, caller);
            }
        }
        if (!choice.name().equals(DialectChoice.HYDRA)) {
            expanded.checkCase();
        }
        parsed = dialect.translate(expanded, caller, warnings);
        options = parsed.options();
        checkEffects(options, warnings);
        return plan(dialect, choice, parsed, caller, warnings);
    }

    private static Command plan(
            Dialect dialect, DialectChoice choice, Parser.Parsed parsed, CallerContext caller, Set<String> warnings) {
        ParsedOptions options = parsed.options();
        if (!JoinOptions.isRequested(options)) {
            return commandFor(
                    JobReader.read(dialect, options, parsed.apps(), List.of(), caller, warnings),
                    choice,
                    options,
                    caller,
                    warnings);
        }
        JoinSettings join = JoinOptions.read(options, parsed.apps(), caller, warnings);
        Function<List<String>, Command> plan = hosts -> commandFor(
                JobReader.read(dialect, options, parsed.apps(), hosts, caller, warnings),
                choice,
                options,
                caller,
                warnings);
        return options.has(Option.DRY_RUN)
                ? plan.apply(IntStream.range(0, join.size())
                        .mapToObj(index -> index == 0 ? caller.hostName() : "index-" + index)
                        .toList())
                : new Command.Join(join, plan, List.of());
    }

    private static void checkEffects(ParsedOptions options, Set<String> warnings) {
        if (options.has(Option.JSON) && !options.has(Option.DRY_RUN)) {
            throw new LaunchException("--json only applies to --dry-run", "Add --dry-run, or leave out --json.");
        }
        for (ParsedOption given : options.inOrder()) {
            if (given.option().group() == OptionGroup.WARNED) {
                warnings.add(
                        given.spelling() + " has no effect: " + given.option().description());
            }
        }
    }

    private static Command commandFor(
            JobReader.Result read,
            DialectChoice choice,
            ParsedOptions options,
            CallerContext caller,
            Set<String> warnings) {
        JobSpec job = read.job();
        StackDumpPolicy stackDumps =
                options.last(Option.STACKS, Option.OPEN_MPI_STACKS, Option.STALL, Option.HANG_TIMEOUT) == null
                        ? null
                        : HangOptions.read(options, job.settings(), caller, warnings);
        TimeWarning warning = timeWarning(options, job);
        if (options.has(Option.QUIET)) {
            warnings.clear();
        }
        RestartPolicy restarts =
                options.last(Option.RESTART, Option.RESTART_ARGUMENTS, Option.CHECKPOINT, Option.HOST_CHECK) == null
                        ? null
                        : RestartOptions.read(options, job.programs().getFirst().directory(), caller);
        if (!options.has(Option.DRY_RUN)) {
            RecordSettings recording =
                    SettingOptions.isRecorded(options, caller) ? RecordOptions.read(options, choice, caller) : null;
            if (job.settings().verbose() && !choice.reason().isEmpty()) {
                warnings.add(choice.describe());
            }
            ParsedOption alias = options.last(Option.ALIAS);
            return new Command.Launch(
                    job,
                    read.pending(),
                    read.demand(),
                    alias == null ? null : alias.value(),
                    restarts,
                    recording,
                    stackDumps,
                    warning,
                    options.has(Option.PREFLIGHT),
                    options.has(Option.TIMING),
                    options.has(Option.SUMMARY),
                    withoutSecrets(warnings, job, caller));
        }
        Map<Integer, String> ownCpus = LocalTopology.cpusOfRanks(job, caller, warnings);
        String plan = options.has(Option.JSON)
                ? JsonPlan.of(job, choice, caller.environment(), ownCpus)
                : TextPlan.of(job, choice, caller.environment(), ownCpus);
        return new Command.Print(plan, withoutSecrets(warnings, job, caller));
    }

    private static @Nullable TimeWarning timeWarning(ParsedOptions options, JobSpec job) {
        ParsedOption given = options.last(Option.WARN_BEFORE);
        return given == null ? null : WarningOption.read(given, job.settings());
    }

    private static List<String> withoutSecrets(Set<String> warnings, JobSpec job, CallerContext caller) {
        if (warnings.isEmpty()) {
            return List.of();
        }
        return warnings.stream()
                .map(JobSecrets.of(job, caller.environment())::hideInMessage)
                .toList();
    }

    static boolean hasPlusArgument(List<String> arguments) {
        for (String argument : arguments) {
            if (argument.startsWith("+")) {
                return true;
            }
        }
        return false;
    }
}
