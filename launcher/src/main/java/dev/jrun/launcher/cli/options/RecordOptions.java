package dev.jrun.launcher.cli.options;

import dev.jrun.launcher.cli.parse.DialectChoice;
import dev.jrun.launcher.cli.parse.Help;
import dev.jrun.launcher.cli.parse.Option;
import dev.jrun.launcher.cli.parse.OptionGroup;
import dev.jrun.launcher.cli.parse.ParsedOption;
import dev.jrun.launcher.cli.parse.ParsedOptions;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.launcher.plan.job.RecordSettings;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Reads --record and JRUN_RECORD_DIR. */
public final class RecordOptions {
    /** A compile-time constant, so that a launch can test the variable without loading this class. */
    public static final String DIRECTORY_VARIABLE = "JRUN_RECORD_DIR";

    /** The options that a record doesn't list: it shows their effect, or they have no bearing on the ranks. */
    private static final Set<Option> SHOWN_OTHERWISE = EnumSet.of(
            Option.APP_FILE,
            Option.WAIT,
            Option.DIALECT,
            Option.JOB_VARIABLE,
            Option.JOB_DIRECTORY,
            Option.MCA,
            Option.PMIX_MCA,
            Option.PRTE_MCA,
            Option.HOST_FILE,
            Option.DEFAULT_HOST_FILE,
            Option.HOST_FILE_OR_LIST,
            Option.NODELIST,
            Option.FABRIC,
            Option.OUTPUT_DIRECTORY,
            Option.OUTPUT_TREE,
            Option.STDOUT_PATTERN,
            Option.STDERR_PATTERN);

    private RecordOptions() {}

    public static RecordSettings read(ParsedOptions options, DialectChoice dialect, CallerContext caller) {
        ParsedOption file = options.last(Option.RECORD);
        Map<String, String> environment = caller.environment();
        String directory = environment.getOrDefault(DIRECTORY_VARIABLE, "");
        var shown = new TreeMap<String, String>();
        for (ParsedOption given : options.inOrder()) {
            OptionGroup group = given.option().group();
            if (group.takesEffect() && group != OptionGroup.INFORMATION && !SHOWN_OTHERWISE.contains(given.option())) {
                shown.merge(
                        given.option().spellings().getFirst(),
                        String.join(" ", given.values()),
                        (earlier, later) -> (earlier + " " + later).strip());
            }
        }
        if (!dialect.isOwn()) {
            shown.put(Option.DIALECT.spellings().getFirst(), dialect.name());
        }
        return new RecordSettings(
                file == null ? "" : file.absolutePath(caller),
                directory.isEmpty() ? "" : caller.absolute(directory),
                shown,
                Help.version().split("\\s", 3)[1]);
    }
}
