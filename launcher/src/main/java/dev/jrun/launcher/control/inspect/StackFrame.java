package dev.jrun.launcher.control.inspect;

import java.util.List;
import java.util.regex.Pattern;

/**
 * One call on a stack. A stack lists the outermost first.
 *
 * @param module the base name of its program or library, or empty
 * @param source such as "main.c:12", or empty
 */
public record StackFrame(String function, String module, String source) {
    static final String UNNAMED = "??";

    private static final Pattern MPI_FUNCTION = Pattern.compile("MPI_[A-Z][A-Za-z_0-9]*");
    private static final Pattern SYSTEM_LIBRARY = Pattern.compile("lib(c|pthread|rt)[-.].*|\\[vdso.*|linux-vdso.*");
    private static final Pattern RUNTIME_LIBRARY =
            Pattern.compile("lib(stdc\\+\\+|gcc_s|gfortran|m|uc[mpst]|open-pal|fabric|jrunbacktrace)\\.|libmpi|mca_");

    /** These functions return at once, so a rank that is caught in one of them is in a loop of its own. */
    private static final Pattern POLLS =
            Pattern.compile("MPI_(Test.*|Im?probe|Wtime|Win_test|Parrived|Request_get_status)");

    /** Drops what differs between tools and builds: symbol versions, and the prefixes of aliases. */
    static StackFrame of(String symbol, String path, String source) {
        String module = RankProcess.baseName(path);
        String function = symbol.replaceFirst("@.*", "").replaceFirst("^PMPI_", "MPI_");
        if (SYSTEM_LIBRARY.matcher(module).matches()) {
            return new StackFrame(function.isEmpty() ? UNNAMED : function.replaceFirst("^(__GI_)?_*", ""), module, "");
        }
        return new StackFrame(function.isEmpty() ? UNNAMED : function, module, RankProcess.baseName(source));
    }

    /** The index of the call by which the program entered MPI, or -1. */
    static int mpiEntry(List<StackFrame> stack) {
        int inLibrary = -1;
        for (int i = 0; i < stack.size(); i++) {
            if (MPI_FUNCTION.matcher(stack.get(i).function()).matches()) {
                return i;
            }
            // A tail call leaves no frame of the MPI function itself.
            if (inLibrary < 0 && stack.get(i).module().startsWith("libmpi")) {
                inLibrary = i;
            }
        }
        return inLibrary;
    }

    /** The index of the call by which the program entered the C library for good, or else of the innermost. */
    static int systemEntry(List<StackFrame> stack) {
        int entry = stack.size() - 1;
        while (entry > 0 && stack.get(entry).isSystem() && stack.get(entry - 1).isSystem()) {
            entry--;
        }
        return entry;
    }

    boolean isSystem() {
        return SYSTEM_LIBRARY.matcher(module).matches();
    }

    /** Whether the frame is in a library through which a crash only passes: a language's runtime, or MPI. */
    boolean isRuntime() {
        return isSystem() || RUNTIME_LIBRARY.matcher(module).lookingAt();
    }

    /** Whether it has neither a function nor a file, as an address that holds no code. */
    boolean isUnknown() {
        return function.equals(UNNAMED) && module.isEmpty();
    }

    boolean polls() {
        return POLLS.matcher(function).matches();
    }

    /** A frame without a symbol is named by its module. */
    public String name() {
        return function.equals(UNNAMED) && !module.isEmpty() ? module : function;
    }

    public String text() {
        if (!source.isEmpty()) {
            return function + " at " + source;
        }
        return module.isEmpty() ? function : function + " (" + module + ")";
    }
}
