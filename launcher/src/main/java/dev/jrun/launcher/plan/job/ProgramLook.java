package dev.jrun.launcher.plan.job;

import dev.jrun.launcher.base.process.LinkedLibraries;
import dev.jrun.launcher.base.process.PathSearch;
import dev.jrun.launcher.base.process.SlowFiles;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.FileType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a program's command line and files tell before it starts.
 *
 * @param script the start of the program's file, or empty if that is no script
 * @param runsOpenMpi whether it links Open MPI 3 to 5, or names a program that does, as a wrapper would
 */
public record ProgramLook(String script, boolean runsOpenMpi) {
    private static final int MAX_SCRIPT_BYTES = 32 << 10;
    private static final int MAX_NAMES = 256;
    private static final int MAX_ARGUMENTS = 16;

    /** Takes a program whose file server has stalled for one that tells nothing. */
    public static ProgramLook at(AppSpec program, String path, Map<String, String> environment) {
        ProgramLook look = SlowFiles.readWithin(SlowFiles.PROGRAM_MILLIS, () -> {
            String script = scriptAt(path);
            return new ProgramLook(script, new Search(program, environment).finds(path, script));
        });
        return look == null ? new ProgramLook("", false) : look;
    }

    /** An image that is run as a program begins like a script too. */
    public static String scriptAt(String path) {
        return scriptAt(path, false);
    }

    private static String scriptAt(String path, boolean mayBeBare) {
        try {
            String head = ByteText.of(FileSystem.read(path, 2));
            return head.equals("#!") || (mayBeBare && !head.equals("\177E"))
                    ? ByteText.of(FileSystem.read(path, MAX_SCRIPT_BYTES)).split("\0", 2)[0]
                    : "";
        } catch (Errno unreadable) {
            return "";
        }
    }

    /** Follows the words of a command line and of its scripts to the programs that they may name. It runs nothing. */
    private static final class Search {
        private final AppSpec program;
        private final Map<String, String> environment;
        private final Map<String, String> assigned = new HashMap<>();
        private final Set<String> seen = new HashSet<>();

        Search(AppSpec program, Map<String, String> environment) {
            this.program = program;
            this.environment = environment;
        }

        boolean finds(String path, String script) {
            String mpi = LinkedLibraries.mpiNamedBy(path, program.directory(), environment);
            if (!mpi.isEmpty()) {
                return LinkedLibraries.isOpenMpi(mpi);
            }
            List<String> command = program.command();
            return isNamedIn(String.join(" ", command.subList(1, Math.min(command.size(), MAX_ARGUMENTS))), path)
                    || isNamedIn(script, path);
        }

        private boolean isNamedIn(String text, String file) {
            for (String word : wordsOf(text)) {
                int equals = word.indexOf('=');
                String value = expand(word.substring(equals + 1));
                if (equals > 0) {
                    assigned.put(word.substring(0, equals), value);
                }
                if (!value.isEmpty() && seen.size() < MAX_NAMES && seen.add(value) && leadsThere(value, file)) {
                    return true;
                }
            }
            return false;
        }

        /** By hand, since every job comes here and a pattern is slow to compile. */
        private static List<String> wordsOf(String text) {
            var words = new ArrayList<String>();
            var word = new StringBuilder();
            boolean inComment = false;
            for (char next : (text + "\n").toCharArray()) {
                inComment = next != '\n' && (inComment || (next == '#' && word.isEmpty()));
                if (next <= ' ' || ";&|()<>`,".indexOf(next) >= 0) {
                    words.add(word.toString());
                    word.setLength(0);
                } else if (!inComment && "\"'{}".indexOf(next) < 0) {
                    word.append(next);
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
            if (name.startsWith("mpi4py")) {
                // Python picks the library when it runs.
                return true;
            }
            // $(dirname "$0")/app leaves /app.
            String beside = namedIn.substring(0, namedIn.lastIndexOf('/') + 1) + name;
            String onPath = name.contains("/") || name.startsWith("-") ? null : PathSearch.find(name, environment);
            return (onPath != null && linksOpenMpi(onPath))
                    || isOrNames(PathSearch.within(program.directory(), name))
                    || (name.startsWith("/") && isOrNames(beside));
        }

        private boolean isOrNames(String path) {
            boolean isSource = path.endsWith(".sh") || path.endsWith(".py");
            if (FileType.of(path) != FileType.REGULAR || (!isSource && !PathSearch.isRunnable(path))) {
                return false;
            }
            return linksOpenMpi(path) || isNamedIn(scriptAt(path, true), path);
        }

        private boolean linksOpenMpi(String path) {
            return LinkedLibraries.isOpenMpi(LinkedLibraries.mpiNamedBy(path, program.directory(), environment));
        }
    }
}
