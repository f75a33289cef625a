package dev.jrun.launcher.cli.parse;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Guesses which word was meant. */
public final class Spelling {
    private Spelling() {}

    /** Null unless one is near: a slip in three letters, and at most two. */
    public static @Nullable String nearest(String typed, List<String> words) {
        String nearest = null;
        int fewestEdits = Math.min(2, typed.length() / 3) + 1;
        for (String word : words) {
            int edits = typed.length() > word.length() + 2 ? fewestEdits : edits(typed.toLowerCase(Locale.ROOT), word);
            if (edits < fewestEdits) {
                nearest = word;
                fewestEdits = edits;
            }
        }
        return nearest;
    }

    /** How many letters must be added, dropped, changed or swapped with a neighbour. */
    static int edits(String from, String to) {
        int[][] cost = new int[from.length() + 1][to.length() + 1];
        for (int i = 0; i <= from.length(); i++) {
            for (int j = 0; j <= to.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                    continue;
                }
                int changed = cost[i - 1][j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                cost[i][j] = Math.min(changed, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
                if (i > 1
                        && j > 1
                        && from.charAt(i - 1) == to.charAt(j - 2)
                        && from.charAt(i - 2) == to.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[from.length()][to.length()];
    }
}
