package dev.jrun.env;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A fixed set of variable names. */
final class NamePatterns {
    private final Set<String> names = new HashSet<>();
    private final List<String> prefixes = new ArrayList<>();

    /** Takes names between spaces. A final {@code *} stands for any ending. */
    NamePatterns(String patterns) {
        for (String pattern : patterns.split(" ", -1)) {
            if (pattern.endsWith("*")) {
                prefixes.add(pattern.substring(0, pattern.length() - 1));
            } else {
                names.add(pattern);
            }
        }
    }

    boolean matches(String name) {
        for (String prefix : prefixes) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return names.contains(name);
    }
}
