package dev.jrun.launcher.base.text;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Counts, lists and durations as reports show them. */
public final class Format {
    /** How many items a report names, so that it stays a few lines at any job size. */
    public static final int MAX_NAMED = 8;

    private static final int LONGEST_QUOTE = 200;

    private Format() {}

    /** A user's text in a message, cut short if it is long. */
    public static String quoted(String text) {
        return "'" + (text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text) + "'";
    }

    /** Quoted so that sh takes the text for one argument. */
    public static String quotedForShell(String text) {
        return "'" + text.replace("'", "'\\''") + "'";
    }

    /** Such as "1 rank" or "3 ranks". */
    public static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    public static String some(List<?> all) {
        return some(all, all.size());
    }

    /** Such as "a, b and 98 more", from the first items of {@code total}. */
    public static String some(List<?> first, long total) {
        List<String> named =
                first.stream().limit(MAX_NAMED).map(String::valueOf).toList();
        return String.join(", ", named) + (total > named.size() ? " and " + (total - named.size()) + " more" : "");
    }

    public static String seconds(long millis) {
        return BigDecimal.valueOf(millis, 3).stripTrailingZeros().toPlainString() + " s";
    }

    public static String percent(double share) {
        return Math.round(100 * share) + "%";
    }

    /** Such as "1.5 GiB". */
    public static String bytes(long count) {
        int power = count < 1L << 30 ? 20 : count < 1L << 40 ? 30 : 40;
        return String.format(Locale.ROOT, "%.1f %siB", count / (double) (1L << power), "MGT".charAt(power / 10 - 2));
    }

    /** Such as "1:30:00". */
    public static String clock(long seconds) {
        return String.format(Locale.ROOT, "%d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }

    /** Breaks a text at spaces, into lines of at most {@code width} unless a word is longer. */
    public static List<String> wrapped(String text, int width) {
        var lines = new ArrayList<String>();
        for (String word : text.split(" ", -1)) {
            if (!lines.isEmpty() && lines.getLast().length() + word.length() < width) {
                lines.add(lines.removeLast() + " " + word);
            } else {
                lines.add(word);
            }
        }
        return lines;
    }
}
