package dev.jrun.launcher.base.process;

import dev.jrun.env.RankEnvironment;
import dev.jrun.posix.MappedFiles;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Signal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A living process, as /proc showed it.
 *
 * @param startTicks when it started, in clock ticks since boot
 * @param ignoredSignals a bit for each signal, from the lowest for number 1
 */
public record ProcessInfo(
        int pid, String name, int parent, int group, int session, long cpuTicks, long startTicks, long ignoredSignals) {
    // Positions in /proc/PID/stat, counted from the first field after the name.
    private static final int PARENT = 1;
    private static final int GROUP = 2;
    private static final int SESSION = 3;
    private static final int FOREGROUND_GROUP = 5;
    private static final int USER_TIME = 11;
    private static final int SYSTEM_TIME = 12;
    private static final int THREADS = 17;
    private static final int START_TIME = 19;
    private static final int IGNORED = 30;

    /** Null if the process has ended. */
    public static @Nullable ProcessInfo of(int pid) {
        return parse(pid, FileSystem.readOrEmpty("/proc/" + pid + "/stat"));
    }

    public static ProcessInfo self() {
        return Objects.requireNonNull(of(Processes.pid()));
    }

    static @Nullable ProcessInfo parse(int pid, String stat) {
        // The name may itself hold spaces and brackets.
        int nameEnd = stat.lastIndexOf(')');
        if (nameEnd < 0) {
            return null;
        }
        String[] fields = stat.substring(nameEnd + 2).split(" ", IGNORED + 2);
        // A process whose first thread has ended shows as a zombie while its other threads run.
        if ((fields[0].equals("Z") || fields[0].equals("X")) && Integer.parseInt(fields[THREADS]) <= 1) {
            return null;
        }
        return new ProcessInfo(
                pid,
                stat.substring(stat.indexOf('(') + 1, nameEnd),
                Integer.parseInt(fields[PARENT]),
                Integer.parseInt(fields[GROUP]),
                Integer.parseInt(fields[SESSION]),
                Long.parseLong(fields[USER_TIME]) + Long.parseLong(fields[SYSTEM_TIME]),
                Long.parseUnsignedLong(fields[START_TIME]),
                Long.parseUnsignedLong(fields[IGNORED]));
    }

    /** Whether the process has a terminal, and another process group is in the foreground there. */
    public static boolean isInBackground(int pid) {
        String stat = FileSystem.readOrEmpty("/proc/" + pid + "/stat");
        String[] fields = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", FOREGROUND_GROUP + 2);
        return fields.length > FOREGROUND_GROUP
                && Integer.parseInt(fields[FOREGROUND_GROUP]) > 0
                && !fields[FOREGROUND_GROUP].equals(fields[GROUP]);
    }

    public static boolean isStopped(int pid) {
        return statusField(pid, "State").startsWith("T");
    }

    /** The value of a line of /proc/PID/status, such as "VmRSS". Empty if the process or the line is missing. */
    public static String statusField(int pid, String name) {
        return fieldOf(status(pid), name);
    }

    /** For {@link #fieldOf}, where several lines are wanted. */
    public static String status(int pid) {
        return "\n" + FileSystem.readOrEmpty("/proc/" + pid + "/status");
    }

    public static String fieldOf(String status, String name) {
        int line = status.indexOf("\n" + name + ":");
        return line < 0
                ? ""
                : status.substring(line + name.length() + 2, status.indexOf('\n', line + 1))
                        .strip();
    }

    /** False for any thread but a process's first. /proc answers to those ids too. */
    public boolean leadsThreads() {
        String leader = statusField(pid, "Tgid");
        return leader.isEmpty() || leader.equals(Integer.toString(pid));
    }

    public boolean ignores(Signal signal) {
        return (ignoredSignals >> (signal.number() - 1) & 1) != 0;
    }

    /** The mark of the agent that it was started under, or null if it has none. */
    public @Nullable String agentMark() {
        String block = "\0" + FileSystem.readOrEmpty("/proc/" + pid + "/environ") + "\0";
        String name = "\0" + RankEnvironment.AGENT_MARK + "=";
        int at = block.indexOf(name);
        return at < 0 ? null : block.substring(at + name.length(), block.indexOf('\0', at + 1));
    }

    /** As it was started with. Empty if this user may not see it. */
    public static Map<String, String> environmentOf(int pid) {
        return RawCommandLine.parseEnvironment(FileSystem.readOrEmpty("/proc/" + pid + "/environ"));
    }

    public boolean isAlive() {
        ProcessInfo now = of(pid);
        return now != null && now.startTicks == startTicks;
    }

    /** The files that it has mapped, libraries among them. */
    public List<String> mappedFiles() {
        return MappedFiles.of(pid);
    }

    /**
     * Whether this process may have any of these files open, by the names that {@link FileSystem#nameOf} gives. Also true
     * if its files can't be seen, or if it has just exited, since a child may have inherited them.
     */
    public boolean mayHoldAny(List<String> fileNames) {
        List<String> open = openFiles();
        return open.stream().anyMatch(fileNames::contains)
                || open.contains("")
                || (open.isEmpty() && (of(pid) == null || !canListFiles()));
    }

    /** By the name that {@link FileSystem#nameOf} gives. */
    public String stdin() {
        return FileSystem.linkTarget("/proc/" + pid + "/fd/0");
    }

    private boolean canListFiles() {
        return FileSystem.exists("/proc/" + pid + "/fd/.");
    }

    /** By the names that {@link FileSystem#nameOf} gives. */
    public List<String> openFiles() {
        String directory = "/proc/" + pid + "/fd";
        try {
            return FileSystem.list(directory).stream()
                    .map(fd -> FileSystem.linkTarget(directory + "/" + fd))
                    .toList();
        } catch (Errno gone) {
            return List.of();
        }
    }
}
