package dev.jrun.launcher.cli.dialect;

import dev.jrun.launcher.cli.parse.AppContext;
import dev.jrun.launcher.cli.parse.AppFile;
import dev.jrun.launcher.cli.parse.ArgumentFile.Quoting;
import dev.jrun.launcher.cli.parse.LauncherVariables.Source;
import dev.jrun.launcher.cli.parse.Option;
import dev.jrun.launcher.cli.parse.ParsedOptions;
import dev.jrun.launcher.cli.parse.Parser;
import dev.jrun.launcher.cli.placement.PlacementOptions;
import dev.jrun.launcher.cli.placement.PlacementRequest;
import dev.jrun.launcher.plan.job.AppSpec;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.launcher.plan.placement.HostHardware;
import dev.jrun.launcher.plan.placement.PlacementResult;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The defaults of one launcher. */
public interface Dialect {
    /** The value of {@code --dialect}. */
    String name();

    /** Adds the programs of an app file, and the options of any file that the launcher reads unasked. */
    default Parser.Parsed expand(Parser.Parsed typed, CallerContext caller) {
        return typed.options().has(Option.APP_FILE) ? AppFile.expand(typed, Quoting.SHELL, caller) : typed;
    }

    /** Puts a command line in jrun's own terms: the scope and meaning of options, and what the launcher's files add. */
    default Parser.Parsed translate(Parser.Parsed parsed, CallerContext caller, Set<String> warnings) {
        return parsed;
    }

    /**
     * The variables that configure the launcher, of which an earlier source wins. It is called after {@link #translate}.
     *
     * @param setByOptions the job-wide variables, from {@code -mca} and {@code -genv}
     */
    default List<Source> settings(Map<String, String> setByOptions, CallerContext caller) {
        return List.of(new Source(setByOptions), new Source(caller.environment()));
    }

    /** The variables of the job's options that this program doesn't get. */
    default Set<String> withheldFrom(AppContext program, ParsedOptions options) {
        return Set.of();
    }

    /** Whether one of several programs may lack a rank count. The plan then has each program's. */
    default boolean countsEachProgram() {
        return false;
    }

    /** Whether every rank's stdout is a terminal, so that no abort or crash loses a buffered line. */
    default boolean givesTerminals() {
        return false;
    }

    /** The placed programs, with what the launcher tells ranks about their job. */
    default List<AppSpec> described(List<AppSpec> programs, ParsedOptions options, CallerContext caller) {
        return programs;
    }

    /** The placed programs, with whatever depends on their hosts' hardware. */
    default List<AppSpec> fitted(List<AppSpec> programs, PlacementResult placed, HostHardware hardware) {
        return programs;
    }

    /** Counts, places and binds the ranks. It may be called again with other hardware, so it reads no pipe. */
    PlacementOptions.Plan place(PlacementRequest request);
}
