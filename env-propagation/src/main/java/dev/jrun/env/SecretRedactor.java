package dev.jrun.env;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Removes passwords, tokens and keys from what is stored or printed. No hash is kept, since guesses could be tested
 * against it.
 */
public final class SecretRedactor {
    public static final String REDACTED = "<redacted>";

    /** Shorter values, such as "true", are not searched for in other text, where they occur by chance. */
    private static final int MIN_SOUGHT_LENGTH = 8;

    /** Every name that {@link #isSecret} accepts has one of these. */
    private static final List<String> STEMS = List.of(
            "PASS", "SECRET", "CRED", "TOKEN", "AUTH", "WEBHOOK", "KEY", "PW", "JWT", "COOKIE", "PAT", "PSK", "BEARER",
            "SIG");

    /** A class of their own, since most text needs none, and compiling them would delay every report. */
    private static final class Patterns {
        static final Pattern SURE_NAME =
                Pattern.compile("PASSWORD|PASSWD|PASSPHRASE|SECRET|CREDENTIAL|TOKEN(?!S|IZ)|AUTHORIZATION|WEBHOOK");

        /** InfiniBand's keys, such as the partition key, are no secrets. */
        static final Pattern LIKELY_PART = Pattern.compile(
                "(?![PQRLM]KEY$).*KEY|KEYS|(DB|SSH|PG)?PASS|PW|PWD|AUTH|JWT|COOKIE|PAT|PSK|CREDS?|BEARER|SIG(NATURE)?");

        static final Pattern PART_BOUNDARY = Pattern.compile("[^A-Za-z0-9]+|(?<=[a-z])(?=[A-Z])");
        static final Pattern URL_USER = Pattern.compile("://([^\\s/@:]*+)(:[^\\s/]*|)@");
        static final Pattern HTTP_AUTHORIZATION = Pattern.compile("(\\bBearer|(?i:authorization: *\\w+)) +[^\\s'\"]+");

        /** Where the value of NAME=, "NAME":, --NAME or -env NAME begins, inside a longer text. */
        static final Pattern NAMED = Pattern.compile("(?<![\\w.-])(?:(?:--?g?(?:env|mca) +)([\\w.-]++) +"
                + "|(-[\\w.-]++) +(?!-)|([\\w.-]++)(?:=|['\"] ?: ?|: ))");

        /** As {@link #NAMED}, for prose, where a name before a colon or a space has no value. */
        static final Pattern ASSIGNED = Pattern.compile("(?<![\\w.-])([\\w.-]++)=");

        static final Pattern QUOTED = Pattern.compile("(?<=(?<!\\w)')[^']++(?='(?!\\w))");
        static final Pattern VALUE = Pattern.compile("'[^']*+'|\"[^\"]*+\"|[^\\s&;'\"]++");
        static final Pattern ASSIGNMENT = Pattern.compile("((?:--?(?:x|g?env)=)?([\\w.-]++)=).+", Pattern.DOTALL);
    }

    private static final Set<String> TAKE_NAME_AND_VALUE =
            Set.of("env", "genv", "mca", "gmca", "omca", "pmixmca", "gpmixmca", "prtemca");

    /** The known secrets, longest first. Each is hidden wherever it appears. */
    private final List<String> values = new ArrayList<>();

    /** Learns the secrets that these variables hold. */
    public SecretRedactor(List<Map<String, String>> environments) {
        for (Map<String, String> environment : environments) {
            environment.forEach((name, value) -> {
                if (isSought(value) && isSecret(name)) {
                    learn(value);
                }
            });
        }
    }

    /** Whether a value is searched for in other text. A path is not, since it only locates a secret, and is part of many other paths. */
    private static boolean isSought(String value) {
        return value.length() >= MIN_SOUGHT_LENGTH && !value.startsWith("/");
    }

    /** False if no part of the text can be a secret's name. */
    private static boolean hasStem(String text) {
        String upper = text.toUpperCase(Locale.ROOT);
        for (String stem : STEMS) {
            if (upper.contains(stem)) {
                return true;
            }
        }
        return false;
    }

    /** Adds a value to the known secrets. */
    private void learn(String value) {
        if (isSought(value) && !values.contains(value)) {
            values.add(value);
            values.sort(Comparator.comparing(String::length).reversed());
        }
    }

    public static boolean isSecret(String name) {
        if (!hasStem(name)) {
            return false;
        }
        if (Patterns.SURE_NAME.matcher(name.toUpperCase(Locale.ROOT)).find()) {
            return true;
        }
        return !name.equals("PWD")
                && !TuningVariables.isFabricOrMpi(name)
                && Patterns.PART_BOUNDARY
                        .splitAsStream(name)
                        .anyMatch(part -> Patterns.LIKELY_PART
                                .matcher(part.toUpperCase(Locale.ROOT))
                                .matches());
    }

    public String hideValue(String name, String value) {
        return isSecret(name) && !value.isEmpty() ? REDACTED : hide(value);
    }

