package dev.jrun.launcher.diag.record;

import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.diag.record.ComparableFields.Section;
import dev.jrun.launcher.diag.record.ComparableFields.Trait;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Words what differs between two records. */
final class RecordDiff {
    private static final int MAX_VALUES = 4;
    private static final int MAX_VALUE_CHARS = 300;

    /** What is kept before the first difference of two long values. */
    private static final int CONTEXT_CHARS = 40;

    private final RunRecord firstRecord;
    private final RunRecord secondRecord;
    private final ComparableFields first;
    private final ComparableFields second;
    private final Map<Section, List<String>> sections = new EnumMap<>(Section.class);

    private RecordDiff(RunRecord firstRecord, RunRecord secondRecord) {
        this.firstRecord = firstRecord;
        this.secondRecord = secondRecord;
        first = new ComparableFields(firstRecord);
        second = new ComparableFields(secondRecord);
    }

    /** None for two like runs. The lines hold real characters, unescaped. */
    static List<String> between(RunRecord first, RunRecord second) {
        return new RecordDiff(first, second).lines();
    }

    private List<String> lines() {
        compareHostNames();
        var keys = new TreeSet<>(Trait.ORDER);
        keys.addAll(first.keys());
        keys.addAll(second.keys());
        keys.forEach(this::compare);
        if (sections.containsKey(Section.OUTCOME)) {
            compareCauses();
        }

        var lines = new ArrayList<String>();
        sections.forEach((section, itsLines) -> {
            lines.add("");
            lines.add(section.heading);
            lines.addAll(itsLines);
        });
        return lines;
    }

    private void compareHostNames() {
        List<String> onlyFirst = without(first.hosts(), second.hosts());
        List<String> onlySecond = without(second.hosts(), first.hosts());
        if (!onlyFirst.isEmpty() || !onlySecond.isEmpty()) {
            add(Section.HOSTS, "hosts of one run only", List.of(names(onlyFirst)), List.of(names(onlySecond)));
        } else if (!first.hosts().equals(second.hosts())) {
            add(Section.HOSTS, "order of hosts", List.of(names(first.hosts())), List.of(names(second.hosts())));
        }
    }

    /** Which rank fails first is chance, so a cause is shown only beside another difference. */
    private void compareCauses() {
        String one = firstRecord.outcome().cause();
        String other = secondRecord.outcome().cause();
        if (!one.equals(other)) {
            add(
                    Section.OUTCOME,
                    "cause",
                    List.of(one.isEmpty() ? ComparableFields.ABSENT : one),
                    List.of(other.isEmpty() ? ComparableFields.ABSENT : other));
        }
    }

    private void compare(Trait key) {
        Map<String, Set<String>> one = first.valuesOf(key);
        Map<String, Set<String>> other = second.valuesOf(key);
        if (!one.isEmpty() && !other.isEmpty() && differ(key, one, other)) {
            add(key.section(), key.name(), describe(one, other), describe(other, one));
        }
    }

    /** Runs on different hosts are alike if they have the same values, and a host in both must have kept its own. */
    private static boolean differ(Trait key, Map<String, Set<String>> one, Map<String, Set<String>> other) {
        if (key.section() == Section.LOADED) {
            return !one.keySet().containsAll(other.keySet()) && !other.keySet().containsAll(one.keySet());
        }
        if (!one.keySet().equals(other.keySet())) {
            return true;
        }
        var inOther = new HashSet<String>();
        other.values().forEach(inOther::addAll);
        return one.entrySet().stream()
                .anyMatch(value -> value.getValue().stream()
                        .anyMatch(host -> inOther.contains(host)
                                && !other.getOrDefault(value.getKey(), Set.of()).contains(host)));
    }

    /** The values that the other run lacks come first. */
    private static List<String> describe(Map<String, Set<String>> values, Map<String, Set<String>> others) {
        String rival = others.keySet().iterator().next();
        List<String> ordered = Stream.concat(
                        values.keySet().stream().filter(value -> !others.containsKey(value)),
                        values.keySet().stream().filter(others::containsKey))
                .toList();
        var lines = new ArrayList<String>();
        for (String value : ordered.subList(0, Math.min(MAX_VALUES, ordered.size()))) {
            lines.add(shorten(value, rival)
                    + (values.size() > 1 ? "  on " + names(List.copyOf(values.getOrDefault(value, Set.of()))) : ""));
        }
        if (ordered.size() > MAX_VALUES) {
            lines.add("and " + Format.count(ordered.size() - MAX_VALUES, "more value"));
        }
        return lines;
    }

    private static String shorten(String full, String rival) {
        String value = full.replaceFirst("(, sha256 \\p{XDigit}{12})\\p{XDigit}{52}$", "$1");
        if (value.length() <= MAX_VALUE_CHARS) {
            return value;
        }
        int start = Math.max(0, Arrays.mismatch(value.toCharArray(), rival.toCharArray()) - CONTEXT_CHARS);
        int end = Math.min(value.length(), start + MAX_VALUE_CHARS);
        return (start > 0 ? "..." : "") + value.substring(start, end) + (end < value.length() ? "..." : "");
    }

    private void add(Section section, String name, List<String> ofFirst, List<String> ofSecond) {
        List<String> lines = sections.computeIfAbsent(section, _ -> new ArrayList<>());
        lines.add("  " + name);
        ofFirst.forEach(value -> lines.add("    - " + value));
        ofSecond.forEach(value -> lines.add("    + " + value));
    }

    private static List<String> without(List<String> hosts, List<String> others) {
        var rest = new LinkedHashSet<>(hosts);
        others.forEach(rest::remove);
        return List.copyOf(rest);
    }

    private static String names(List<String> hosts) {
        return hosts.isEmpty() ? ComparableFields.ABSENT : Format.some(hosts);
    }
}
