package dev.jrun.launcher.cli.options;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.cli.parse.LauncherVariables;
import dev.jrun.launcher.cli.parse.Option;
import dev.jrun.launcher.cli.parse.ParsedOption;
import dev.jrun.launcher.cli.parse.ParsedOptions;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.launcher.plan.job.JobSettings;
import dev.jrun.launcher.plan.job.JobSettings.RankRange;
import dev.jrun.launcher.plan.job.OutputStyle;
import dev.jrun.launcher.plan.placement.PlacementResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads the options that say how a job is launched, watched and ended. */
public final class SettingOptions {
    private SettingOptions() {}

    static JobSettings read(
            ParsedOptions options,
            LauncherVariables variables,
            LoginOptions login,
            SchedulerOptions scheduler,
            String fabric,
            int jobSize,
            int widestFanout,
            boolean sharesHosts,
            OutputStyle output,
            CallerContext caller) {
        ParsedOption fanout = options.last(Option.FANOUT);
        ParsedOption grace = options.last(Option.GRACE);
        ParsedOption timeout = variables.orOption(options, Option.TIMEOUT, "MPIEXEC_TIMEOUT", "I_MPI_JOB_TIMEOUT");

        return new JobSettings(
                login.method(),
                scheduler.key(),
                scheduler.key().isEmpty() ? login.remoteShells() : List.of(List.of(scheduler.starter())),
                scheduler.ports(),
                fabric,
                Math.min(
                        widestFanout,
                        fanout == null ? JobSettings.DEFAULT_FANOUT : fanout.wholeNumber(1, PlacementResult.MAX_HOSTS)),
                options.has(Option.VERBOSE),
                options.has(Option.ALL_EXIT_CODES),
                options.has(Option.KEEP_GOING)
                        || variables.isSwitched(
                                false,
                                Option.KEEP_GOING,
                                "orte_abort_on_non_zero_status",
                                "prte_abort_on_non_zero_status"),
                isFaultTolerant(options.last(Option.FAULT_TOLERANCE), fabric),
                options.hasCharmruns(),
                options.hasCharmruns() && !options.has(Option.RANDOM_ADDRESSES),
                options.has(Option.BACKTRACE),
                options.has(Option.SUMMARY) || isRecorded(options, caller),
                sharesHosts,
                FrameworkOptions.read(options),
                umask(options.last(Option.UMASK)),
                stdinRanks(
                        options.last(Option.STDIN, Option.STDIN_OR_PRELOAD),
                        output.terminals().interactiveRank(),
                        jobSize),
                grace == null ? JobSettings.UNSET : grace.millis(0),
                // -1 means no limit, and is Hydra's default.
                isMinusOne(timeout) && !options.has(Option.TIMEOUT)
                        ? JobSettings.UNSET
                        : limitMillis(timeout, JobSettings.UNSET),
                // 0 becomes the longest limit, because UNSET would bring back the default limit on hosts.
                limitMillis(options.last(Option.START_TIMEOUT), ParsedOption.MAX_SECONDS * 1000L),
                lostAfterMillis(options),
                output);
    }

    public static boolean isRecorded(ParsedOptions options, CallerContext caller) {
        return options.has(Option.RECORD)
                || !caller.environment()
                        .getOrDefault(RecordOptions.DIRECTORY_VARIABLE, "")
                        .isEmpty();
    }

    static long lostAfterMillis(ParsedOptions options) {
        ParsedOption given = options.last(Option.LOST_AFTER);
        return given == null ? JobSettings.DEFAULT_LOST_AFTER_MILLIS : given.millis(1);
    }

    private static boolean isMinusOne(@Nullable ParsedOption given) {
        return given != null && given.value().equals("-1");
    }

    /** As for timeout(1), 0 lifts the limit. */
    public static long limitMillis(@Nullable ParsedOption limit, long lifted) {
        if (limit == null) {
            return JobSettings.UNSET;
        }
        long millis = limit.millis(0);
        return millis == 0 ? lifted : millis;
    }

    private static int umask(@Nullable ParsedOption umask) {
        if (umask == null) {
            return JobSettings.UNSET;
        }
        if (!umask.value().matches("0?[0-7]{1,3}")) {
            throw umask.invalid("Give it in octal, from 000 to 777.");
        }
        return Integer.parseInt(umask.value(), 8);
    }

    private static List<RankRange> stdinRanks(@Nullable ParsedOption stdin, int interactiveRank, int jobSize) {
        if (interactiveRank != OutputStyle.RankTerminals.NO_RANK) {
            if (stdin != null && !stdin.values().equals(List.of(Integer.toString(interactiveRank)))) {
                throw new LaunchException("the rank of --pty gets all input", "Leave out " + stdin.spelling() + ".");
            }
            return List.of(new RankRange(interactiveRank, interactiveRank));
        }
        if (stdin == null) {
            return List.of(new RankRange(0, 0));
        }
        if (stdin.values().isEmpty()) {
            throw new LaunchException(
                    stdin.spelling() + " needs all, none or ranks after it",
                    "For Open MPI's -s, write --preload-binary.");
        }
        if (stdin.value().equals("all")) {
            return List.of(new RankRange(0, jobSize - 1));
        }
        if (stdin.value().equals("none")) {
            return List.of();
        }
        return rankRanges(stdin, jobSize, "Give all, none, or a rank");
    }

    static List<RankRange> rankRanges(ParsedOption given, int jobSize, String hintStart) {
        String hint = hintStart + " from 0 to " + (jobSize - 1) + ". Several are written as 0,2-4.";
        var ranges = new ArrayList<RankRange>();
        for (String item : given.value().split(",", -1)) {
            String[] ends = item.split("-", 2);
            int first = given.with(ends[0]).wholeNumber(0, jobSize - 1, hint);
            ranges.add(new RankRange(first, given.with(ends[ends.length - 1]).wholeNumber(first, jobSize - 1, hint)));
        }
        return ranges;
    }

    private static boolean isFaultTolerant(@Nullable ParsedOption given, String fabric) {
        if (given == null) {
            return false;
        }
        return switch (given.value().toLowerCase(Locale.ROOT)) {
            case "ulfm", "mpi", "yes", "true" -> {
                if (fabric.startsWith("ib")) {
                    throw new LaunchException(
                            "ULFM needs Open MPI's ob1, which --fabric " + fabric + " turns off",
                            "Leave out --fabric, and give ob1 a way onto the fabric, such as --mca btl self,sm,uct.");
                }
                yield true;
            }
            case "no", "false" -> false;
            default -> throw given.invalid("Give ulfm, or no.");
        };
    }
}
