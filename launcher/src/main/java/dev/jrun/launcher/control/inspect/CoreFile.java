package dev.jrun.launcher.control.inspect;

import dev.jrun.launcher.base.process.PathSearch;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.FileVersion;
import dev.jrun.posix.libc.Glob;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/** Finds the core that a rank has dumped, by the kernel's core_pattern, and reads it. */
final class CoreFile {
    private static final long TOOL_LIMIT_MILLIS = 8_000;

    private CoreFile() {}

    static String pattern() {
        return FileSystem.readOrEmpty("/proc/sys/kernel/core_pattern").strip();
    }

    /** The newest file that fits, or empty. */
    static String find(int pid, String directory) {
        boolean usesPid = !FileSystem.readOrEmpty("/proc/sys/kernel/core_uses_pid")
                .strip()
                .equals("0");
        String newest = "";
        long newestNanos = Long.MIN_VALUE;
        for (String path : Glob.matches(globOf(pattern(), usesPid, pid, directory))) {
            FileVersion version = FileVersion.of(path);
            if (version != null && version.modifiedNanos() > newestNanos) {
                newest = path;
                newestNanos = version.modifiedNanos();
            }
        }
        return newest;
    }

    static String globOf(String pattern, boolean usesPid, int pid, String directory) {
        String name = Pattern.compile("%(.)")
                .matcher(Glob.literal(pattern))
                .replaceAll(specifier -> switch (specifier.group(1)) {
                    case "p", "P" -> Integer.toString(pid);
                    case "%" -> "%";
                    default -> "*";
                });
        return PathSearch.within(Glob.literal(directory), usesPid && !pattern.contains("%p") ? name + "." + pid : name);
    }

    /** Outermost first. Empty if no tool can read it, or if another rank's core has replaced it. */
    static List<StackFrame> stackOf(String core, int pid, String program, DebugTools tools) throws IOException {
        for (Unwinder tool : Unwinder.values()) {
            if (tools.has(tool.program)) {
                List<StackFrame> stack = tool.crashIn(
                        tools.run(tool.program, tool.argumentsForCore(core, program), TOOL_LIMIT_MILLIS)
                                .text(),
                        pid);
                // After a call through a bad pointer, eu-stack misses the caller.
                if (!stack.isEmpty()
                        && (tool == Unwinder.GDB || !stack.getLast().isUnknown())) {
                    return stack;
                }
            }
        }
        return List.of();
    }
}
