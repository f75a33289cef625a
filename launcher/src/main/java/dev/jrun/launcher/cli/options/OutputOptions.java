package dev.jrun.launcher.cli.options;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.cli.dialect.Dialect;
import dev.jrun.launcher.cli.parse.LauncherVariables;
import dev.jrun.launcher.cli.parse.Option;
import dev.jrun.launcher.cli.parse.OptionGroup;
import dev.jrun.launcher.cli.parse.ParsedOption;
import dev.jrun.launcher.cli.parse.ParsedOptions;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.launcher.plan.job.OutputPattern;
import dev.jrun.launcher.plan.job.OutputStyle;
import java.util.List;
import java.util.Locale;

/** Reads the options that label the ranks' output or send it to files. For each thing they set, the last one wins. */
final class OutputOptions {
    private static final String FIELDS =
            "%r for the rank, %R with leading zeros, %h for its host, %p for that host's number, %g for its world,"
                    + " %s for the stream";
    private static final String OPEN_MPI_FORMS =
            "Give any of tag, rank, timestamp, merge, dir=DIR and file=NAME. The last two take :nocopy.";

    private final CallerContext caller;
    private String label = "";
    private boolean timestamps;
    private boolean merged;
    private String stdoutFile = "";
    private String stderrFile = "";
    private boolean shownToo;
    private String directory = "";

    private OutputOptions(CallerContext caller) {
        this.caller = caller;
    }

    static OutputStyle read(
            ParsedOptions options, LauncherVariables variables, Dialect dialect, int jobSize, CallerContext caller) {
        var style = new OutputOptions(caller);
        style.label = variables.isSwitched(true, Option.TAG, "orte_tag_output") ? OutputStyle.TAG_LABEL : "";
        style.timestamps = variables.isSwitched(true, Option.TIMESTAMP, "orte_timestamp_output");
        for (ParsedOption given : options.inOrder()) {
            if (given.option().group() == OptionGroup.STREAMS) {
                style.add(given);
            }
        }
        ParsedOption terminal = options.last(Option.TERMINAL);
        ParsedOption shown = options.last(Option.SHOWN_RANKS);
        var selection = new OutputStyle.Selection(
                options.has(Option.FOLD),
                shown == null ? List.of() : SettingOptions.rankRanges(shown, jobSize, "Give a rank"));
        int interactiveRank =
                terminal == null ? OutputStyle.RankTerminals.NO_RANK : terminal.wholeNumber(0, jobSize - 1);
        style.check(selection, interactiveRank);
        return new OutputStyle(
                selection.folded() ? "" : style.label,
                style.timestamps,
                style.merged,
                style.stdoutFile,
                style.stderrFile,
                style.shownToo,
                style.directory,
                new OutputStyle.RankTerminals(dialect.givesTerminals(), interactiveRank),
                selection);
    }

    private void check(OutputStyle.Selection selection, int interactiveRank) {
        boolean interactive = interactiveRank != OutputStyle.RankTerminals.NO_RANK;
        if (selection.folded() && interactive) {
            throw new LaunchException(
                    "--fold would hold back the lines of the --pty rank", "Leave out one of the two.");
        }
        if (selection.folded() && !(stdoutFile + stderrFile).isEmpty()) {
            throw new LaunchException(
                    "--fold does not go with output files, which keep every rank's lines",
                    "Leave out one, or redirect jrun's own output.");
        }
        if (interactive && (!selection.shows(interactiveRank) || (!stdoutFile.isEmpty() && !shownToo))) {
            throw new LaunchException(
                    "the output of rank " + interactiveRank + ", which has --pty, would not be shown",
                    "Add it to --output-ranks, and leave out options that send it only to a file.");
        }
    }

    private void add(ParsedOption given) {
        switch (given.option()) {
            case LABEL -> label = OutputStyle.RANK_LABEL;
            case TAG -> label = OutputStyle.TAG_LABEL;
            case LABEL_PATTERN -> label = labelPattern(given);
            case TIMESTAMP -> timestamps = true;
            case MERGE -> merged = true;
            case OUTPUT_DIRECTORY -> {
                String files = literalPath(given) + "/rank.%r.%s";
                writeTo(files, files, false);
                directory = given.absolutePath(caller);
            }
            case STDOUT_PATTERN -> stdoutFile = filePattern(given);
            case STDERR_PATTERN -> stderrFile = filePattern(given);
            case OUTPUT_TREE -> openMpiFiles(given, true);
            case OUTPUT_LIST -> openMpiList(given);
            default -> {}
        }
    }

    private static String labelPattern(ParsedOption given) {
        if (!OutputPattern.hasOnly(OutputPattern.LABEL_FIELDS, given.value())) {
            throw given.invalid("Use " + FIELDS + ", %t for seconds since the start, and %% for %.");
        }
        return given.value();
    }

    private String filePattern(ParsedOption given) {
        if (given.value().isEmpty() || !OutputPattern.hasOnly(OutputPattern.FILE_FIELDS, given.value())) {
            throw given.invalid("Give a path. Use " + FIELDS + ", and %% for %.");
        }
        directory = "";
        return given.value().startsWith("/") ? given.value() : literalPath(given.with(".")) + "/" + given.value();
    }

    private void openMpiList(ParsedOption given) {
        for (String item : given.value().split(",", -1)) {
            int equals = item.indexOf('=');
            ParsedOption value = given.with(item.substring(equals + 1));
            switch (item.substring(0, equals < 0 ? item.length() : equals + 1).toLowerCase(Locale.ROOT)) {
                case "tag" -> label = OutputStyle.TAG_LABEL;
                case "rank" -> label = "[%r]<%s>: ";
                case "timestamp" -> timestamps = true;
                case "merge", "merge-stderr-to-stdout" -> merged = true;
                case "dir=", "directory=" -> openMpiFiles(value, true);
                case "file=", "filename=" -> openMpiFiles(value, false);
                default -> throw given.with(item).invalid(OPEN_MPI_FORMS);
            }
        }
    }

    /** The value is a path, and perhaps a colon and qualifiers. 1 is the job's number in Open MPI 4. */
    private void openMpiFiles(ParsedOption given, boolean tree) {
        List<String> parts = List.of(given.value().split(":", 2));
        List<String> qualifiers = parts.size() == 1
                ? List.of()
                : List.of(parts.getLast().toLowerCase(Locale.ROOT).split("[:,]", -1));
        if (!List.of("copy", "nocopy", "nojobid").containsAll(qualifiers)) {
            throw given.invalid("After the path and a colon, give nocopy or nojobid.");
        }
        String path = literalPath(given.with(parts.getFirst()));
        String job = qualifiers.contains("nojobid") ? "" : tree ? "/1" : ".1";
        String start = path + job + (tree ? "/rank.%R/std" : ".%R.");
        writeTo(start + "out", start + "err", !qualifiers.contains("nocopy"));
    }

    private void writeTo(String stdoutPattern, String stderrPattern, boolean shown) {
        stdoutFile = stdoutPattern;
        stderrFile = stderrPattern;
        shownToo = shown;
        directory = "";
    }

    private String literalPath(ParsedOption given) {
        return OutputPattern.literal(given.absolutePath(caller));
    }
}
