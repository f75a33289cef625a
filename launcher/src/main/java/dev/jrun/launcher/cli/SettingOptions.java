package dev.jrun.launcher.cli;

import dev.jrun.launcher.job.OutputStyle;
import dev.jrun.launcher.job.OutputStyle.Label;
import dev.jrun.launcher.job.Settings;
import dev.jrun.launcher.placement.Layout;
import org.jspecify.annotations.Nullable;

/** Reads the options that say how a job is launched, watched and ended. */
final class SettingOptions {
    private SettingOptions() {}

    static Settings read(GivenOptions options, int jobSize, Caller caller) {
        Given fanout = options.last(Option.FANOUT);
        Given grace = options.last(Option.GRACE);
        Given lostAfter = options.last(Option.LOST_AFTER);
        return new Settings(
                fanout == null ? Settings.DEFAULT_FANOUT : fanout.wholeNumber(1, Layout.MAX_HOSTS),
                options.has(Option.VERBOSE),
                options.has(Option.KEEP_GOING),
                stdinRank(options.last(Option.STDIN), jobSize),
                grace == null ? Settings.UNSET : grace.millis(0),
                limitMillis(options.last(Option.TIMEOUT), Settings.UNSET),
                // Unset would bring back the default limit on hosts.
                limitMillis(options.last(Option.START_TIMEOUT), Given.MAX_SECONDS * 1000L),
                lostAfter == null ? Settings.DEFAULT_LOST_AFTER_MILLIS : lostAfter.millis(1),
                outputStyle(options, caller));
    }

    /** As for timeout(1), 0 lifts the limit. */
    private static long limitMillis(@Nullable Given limit, long lifted) {
        if (limit == null) {
            return Settings.UNSET;
        }
        long millis = limit.millis(0);
        return millis == 0 ? lifted : millis;
    }

    private static int stdinRank(@Nullable Given stdin, int jobSize) {
        if (stdin == null) {
            return 0;
        }
        return switch (stdin.value()) {
            case "all" -> Settings.STDIN_ALL;
            case "none" -> Settings.STDIN_NONE;
            default -> stdin.wholeNumber(0, jobSize - 1, "Give all, none, or a rank from 0 to " + (jobSize - 1) + ".");
        };
    }

    private static OutputStyle outputStyle(GivenOptions options, Caller caller) {
        Given labelling = options.last(Option.LABEL, Option.TAG);
        Label label = Label.NONE;
        if (labelling != null) {
            label = labelling.option() == Option.TAG ? Label.TAG : Label.RANK;
        }
        Given directory = options.last(Option.OUTPUT_DIRECTORY);
        return new OutputStyle(
                label, options.has(Option.TIMESTAMP), directory == null ? "" : directory.absolutePath(caller));
    }
}
