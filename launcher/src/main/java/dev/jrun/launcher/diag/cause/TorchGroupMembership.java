package dev.jrun.launcher.diag.cause;

import dev.jrun.launcher.base.process.LinkedLibraries;
import dev.jrun.launcher.base.process.ProcessInfo;
import dev.jrun.launcher.control.inspect.RankProcess;
import dev.jrun.posix.libc.FileSystem;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Whether a process is still in PyTorch's process group, by its sockets. A script that leaves the group in a finally clause
 * prints its traceback only later. A member listens for its peers, or at least has a connection to the group's store.
 */
enum TorchGroupMembership {
    /** It runs no PyTorch, uses MPI, or has sockets and no MASTER_PORT. */
    UNKNOWN,
    /** It is connected to the store, which a subgroup that it has kept is too. */
    MEMBER,
    /** It listens, and has no connection to MASTER_PORT: it has a metrics endpoint, or its store is elsewhere. */
    MAY_HAVE_LEFT,
    HAS_LEFT;

    // Fields of /proc/PID/net/tcp.
    private static final int REMOTE_ADDRESS = 2;
    private static final int STATE = 3;
    private static final int INODE = 9;

    private static final String LISTENING = "0A";
    private static final Pattern STORE_PORT = Pattern.compile("(?:^|\0)MASTER_PORT=(\\d{1,5})\0");

    boolean isConnected() {
        return this == MEMBER || this == MAY_HAVE_LEFT;
    }

    static TorchGroupMembership of(int pid, List<String> mappedFiles) {
        List<String> files = mappedFiles.stream().map(RankProcess::baseName).toList();
        ProcessInfo worker = ProcessInfo.of(pid);
        if (worker == null
                || !files.contains("libtorch_cpu.so")
                || files.stream().anyMatch(LinkedLibraries::isMpi)) {
            return UNKNOWN;
        }
        var open = new HashSet<>(worker.openFiles());
        List<String[]> sockets = Stream.of("tcp", "tcp6")
                .flatMap(table ->
                        FileSystem.readOrEmpty("/proc/" + pid + "/net/" + table).lines())
                .map(line -> line.strip().split(" +", -1))
                .filter(fields -> fields.length > INODE && open.contains("socket:[" + fields[INODE] + "]"))
                .toList();
        Matcher port = STORE_PORT.matcher(FileSystem.readOrEmpty("/proc/" + pid + "/environ"));
        if (!port.find()) {
            return sockets.isEmpty() ? HAS_LEFT : UNKNOWN;
        }
        String store = ":" + HexFormat.of().withUpperCase().toHexDigits((short) Integer.parseInt(port.group(1)));
        if (sockets.stream().anyMatch(fields -> fields[REMOTE_ADDRESS].endsWith(store))) {
            return MEMBER;
        }
        return sockets.stream().anyMatch(fields -> fields[STATE].equals(LISTENING)) ? MAY_HAVE_LEFT : HAS_LEFT;
    }
}
