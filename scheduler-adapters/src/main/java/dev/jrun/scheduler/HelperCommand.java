package dev.jrun.scheduler;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.jrun.posix.libc.SpawnLock;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.exec.CommandLine;
import org.apache.commons.exec.DefaultExecutor;
import org.apache.commons.exec.ExecuteException;
import org.apache.commons.exec.ExecuteWatchdog;
import org.apache.commons.exec.PumpStreamHandler;

/** Runs the short commands with which jrun asks ssh or a scheduler something. */
public final class HelperCommand {
    private HelperCommand() {}

    /** Asks a scheduler's command that lies beside its starter, where the answer would delay a job's end. Empty if none comes. */
    static String askBeside(String starter, Map<String, String> environment, String program, String... arguments) {
        try {
            return outputOf(beside(starter, program, arguments), withoutPreload(environment), Duration.ofSeconds(2));
        } catch (IOException unanswered) {
            return "";
        }
    }

    /** Asks where a job can't start without the answer. {@code name} is how a failure quotes the command. */
    static String askAtStart(String name, List<String> command, Map<String, String> environment) throws IOException {
        try {
            return outputOf(command, withoutPreload(environment), Duration.ofSeconds(60));
        } catch (IOException e) {
            throw new IOException(name + " failed: " + e.getMessage(), e);
        }
    }

    static List<String> beside(String starter, String program, String... arguments) {
        var command = new ArrayList<>(List.of(starter.substring(0, starter.lastIndexOf('/') + 1) + program));
        command.addAll(List.of(arguments));
        return command;
    }

    /** A library that is meant for the ranks may print, or fail to load. */
    private static Map<String, String> withoutPreload(Map<String, String> environment) {
        var own = new HashMap<>(environment);
        own.remove("LD_PRELOAD");
        return own;
    }

    /** The first group of the pattern's first match in an answer, or empty. */
    static String find(String pattern, String answer) {
        Matcher match = Pattern.compile(pattern, Pattern.MULTILINE).matcher(answer);
        return match.find() ? match.group(1) : "";
    }

    /** Of a time such as 90 or 1:30:00. It is 0 for any other text. */
    static long seconds(String time) {
        return time.matches("[0-9]{1,12}(:[0-9]{1,9}){0,2}")
                ? Stream.of(time.split(":", -1)).mapToLong(Long::parseLong).reduce(0, (sum, part) -> 60 * sum + part)
                : 0;
    }

    /** Runs the command and blocks. The exit status is ignored, since jrun's own reaper may have collected it. */
    public static String outputOf(List<String> command, Map<String, String> environment, Duration limit)
            throws IOException {
        var line = new CommandLine(command.getFirst());
        command.stream().skip(1).forEach(argument -> line.addArgument(argument, false));
        var output = new ByteArrayOutputStream();
        var executor = new LockingExecutor();
        var pumps = new PumpStreamHandler(output, OutputStream.nullOutputStream());
        // A child of the command may keep its streams open.
        pumps.setStopTimeout(Duration.ofMillis(1));
        executor.setStreamHandler(pumps);
        executor.setExitValues(null);
        ExecuteWatchdog watchdog = ExecuteWatchdog.builder().setTimeout(limit).get();
        executor.setWatchdog(watchdog);
        try {
            executor.execute(line, environment);
        } catch (ExecuteException stillOpen) {
            // The command itself has ended, so its answer is complete.
        } catch (OutOfMemoryError noThread) {
            throw new IOException("no thread could be started for it; see ulimit -u", noThread);
        }
        if (watchdog.killedProcess()) {
            throw new IOException("it did not finish within " + limit.toSeconds() + " s");
        }
        if (output.size() == 0) {
            throw new IOException("it gave no answer");
        }
        return output.toString(ISO_8859_1);
    }

    @SuppressWarnings("deprecation") // A subclass has no other constructor to call.
    private static final class LockingExecutor extends DefaultExecutor {
        @Override
        protected Process launch(CommandLine command, Map<String, String> environment, Path directory)
                throws IOException {
            return SpawnLock.startAlone(() -> super.launch(command, environment, directory));
        }
    }
}
