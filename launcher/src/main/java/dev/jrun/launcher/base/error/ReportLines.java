package dev.jrun.launcher.base.error;

import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Terminals;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The form of all that jrun says itself. Whatever it quotes is escaped here. */
public final class ReportLines {
    private static final String PREFIX = "jrun: ";
    private static final String IN_COLOUR = "\033[1;35mjrun:\033[0m ";
    private static final String BOLD = "\033[1m";
    private static final String PLAIN = "\033[0m";

    private ReportLines() {}

    /** Follows no-color.org. */
    public static boolean wantsColour(int fd, Map<String, String> environment) {
        return environment.getOrDefault("NO_COLOR", "").isEmpty()
                && !List.of("", "dumb").contains(environment.getOrDefault("TERM", ""))
                && Terminals.size(fd) != null;
    }

    /** Takes what {@link #of} gives. Indented lines are details, and the others are made bold. */
    public static byte[] inColour(byte[] report) {
        var text = new StringBuilder();
        for (String line : ByteText.of(report).lines().toList()) {
            String words = line.substring(PREFIX.length());
            text.append(IN_COLOUR)
                    .append(words.startsWith(" ") ? words : bold(words))
                    .append('\n');
        }
        return ByteText.bytes(text.toString());
    }

    public static String bold(String printable) {
        return BOLD + printable + PLAIN;
    }

    public static byte[] of(List<String> lines) {
        var text = new StringBuilder();
        for (String line : lines) {
            text.append(PREFIX).append(ByteText.printable(line)).append('\n');
        }
        return ByteText.bytes(text.toString());
    }

    /** A failure with no message, such as a reader that has gone, gives no lines. */
    public static List<String> lines(Failure failure) {
        var lines = new ArrayList<String>();
        if (!failure.message().isEmpty()) {
            lines.add(failure.message());
        }
        for (String line : failure.stdoutLines()) {
            lines.add("  stdout: " + line);
        }
        for (String line : failure.lastLines()) {
            lines.add("  stderr: " + line);
        }
        if (!failure.hint().isEmpty()) {
            lines.add(failure.hint());
        }
        return lines;
    }
}
