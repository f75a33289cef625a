package dev.jrun.launcher.plan.program;

import dev.jrun.posix.libc.FileSystem;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Tells from a script's text whether it appends its program's stdout to a file, which other ranks may then share. What the
 * system's own tools append, as in {@code date >>log}, doesn't count.
 */
final class AppendRedirection {
    /** Comments, arithmetic, substitutions, continuations, and an append of stderr alone. */
    private static final Pattern IGNORED =
            Pattern.compile("(?m)(^|\\s)#.*|\\$\\(\\(.*?\\)\\)|\\$\\([^()]*\\)|\\\\\\r?\\n|\\s2>>(?!.*>&2)");

    private static final Pattern APPEND = Pattern.compile(">>|\\btee\\s(.*\\s)?(-[ip]*a|--append)");
    private static final Pattern BEFORE_COMMAND = Pattern.compile("then|do|else|elif|!|-.*|\\w+=.*|");
    private static final Pattern PYTHON_APPEND = Pattern.compile("[\"']ab?\\+?[\"']|O_APPEND");
    private static final Pattern PYTHON_CHILD =
            Pattern.compile("stdout\\s*=\\s*(?!\\s|(\\w+\\.)?(PIPE|DEVNULL))|dup2\\(");
    private static final Pattern PYTHON_SHELL = Pattern.compile("system\\(.*>>|>>.*shell\\s*=\\s*True");

    private static final Set<String> BLOCK_STARTS = Set.of("{", "(", "if", "for", "while", "until", "case");
    private static final Set<String> BLOCK_ENDS = Set.of("}", ")", "fi", "done", "esac");
    private static final Set<String> BUILTINS =
            Set.of(":", "[[", "alias", "cd", "declare", "export", "ml", "module", "set", "type", "ulimit");

    /** The system's programs that run another, which their arguments name. */
    private static final Set<String> RUNNERS = Set.of(
            ("apptainer bash ch-run chrt docker enroot env gdb hwloc-bind ionice likwid-pin ncu nice nohup nsys numactl perf podman"
                            + " python python3 setsid sh shifter singularity stdbuf strace taskset time timeout valgrind xargs")
                    .split(" "));

    private AppendRedirection() {}

    static boolean inShell(String text) {
        boolean blockRuns = false;
        for (String pipeline : IGNORED.matcher(text).replaceAll(" ").split("[\\n;]|&&|\\|\\|", -1)) {
            boolean runs = false;
            for (String stage : pipeline.split("\\|&?", -1)) {
                var words = new ArrayList<>(
                        List.of(stage.replace("(", " ( ").replace(")", " ) ").split("\\s+|(?=&?[<>])", -1)));
                while (!words.isEmpty()
                        && (BLOCK_STARTS.contains(words.getFirst())
                                || BEFORE_COMMAND.matcher(words.getFirst()).matches())) {
                    blockRuns &= !BLOCK_STARTS.contains(words.removeFirst());
                }
                runs |= !words.isEmpty() && (BLOCK_ENDS.contains(words.getFirst()) ? blockRuns : mayRunProgram(words));
                if (runs && APPEND.matcher(stage).find()) {
                    return true;
                }
                blockRuns |= runs;
            }
        }
        return false;
    }

    private static boolean mayRunProgram(List<String> words) {
        String name = words.getFirst().replaceFirst("^(/usr)?/bin/", "");
        if (RUNNERS.contains(name)) {
            return words.size() > 1 && !words.get(1).matches("|&?[<>].*");
        }
        boolean isTool =
                !name.contains("/") && (FileSystem.exists("/usr/bin/" + name) || FileSystem.exists("/bin/" + name));
        return !isTool && !BUILTINS.contains(name);
    }

    /** As in subprocess.run(command, stdout=open("log", "a")). */
    static boolean inPython(String text) {
        return PYTHON_SHELL.matcher(text).find()
                || (PYTHON_CHILD.matcher(text).find()
                        && PYTHON_APPEND.matcher(text).find());
    }
}
