package dev.jrun.launcher.base.text;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The few lines at the end of a rank's stream that say why it failed: the end of a traceback, the top of a backtrace,
 * or else the last lines. A library's boilerplate, a list of options and colour codes are left out.
 *
 * @param endsInTrace whether nothing of weight follows a traceback or a backtrace
 */
public record LastWords(List<String> lines, boolean endsInTrace) {
    private static final int MAX_LINES = 5;
    private static final int MAX_TRACEBACK_LINES = 8;
    private static final int LINES_BEFORE_EXCEPTION = 2;
    private static final int LINES_BEFORE_FRAMES = 3;
    private static final int LINES_AFTER_FRAMES = 2;
    private static final int MAX_FRAMES = 6;
    private static final int MAX_HANDLER_FRAMES = 4;
    private static final int MAX_BANNER_LINES = 12;

    /** Only this many lines are looked at, since patterns are slow in a JVM that has just started. */
    private static final int MAX_SCANNED_LINES = 200;

    /** Loaded only for a stream that has any text. */
    private static final class Patterns {
        static final Pattern COLOUR = Pattern.compile("\033\\[[0-9;]*[mK]");

        /** What PyTorch and Open MPI put before each line of a trace. */
        static final Pattern LABEL = Pattern.compile("^\\[(?:rank\\d+]:|[\\w.-]+:\\d+]) ?");

        /** A frame as glibc, UCX, gfortran, PyTorch, Intel Fortran, Charm++ or Python's faulthandler prints it. */
        static final Pattern FRAME = Pattern.compile(
                "\\[0x\\p{XDigit}+]$|^ *#?\\d+ +0x\\p{XDigit}{4}|^\tat \\S+:\\d+$|^frame #\\d+: |^\\S+ +\\p{XDigit}{16}  "
                        + "|^ *\\[\\d+:\\d+] .*0x\\p{XDigit}|^  File \".*\", line \\d+ in ");

        static final Pattern BOILERPLATE =
                Pattern.compile("[ ~^]+$|={10,}$|-{50,}$|Signal(?: code)?: |Failing at address: "
                        + "|\\*{3} (?:Process received signal|End of error message)|==== backtrace |Backtrace for this error:"
                        + "|Extension modules: |(?:Abort\\(.*: )?application called MPI_Abort\\(|\\[W\\d* [^]]*] Warning: "
                        + "|\\*{3} +(?:reported by process|MPI_ERRORS_ARE_FATAL|and potentially your|and MPI will try)"
                        + "|For more information and tips for troubleshooting|website at \\S+gromacs");

        static final Pattern SIGNAL_RETURN = Pattern.compile("lib(?:c|pthread)[-.]|__sigaction|__restore_rt");

        /** A fraction after "error" is a measurement, as in "L2 error: 1.2e-05", unless a sentence goes on from it. */
        static final String MEASUREMENT = ":? +-?\\d*\\.\\d++(?![.:]| \\p{L}+ \\p{L})";

        /** A word before "=" is a name, as in error=0.01. */
        static final Pattern ERROR = Pattern.compile("(?i)(?:error(?!" + MEASUREMENT
                + ")|fatal|abort|fail|cannot|can't|could not|not found|invalid|exception"
                + "|no such |permission denied|no space left|quota exceeded|out of memory)(?!\\w* ?=)");

        private Patterns() {}
    }

    public static LastWords of(String text) {
        if (text.isBlank()) {
            return new LastWords(List.of(), false);
        }
        List<String> lines = wordsIn(text);
        List<String> trace = endOfTraceback(lines);
        if (trace.isEmpty()) {
            trace = topOfBacktrace(lines);
        }
        var quoted = new ArrayList<String>();
        for (String line : trace.isEmpty() ? last(withoutUsage(lines), MAX_LINES) : trace) {
            quoted.add(TailBuffer.shortened(line));
        }
        return new LastWords(quoted, !trace.isEmpty());
    }

    public static String withoutColour(String text) {
        return text.indexOf('\033') < 0 ? text : Patterns.COLOUR.matcher(text).replaceAll("");
    }

    /** For stdout's words: whether they hold the trace, as when a wrapper or an option has merged the streams. */
    public boolean tracesInPlaceOf(LastWords onStderr) {
        return endsInTrace && !onStderr.endsInTrace;
    }

    /** The lines from the first that reads like an error, or all of a trace. */
    public List<String> errorLines() {
        return endsInTrace ? lines : errorsIn(lines);
    }

    /** The lines from the first that reads like an error. */
    public static List<String> errorsIn(List<String> lines) {
        int first = 0;
        while (first < lines.size() && !Patterns.ERROR.matcher(lines.get(first)).find()) {
            first++;
        }
        return lines.subList(first, lines.size());
    }

