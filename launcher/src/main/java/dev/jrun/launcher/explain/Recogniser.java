package dev.jrun.launcher.explain;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the weightiest known error in a rank's output, in one pass however many patterns there are. */
public final class Recogniser {
    private static final int HASH_BITS = 14;
    /** No library's message is longer. */
    private static final int MAX_LINE_LENGTH = 1_000;

    /** {@code line} is empty if the rank printed nothing of the kind, but died of the entry's signal. */
    public record Match(Entry entry, String line) {}

    private final List<Entry> entries;
    private final List<Glob> globs = new ArrayList<>();
    private final boolean[] anchors = new boolean[1 << HASH_BITS];

    public Recogniser(Catalogue catalogue, Ending ending) {
        entries = new ArrayList<>();
        for (Entry entry : catalogue.entries()) {
            if (entry.kind().countsAfter(ending)) {
                entries.add(entry);
                globs.addAll(entry.patterns());
                globs.addAll(entry.unless());
            }
        }
        for (Glob glob : globs) {
            anchors[hash(glob.anchor())] = true;
        }
    }

    /** {@code signal} is the one that killed the rank, or 0. */
    public @Nullable Match recognise(String output, int signal) {
        IdentityHashMap<Glob, String> lines = firstLines(output);
        for (Entry entry : entries) {
            String line = firstOf(entry.patterns(), lines);
            boolean shown = !line.isEmpty() || (signal != 0 && signal == entry.signal());
            if (shown && firstOf(entry.unless(), lines).isEmpty()) {
                return new Match(entry, line);
            }
        }
        return null;
    }

    private static String firstOf(List<Glob> patterns, IdentityHashMap<Glob, String> lines) {
        for (Glob pattern : patterns) {
            String line = lines.get(pattern);
            if (line != null) {
                return line;
            }
        }
        return "";
    }

    private IdentityHashMap<Glob, String> firstLines(String output) {
        var found = new IdentityHashMap<Glob, String>();
        int window = 0;
        int start = 0;
        boolean anchored = false;
        for (int i = 0; i <= output.length(); i++) {
            char next = i < output.length() ? output.charAt(i) : '\n';
            if (next == '\n' || next == '\r') {
                if (anchored) {
                    // Of a longer line the end counts, where a message lands after a row of dots.
                    tryAll(output.substring(Math.max(start, i - MAX_LINE_LENGTH), i), found);
                    if (i - start > MAX_LINE_LENGTH) {
                        tryAll(output.substring(start, start + MAX_LINE_LENGTH), found);
                    }
                }
                start = i + 1;
                anchored = false;
            }
            window = (window << 8) | Glob.lower(next);
            anchored |= anchors[hash(window)];
        }
        return found;
    }

    /** Tries the patterns whose anchor the line holds, each once. */
    private void tryAll(String line, IdentityHashMap<Glob, String> found) {
        String plain = Glob.plain(line);
        var tried = new ArrayList<Integer>();
        int window = 0;
        for (int i = 0; i < plain.length(); i++) {
            window = (window << 8) | plain.charAt(i);
            if (anchors[hash(window)] && !tried.contains(window)) {
                tried.add(window);
                for (Glob glob : globs) {
                    if (glob.anchor() == window && !found.containsKey(glob) && glob.matches(plain)) {
                        found.put(glob, line.strip());
                    }
                }
            }
        }
    }

    private static int hash(int window) {
        return (window * 0x9E3779B1) >>> (Integer.SIZE - HASH_BITS);
    }
}
