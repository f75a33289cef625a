package dev.jrun.launcher.plan.program;

import dev.jrun.launcher.base.process.LinkedLibraries;
import dev.jrun.launcher.base.process.PathSearch;
import dev.jrun.posix.libc.FileType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Follows the words of a command line, and of the scripts that it names, to a program that links Open MPI. It runs nothing. A
 * script is read from its end, where it starts its program, and before the scripts that it names.
 */
final class OpenMpiSearch {
    private static final int MAX_NAMES = 128;
    private static final int MAX_ARGUMENTS = 16;
    private static final int MAX_DIRECTORIES = 4;

    private record Script(String path, String text) {}

    private final Map<String, String> environment;
    private final List<String> directories = new ArrayList<>();
    private final Map<String, String> assigned = new HashMap<>();
    private final Set<String> seen = new HashSet<>();
    private final ArrayDeque<Script> unread = new ArrayDeque<>();

    OpenMpiSearch(String directory, Map<String, String> environment) {
        this.environment = environment;
        directories.add(directory);
    }

    /** For a program that links no MPI library itself. */
    boolean finds(String path, List<String> command, String script) {
        unread.add(new Script(path, String.join(" ", command.subList(1, Math.min(command.size(), MAX_ARGUMENTS)))));
        unread.add(new Script(path, script));
        while (!unread.isEmpty()) {
            if (namesIt(unread.remove())) {
                return true;
            }
        }
        return false;
    }

    private boolean namesIt(Script script) {
        // Python picks the MPI library when it runs.
        if (script.text().contains("mpi4py")) {
            return true;
        }
        if (script.path().endsWith(".py") && script.text().contains("\n")) {
            return false;
        }
        for (String name : namesIn(script.text()).reversed()) {
            if (seen.size() < MAX_NAMES && seen.add(name) && leadsThere(name, script.path())) {
                return true;
            }
        }
        return false;
    }

    private List<String> namesIn(String text) {
        var names = new ArrayList<String>();
        for (String word : wordsOf(text)) {
            int equals = word.indexOf('=');
            String value = expand(word.substring(equals + 1));
            if (equals > 0) {
                assigned.put(word.substring(0, equals), value);
            }
            if (!names.isEmpty() && names.getLast().equals("cd") && directories.size() < MAX_DIRECTORIES) {
                directories.add(PathSearch.within(directories.getLast(), value));
            }
            if (!value.isEmpty() && !value.startsWith("-")) {
                names.add(value);
            }
        }
        return names;
    }

    /** By hand, since every job comes here and a pattern is slow to compile. */
    private static List<String> wordsOf(String text) {
        var words = new ArrayList<String>();
        var word = new StringBuilder();
        boolean inComment = false;
        for (int i = 0; i <= text.length(); i++) {
            char next = i < text.length() ? text.charAt(i) : '\n';
            inComment = next != '\n' && (inComment || (next == '#' && word.isEmpty()));
            if (next > ' ' && ";&|()<>`,".indexOf(next) < 0) {
                word.append(inComment || "\"'{}".indexOf(next) >= 0 ? "" : next);
            } else if (!word.isEmpty()) {
                words.add(word.toString());
                word.setLength(0);
            }
        }
        return words;
    }

    /** Only a variable that begins the word, as in $APP and $HOME/bin/app. */
    private String expand(String word) {
        if (!word.startsWith("$") && !word.startsWith("~/")) {
            return word;
        }
        int end = (word + "/").indexOf('/');
        String name = word.startsWith("~") ? "HOME" : word.substring(1, end);
        return assigned.getOrDefault(name, environment.getOrDefault(name, "")) + word.substring(end);
    }

    private boolean leadsThere(String name, String namedIn) {
        var paths = new LinkedHashSet<String>();
        for (String directory : directories) {
            paths.add(PathSearch.within(directory, name));
        }
        if (name.startsWith("/")) {
            // $(dirname "$0")/app leaves /app.
            paths.add(namedIn.substring(0, namedIn.lastIndexOf('/')) + name);
        }
        String onPath = name.contains("/") ? null : PathSearch.find(name, environment);
        if (onPath != null) {
            paths.add(onPath);
        }
        for (String path : paths) {
            if (linksItElseQueue(path)) {
                return true;
            }
        }
        return false;
    }

    private boolean linksItElseQueue(String path) {
        boolean isSource = path.endsWith(".sh") || path.endsWith(".py");
        if (FileType.of(path) != FileType.REGULAR || (!isSource && !PathSearch.isRunnable(path))) {
            return false;
        }
        String script = isSource ? ProgramLook.textAt(path) : ProgramLook.scriptAt(path);
        if (!script.isEmpty() && !isSystems(path)) {
            unread.add(new Script(path, script));
        }
        return script.isEmpty() && LinkedLibraries.isOpenMpi(mpiOf(path));
    }

    /** The system's own programs and scripts are many, and those that use MPI link it themselves. */
    private static boolean isSystems(String path) {
        return path.startsWith("/usr/bin/") || path.startsWith("/bin/");
    }

    String mpiOf(String path) {
        return LinkedLibraries.mpiNamedBy(path, !isSystems(path), directories.getFirst(), environment);
    }
}
