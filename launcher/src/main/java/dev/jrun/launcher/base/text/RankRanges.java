package dev.jrun.launcher.base.text;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Ranks in a few characters at any job size: {@code 0-3,8-11,...,96-99}. */
public final class RankRanges {
    private static final int MOST_LEADING_RANGES = 8;

    private final List<String> leading = new ArrayList<>();
    private boolean elided;
    private int count;
    private int first;
    private int last;

    /** Takes ranks in ascending order. */
    public void add(int rank) {
        if (count == 0) {
            first = rank;
        } else if (rank != last + 1) {
            elided = leading.size() == MOST_LEADING_RANGES;
            if (!elided) {
                leading.add(range(first, last));
            }
            first = rank;
        }
        last = rank;
        count++;
    }

    public int count() {
        return count;
    }

    public String text() {
        var ranges = new ArrayList<>(leading);
        if (elided) {
            ranges.add("...");
        }
        ranges.add(range(first, last));
        return String.join(",", ranges);
    }

    public static String range(int first, int last) {
        return first == last ? Integer.toString(first) : first + "-" + last;
    }

    /** With none left out. The ranks are in ascending order. */
    public static String exactly(List<Integer> ranks) {
        var ranges = new StringJoiner(",");
        for (int start = 0, end = 0; start < ranks.size(); start = ++end) {
            while (end + 1 < ranks.size() && ranks.get(end + 1) == ranks.get(end) + 1) {
                end++;
            }
            ranges.add(range(ranks.get(start), ranks.get(end)));
        }
        return ranges.toString();
    }
}
