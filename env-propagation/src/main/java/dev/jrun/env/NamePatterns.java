package dev.jrun.env;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A fixed set of variable names. */
final class NamePatterns {
    private final Set<String> names = new HashSet<>();
    private final List<String> prefixes = new ArrayList<>();

    /** Marks each pattern's first two characters. Most names are ruled out by it, and a job asks about each several times. */
    private final boolean[] beginnings = new boolean[1024];

    /** Takes names between spaces. A final {@code *} stands for any ending, after at least two characters. */
    NamePatterns(String patterns) {
        for (String pattern : patterns.split(" ", -1)) {
            beginnings[beginningOf(pattern)] = true;
            if (pattern.endsWith("*")) {
                prefixes.add(pattern.substring(0, pattern.length() - 1));
            } else {
                names.add(pattern);
            }
        }
    }

    private static int beginningOf(String name) {
        return name.length() < 2 ? 0 : (name.charAt(0) & 31) << 5 | (name.charAt(1) & 31);
    }

    boolean matches(String name) {
        if (!beginnings[beginningOf(name)]) {
            return false;
        }
        for (String prefix : prefixes) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return names.contains(name);
    }
}