    public SortedMap<String, String> hide(Map<String, String> variables) {
        var hidden = new TreeMap<String, String>();
        variables.forEach((name, value) -> hidden.put(name, hideValue(name, value)));
        return hidden;
    }

    /** Hides the secrets of a command line, and learns them. */
    public List<String> hide(List<String> arguments) {
        var hidden = new ArrayList<String>();
        for (int i = 0; i < arguments.size(); i++) {
            String argument = arguments.get(i);
            Matcher assignment = argument.contains("=") ? Patterns.ASSIGNMENT.matcher(argument) : null;
            if (followsSecretName(arguments, i)) {
                learn(argument);
                hidden.add(REDACTED);
            } else if (assignment != null && assignment.matches() && isSecret(assignment.group(2))) {
                learn(argument.substring(assignment.end(1)));
                hidden.add(assignment.group(1) + REDACTED);
            } else {
                hidden.add(hide(argument));
            }
        }
        return hidden;
    }

    private static boolean followsSecretName(List<String> arguments, int index) {
        String before = index > 0 ? arguments.get(index - 1) : "";
        if (!hasStem(before)) {
            return false;
        }
        if (before.matches("--?g?env=[\\w.-]+")) {
            return isSecret(before.substring(before.indexOf('=') + 1));
        }
        if (!before.matches("[\\w.+-]+") || !isSecret(before)) {
            return false;
        }
        String option = index > 1 ? arguments.get(index - 2) : "";
        boolean isOption = before.startsWith("-") || before.startsWith("+");
        return isOption
                ? !arguments.get(index).startsWith("--")
                : (option.startsWith("-") && TAKE_NAME_AND_VALUE.contains(option.replace("-", "")));
    }

    /** For a value or a shell's script. */
    public String hide(String text) {
        return hide(text, false);
    }

    /** Hides secrets in jrun's own messages, which quote the user's text between apostrophes and may truncate it. */
    public String hideInMessage(String message) {
        return hide(
                message.indexOf('\'') == message.lastIndexOf('\'')
                        ? message
                        : Patterns.QUOTED
                                .matcher(message)
                                .replaceAll(quote -> Matcher.quoteReplacement(hideInLine(quote.group()))),
                true);
    }

    private String hide(String text, boolean isProse) {
        String hidden = text;
        for (String value : values) {
            hidden = hidden.replace(value, REDACTED);
        }
        if (!hidden.contains("://") && !(hasSeparator(hidden, isProse) && hasStem(hidden))) {
            return hidden;
        }
        // In a URL without a password, the user name is itself a token.
        hidden = Patterns.URL_USER
                .matcher(hidden)
                .replaceAll(user -> user.group(2).isEmpty() ? "://" + REDACTED + "@" : "://$1:" + REDACTED + "@");
        return hideNamed(
                Patterns.HTTP_AUTHORIZATION.matcher(hidden).replaceAll("$1 " + REDACTED),
                isProse ? Patterns.ASSIGNED : Patterns.NAMED);
    }

    /** In prose, a name has its value only after '=', or in an HTTP header. */
    private static boolean hasSeparator(String text, boolean isProse) {
        return !isProse
                || text.contains("=")
                || text.contains("Bearer")
                || text.toUpperCase(Locale.ROOT).contains("AUTHORIZATION");
    }

    /** For one line of a stream, which may have been cut at its start, or at its end with "...", inside a secret. */
    public String hideInLine(String line) {
        String mark = line.endsWith("...") ? "..." : "";
        String hidden = line.substring(0, line.length() - mark.length());
        for (String value : values) {
            if (hidden.length() >= MIN_SOUGHT_LENGTH && value.contains(hidden)) {
                return REDACTED;
            }
            int atStart = overlap(value, hidden);
            hidden = atStart == 0 ? hidden : REDACTED + hidden.substring(atStart);
            int atEnd = overlap(hidden, value);
            hidden = atEnd == 0 ? hidden : hidden.substring(0, hidden.length() - atEnd) + REDACTED;
        }
        return hide(hidden) + mark;
    }

    /**
     * The length of the overlap of {@code first}'s end with {@code second}'s start, or 0 if so short an overlap may be
     * chance.
     */
    private static int overlap(String first, String second) {
        for (int length = Math.min(first.length(), second.length()); length >= MIN_SOUGHT_LENGTH; length--) {
            if (first.regionMatches(first.length() - length, second, 0, length)) {
                return length;
            }
        }
        return 0;
    }

    private static String hideNamed(String text, Pattern names) {
        var hidden = new StringBuilder();
        int copied = 0;
        Matcher value = Patterns.VALUE.matcher(text);
        for (Matcher named = names.matcher(text); named.find(); ) {
            String name = named.group(named.group(1) != null ? 1 : named.group(2) != null ? 2 : 3);
            if (named.start() >= copied
                    && isSecret(name)
                    && value.region(named.end(), text.length()).lookingAt()) {
                hidden.append(text, copied, named.end()).append(REDACTED);
                copied = value.end();
            }
        }
        return hidden.append(text, copied, text.length()).toString();
    }
}
