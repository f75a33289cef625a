package dev.jrun.launcher.cli;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The options of one program, or of the whole job, in the order given. */
record GivenOptions(List<Given> inOrder) {
    /** Every use of any of these. */
    List<Given> all(Option... options) {
        var uses = new ArrayList<Given>();
        for (Given given : inOrder) {
            if (List.of(options).contains(given.option())) {
                uses.add(given);
            }
        }
        return uses;
    }

    /** Where options set the same thing, the last one wins. */
    @Nullable
    Given last(Option... options) {
        List<Given> uses = all(options);
        return uses.isEmpty() ? null : uses.getLast();
    }

    boolean hasCharmruns() {
        for (Given given : inOrder) {
            if (given.spelling().startsWith("+")) {
                return true;
            }
        }
        return false;
    }

    boolean has(Option option) {
        return last(option) != null;
    }
}
