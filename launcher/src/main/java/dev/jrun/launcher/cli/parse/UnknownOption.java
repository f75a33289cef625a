package dev.jrun.launcher.cli.parse;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.text.Format;
import java.util.Locale;
import java.util.Optional;

/** Refuses an option that is not in the table, and guesses which one was meant. */
final class UnknownOption {
    private static final int LONGEST_GUESSED = 64;

    private UnknownOption() {}

    static LaunchException refusal(String spelling) {
        String guess = Optional.ofNullable(SrunOptions.hintFor(spelling))
                .or(() -> splitFromNumber(spelling)
                        .or(() -> nearest(spelling))
                        .map(meant -> "Did you mean " + meant + "?"))
                .map(hint -> hint + " ")
                .orElse("");
        return new LaunchException(
                "unknown option " + Format.quoted(spelling), guess + "jrun --help lists the options.");
    }

    static void checkCase(ParsedOptions options) {
        for (ParsedOption given : options.inOrder()) {
            int space = given.spelling().indexOf(' ');
            String typed = space < 0 ? given.spelling() : given.spelling().substring(0, space);
            if (Option.spelled(typed) == null && Option.inAnyCase(typed) != null) {
                throw refusal(typed);
            }
        }
    }

    /** Suggests {@code -np 4} for {@code -np4}. */
    private static Optional<String> splitFromNumber(String spelling) {
        String name = spelling.split("[0-9]", 2)[0];
        String number = spelling.substring(name.length());
        return Optional.ofNullable(Option.spelled(name))
                .filter(option -> option.group() != OptionGroup.REFUSED)
                .filter(option -> option.valueLabels().size() == 1 && ParsedOption.isDigits(number))
                .map(_ -> name + " " + number);
    }

    private static Optional<String> nearest(String spelling) {
        String typed = comparable(spelling);
        if (typed.length() > LONGEST_GUESSED) {
            return Optional.empty();
        }
        String nearest = null;
        boolean isRefused = false;
        // One slip in three letters is still recognisable.
        int fewestEdits = (typed.length() + 1) / 3 + 1;
        for (Option option : Option.values()) {
            for (String candidate : option.spellings()) {
                String name = comparable(candidate);
                int edits = Spelling.edits(typed, name);
                boolean abbreviates = typed.length() >= 3 && name.startsWith(typed);
                int score = abbreviates ? Math.min(edits, 1) : edits;
                if (score < fewestEdits && score < name.length()) {
                    nearest = candidate;
                    isRefused = option.group() == OptionGroup.REFUSED;
                    fewestEdits = score;
                }
            }
        }
        // Whoever meant a refused option is not helped by the next nearest either.
        return isRefused ? Optional.empty() : Optional.ofNullable(nearest);
    }

    private static String comparable(String spelling) {
        return spelling.replace("-", "").replace("_", "").toLowerCase(Locale.ROOT);
    }
}