    private static List<String> wordsIn(String text) {
        var lines = new ArrayList<String>();
        int bannerLinesLeft = 0;
        for (String whole : last(withoutColour(text).lines().toList(), MAX_SCANNED_LINES)) {
            String line = TailBuffer.shortened(whole);
            if (line.startsWith("MPI_ABORT was invoked on rank")) {
                bannerLinesLeft = MAX_BANNER_LINES;
            } else if (bannerLinesLeft > 0) {
                bannerLinesLeft = line.startsWith("-----") ? 0 : bannerLinesLeft - 1;
            } else if (!unlabelled(line).isBlank()
                    && !Patterns.BOILERPLATE.matcher(unlabelled(line)).lookingAt()) {
                lines.add(whole);
            }
        }
        return lines;
    }

    /** A program that rejects its input often lists its options after the error. Python's argparse lists them before it. */
    private static List<String> withoutUsage(List<String> lines) {
        var unindented = new ArrayList<String>();
        for (int i = lines.size() - 1; i > 0; i--) {
            String line = lines.get(i);
            if (line.regionMatches(true, 0, "usage:", 0, "usage:".length())) {
                boolean isList = 2 * unindented.size() < lines.size() - i - 1
                        && errorsIn(unindented).isEmpty();
                return isList && !errorsIn(lines.subList(i - 1, i)).isEmpty() ? lines.subList(0, i + 1) : lines;
            }
            if (!Character.isWhitespace(line.charAt(0)) && !line.startsWith("-")) {
                unindented.add(line);
            }
        }
        return lines;
    }

    private static List<String> endOfTraceback(List<String> all) {
        List<String> lines = all.stream()
                .filter(line -> !unlabelled(line).startsWith("frame #"))
                .toList();
        int start = -1;
        int end = lines.size();
        for (int i = 0; i < end; i++) {
            if (start >= 0 && unlabelled(lines.get(i)).startsWith("Exception ignored ")) {
                // Python's own exit goes on after an error in a destructor or an exit handler.
                end = i;
            } else if (lines.get(i).endsWith("Traceback (most recent call last):")) {
                start = i;
            }
        }
        if (start < 0) {
            return List.of();
        }
        int exception = start + 1;
        while (exception < end && unlabelled(lines.get(exception)).startsWith(" ")) {
            exception++;
        }
        int from = Math.max(start + 1, exception - LINES_BEFORE_EXCEPTION);
        // A long message goes on in indented lines. Many others show that the program went on.
        long later = lines.subList(exception, end).stream()
                .map(LastWords::unlabelled)
                .filter(line -> !Character.isWhitespace(line.charAt(0)))
                .count();
        return later > MAX_TRACEBACK_LINES - LINES_BEFORE_EXCEPTION
                ? List.of()
                : lines.subList(from, Math.min(end, from + MAX_TRACEBACK_LINES));
    }

    private static List<String> topOfBacktrace(List<String> lines) {
        int end = lines.size();
        while (end > 0 && lines.size() - end < LINES_AFTER_FRAMES && !isFrame(lines.get(end - 1))) {
            end--;
        }
        int start = end;
        while (start > 0 && isFrame(lines.get(start - 1))) {
            start--;
        }
        if (start == end) {
            return List.of();
        }
        int top = pastHandler(lines, start, end);
        var quoted = new ArrayList<>(last(lines.subList(0, start), LINES_BEFORE_FRAMES));
        quoted.addAll(lines.subList(top, Math.min(end, top + MAX_FRAMES)));
        quoted.addAll(lines.subList(end, lines.size()));
        return quoted;
    }

    /** A backtrace begins with the signal handler that printed it, and the C library's return from that. */
    private static int pastHandler(List<String> lines, int start, int end) {
        for (int i = start; i < Math.min(end - 1, start + MAX_HANDLER_FRAMES); i++) {
            String line = lines.get(i);
            if (Patterns.SIGNAL_RETURN.matcher(line).find()) {
                return i + 1;
            } else if (!line.contains("libucs.") && !line.contains("libopen-pal.")) {
                break;
            }
        }
        return start;
    }

    private static boolean isFrame(String line) {
        return Patterns.FRAME.matcher(unlabelled(line)).find();
    }

    private static String unlabelled(String line) {
        return line.startsWith("[") ? Patterns.LABEL.matcher(line).replaceFirst("") : line;
    }

    private static List<String> last(List<String> lines, int count) {
        return lines.subList(Math.max(0, lines.size() - count), lines.size());
    }
}
