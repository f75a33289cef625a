package dev.jrun.launcher.cli.options;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.process.PathSearch;
import dev.jrun.launcher.cli.parse.ArgumentFile;
import dev.jrun.launcher.cli.parse.ArgumentFile.Quoting;
import dev.jrun.launcher.cli.parse.Option;
import dev.jrun.launcher.cli.parse.ParsedOption;
import dev.jrun.launcher.cli.parse.ParsedOptions;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.launcher.plan.job.RestartPolicy;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Glob;
import java.util.List;

/** Reads --restart, and the options that say how a job resumes and on which hosts. */
public final class RestartOptions {
    private static final int MAX_RESTARTS = 10_000;

    private RestartOptions() {}

    /** {@code directory} is where the ranks run. */
    public static RestartPolicy read(ParsedOptions options, String directory, CallerContext caller) {

        ParsedOption checkpoint = options.last(Option.CHECKPOINT);
        ParsedOption check = options.last(Option.HOST_CHECK);
        if (options.has(Option.RESTART_ARGUMENTS) && !options.has(Option.RESTART) && checkpoint == null) {
            throw new LaunchException(
                    "--restart-args only applies to --restart or --checkpoint",
                    "Add --restart N, or leave out --restart-args.");
        }
        if (checkpoint != null && checkpoint.value().isEmpty()) {
            throw checkpoint.invalid("Give a pattern in quotes, such as 'restart.*'. Is a shell variable unset?");
        }
        if (checkpoint != null && checkpoint.value().contains("**")) {
            // As one level, it would match nothing, and the job would start afresh and overwrite its checkpoints.
            throw checkpoint.invalid(
                    "** is not supported. Write one * for each level, as in '*/*/state', or name the directory.");
        }
        List<String> checkCommand = check == null ? List.of() : commandOf(check);
        return new RestartPolicy(
                limit(options),
                options.all(Option.RESTART_ARGUMENTS).stream()
                        .flatMap(given -> linesOf(given, Quoting.SHELL).stream())
                        .flatMap(line -> line.words().stream())
                        .toList(),
                checkpoint == null ? "" : absolute(checkpoint.value(), directory, caller),
                checkCommand);
    }

    /** The quotes around a pattern keep the shell from expanding its ~. */
    private static String absolute(String pattern, String directory, CallerContext caller) {
        String home = caller.environment().get("HOME");
        return pattern.startsWith("~/") && home != null
                ? Glob.literal(home) + pattern.substring(1)
                : PathSearch.within(Glob.literal(directory), pattern);
    }

    static int limit(ParsedOptions options) {
        ParsedOption limit = options.last(Option.RESTART);
        return limit == null ? 0 : limit.wholeNumber(0, MAX_RESTARTS);
    }

    private static List<String> commandOf(ParsedOption check) {
        List<ArgumentFile.Line> lines = linesOf(check, Quoting.COMMAND);
        if (lines.isEmpty()) {
            throw check.invalid("Give a program. Is a shell variable unset?");
        }
        if (lines.size() > 1) {
            throw check.invalid("Give one command. Put several in a script.");
        }
        return lines.getFirst().words();
    }

    private static List<ArgumentFile.Line> linesOf(ParsedOption given, Quoting quoting) {
        return ArgumentFile.lines("value of", given.spelling(), ByteText.bytes(given.value()), quoting);
    }
}
