package dev.jrun.launcher.base.process;

import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What jrun was started with, byte for byte. The JVM's own view won't do: it decodes by locale, and the start script
 * runs it in a clean environment and hands over the user's on a descriptor. docs/startup.md has the contract.
 *
 * @param jrunPath the absolute path of the start script
 */
public record RawCommandLine(List<String> arguments, Map<String, String> environment, String jrunPath) {
    /** Closes the start script's descriptor, so it works once. */
    public static RawCommandLine read() throws Errno {
        Map<String, String> own = startScriptVariables();
        List<String> strings = split(FileSystem.readOrEmpty("/proc/self/cmdline"));
        int argumentCount = Integer.parseInt(fromStartScript(own, "JRUN_ARGUMENT_COUNT"));
        int fd = Integer.parseInt(fromStartScript(own, "JRUN_ENVIRONMENT_FD"));
        String block = ByteText.of(Descriptors.readToEnd(fd, Integer.MAX_VALUE));
        Descriptors.close(fd);
        return new RawCommandLine(
                strings.subList(strings.size() - argumentCount, strings.size()),
                // A shell can't hold a NUL, so the script sends base64.
                parseEnvironment(
                        block.endsWith("\0")
                                ? block
                                : ByteText.of(Base64.getMimeDecoder().decode(block))),
                fromStartScript(own, "JRUN_SELF"));
    }

    /** The JVM's own environment. */
    public static Map<String, String> startScriptVariables() {
        return parseEnvironment(FileSystem.readOrEmpty("/proc/self/environ"));
    }

    public static String fromStartScript(Map<String, String> own, String name) {
        return Objects.requireNonNull(own.get(name), "jrun must be started by its script, bin/jrun");
    }

    /** Of two entries with one name the first counts, as for getenv. */
    public static Map<String, String> parseEnvironment(String block) {
        var environment = new LinkedHashMap<String, String>();
        for (String entry : split(block)) {
            int equals = entry.indexOf('=');
            if (equals > 0) {
                environment.putIfAbsent(entry.substring(0, equals), entry.substring(equals + 1));
            }
        }
        return environment;
    }

    /** The strings that each end in a NUL. */
    public static List<String> split(String block) {
        var strings = new ArrayList<String>();
        int start = 0;
        for (int end = block.indexOf('\0'); end >= 0; end = block.indexOf('\0', start)) {
            strings.add(block.substring(start, end));
            start = end + 1;
        }
        return strings;
    }

    /**
     * A process's current directory as the user's shell names it, since the path behind an automounter's link may exist on no
     * other host. Empty if it was deleted.
     */
    public String directory(int pid) {
        String physical = FileSystem.linkTarget("/proc/" + pid + "/cwd");
        if (!FileSystem.isDirectory(physical) && physical.endsWith(" (deleted)")) {
            return "";
        }
        String logical = environment.getOrDefault("PWD", physical);
        boolean sameDirectory = logical.equals(physical)
                || (logical.startsWith("/") && FileSystem.resolve(logical).equals(physical));
        return sameDirectory ? logical : physical;
    }
}
