package dev.jrun.launcher.cli.parse;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A job's command line as words, parted where its first program begins. Nothing is checked.
 *
 * @param options each with its values
 */
public record JobWords(List<List<String>> options, List<String> rest) {
    public static final JobWords NONE = new JobWords(List.of(), List.of());

    private static final List<Option> ADDING_UP = List.of(
            Option.APP_FILE,
            Option.TUNE,
            Option.PRELOAD_FILE,
            Option.PRELOAD_FILES,
            Option.EXCLUDE,
            Option.OUTPUT_LIST,
            Option.DISPLAY);

    public static JobWords of(List<String> words) {
        return of(words, Map.of());
    }

    /** {@code further} gives the number of values of options that are no job's, by their spelling. */
    public static JobWords of(List<String> words, Map<String, Integer> further) {
        var options = new ArrayList<List<String>>();
        int at = 0;
        while (at < words.size()
                && words.get(at).startsWith("-")
                && !words.get(at).equals("--")) {
            String word = words.get(at);
            int values = further.getOrDefault(
                    word, Parser.valuesAfter(word, at + 1 < words.size() ? words.get(at + 1) : null));
            int end = Math.min(words.size(), at + 1 + Math.max(0, values));
            options.add(words.subList(at, end));
            at = end;
        }
        return new JobWords(options, words.subList(at, words.size()));
    }

    /** Null for an unknown one. */
    public static @Nullable Option optionOf(List<String> words) {
        return Option.spelled(Parser.spellingIn(words.getFirst()));
    }

    /** After "=", or else the next word. Null if there is none. */
    public static @Nullable String valueOf(List<String> words) {
        int equals = words.getFirst().indexOf('=');
        if (equals >= 0) {
            return words.getFirst().substring(equals + 1);
        }
        return words.size() > 1 ? words.get(1) : null;
    }

    public JobWords keeping(Predicate<@Nullable Option> wanted) {
        return new JobWords(
                options.stream().filter(words -> wanted.test(optionOf(words))).toList(), rest);
    }

    public boolean has(Option option) {
        return options.stream().anyMatch(words -> optionOf(words) == option);
    }

    /** With those options first, less any that one of its own replaces. */
    public JobWords after(JobWords shared) {
        List<Object> own = options.stream().map(JobWords::subjectOf).toList();
        var all = new ArrayList<>(shared.options.stream()
                .filter(words -> !own.contains(subjectOf(words)))
                .toList());
        all.addAll(options);
        return new JobWords(all, rest);
    }

    /** Equal for two options if the later replaces the earlier. */
    private static Object subjectOf(List<String> words) {
        Option option = optionOf(words);
        String value = valueOf(words);
        if (option == null || value == null || ADDING_UP.contains(option)) {
            return words;
        }
        return option.valueLabels().size() > 1 || option == Option.EXPORT
                ? List.of(option, value.split("=", 2)[0])
                : option;
    }

    public List<String> words() {
        var words = new ArrayList<String>();
        options.forEach(words::addAll);
        words.addAll(rest);
        return words;
    }
}
