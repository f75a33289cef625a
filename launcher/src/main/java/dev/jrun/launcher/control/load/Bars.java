package dev.jrun.launcher.control.load;

import dev.jrun.posix.ByteText;
import java.util.List;
import java.util.Map;

/** Draws shares as characters, in blocks where the locale has them. The texts hold bytes. */
public record Bars(String levels) {
    private static final List<String> LOCALE_VARIABLES = List.of("LC_ALL", "LC_CTYPE", "LANG");

    public static Bars forLocale(Map<String, String> environment) {
        String locale = LOCALE_VARIABLES.stream()
                .map(name -> environment.getOrDefault(name, ""))
                .filter(value -> !value.isEmpty())
                .findFirst()
                .orElse("");
        return new Bars(locale.matches("(?i).*utf-?8.*") ? "▁▂▃▄▅▆▇█" : "_.-=+*%#");
    }

    /** One character, which is higher for a larger share. */
    String column(double share) {
        int level = Math.clamp((long) (share * levels.length()), 0, levels.length() - 1);
        return ByteText.fromUnicode(levels.substring(level, level + 1));
    }

    /** Up to {@code width} characters. */
    public String row(double share, int width) {
        return column(1).repeat(Math.clamp(Math.round(share * width), 0, width));
    }
}
