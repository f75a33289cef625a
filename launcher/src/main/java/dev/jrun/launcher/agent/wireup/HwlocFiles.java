package dev.jrun.launcher.agent.wireup;

import dev.jrun.env.RankEnvironment;
import dev.jrun.launcher.base.loop.KillOnClosePipe;
import dev.jrun.launcher.base.process.Descendants;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.posix.MappedFiles;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Processes;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * This host's topology in hwloc's XML, so that MPI ranks need not each discover it. The lstopo of the ranks' own hwloc writes it,
 * once in a process, so a ring's member keeps it for later jobs. Any thread may call it.
 */
final class HwlocFiles {
    /** A file is never closed, since a rank that has been told its descriptor's path could then open something else. */
    private static final int MAX_FILES = 8;

    private static final long LIMIT_MILLIS = 60_000;
    private static final long WAIT_MILLIS = 3_000;

    /** The ranks of a large job all have the same libraries, or none yet. */
    private static final int MAX_PROCESSES = 8;

    private static final List<String> TOOL_FROM_LIBRARY =
            List.of("../bin/lstopo-no-graphics", "../../bin/lstopo-no-graphics");

    /** Empty if lstopo has failed. */
    private static final Map<Source, CompletableFuture<String>> PATHS = new ConcurrentHashMap<>();

    private record Source(String tool, String onlineCpus) {}

    private HwlocFiles() {}

    /**
     * {@code then} gets a path, or empty if the processes are to discover the topology themselves. It runs on the context's loop.
     *
     * @param waits whether the job gains by waiting for lstopo
     */
    static void find(List<Integer> pids, boolean waits, ProcessContext context, Consumer<String> then) {
        CompletableFuture<String> path = waits || context.isResident() ? pathFor(pids, context.home()) : null;
        if (path == null || path.isDone() || !waits) {
            then.accept(path == null ? "" : path.getNow(""));
            return;
        }
        var answer = new CompletableFuture<String>();
        var _ = answer.thenAccept(file -> context.loop().execute(() -> then.accept(file)));
        var _ = path.thenAccept(answer::complete);
        context.loop().after(WAIT_MILLIS, () -> answer.complete(""));
    }

    private static @Nullable CompletableFuture<String> pathFor(List<Integer> pids, ProcessContext home) {
        for (int pid : pids.subList(0, Math.min(pids.size(), MAX_PROCESSES))) {
            String tool = toolOf(pid);
            if (tool != null && !seesOtherwise(pid)) {
                var source = new Source(tool, FileSystem.readOrEmpty("/sys/devices/system/cpu/online"));
                var path = new CompletableFuture<String>();
                if (PATHS.size() < MAX_FILES && PATHS.putIfAbsent(source, path) == null) {
                    home.loop().execute(() -> write(tool, home, path));
                }
                return PATHS.get(source);
            }
        }
        return null;
    }

    private static @Nullable String toolOf(int pid) {
        for (String path : MappedFiles.of(pid)) {
            int name = path.lastIndexOf('/') + 1;
            if (path.startsWith("libhwloc.so.15", name)) {
                return TOOL_FROM_LIBRARY.stream()
                        .map(path.substring(0, name)::concat)
                        .filter(FileSystem::exists)
                        .findFirst()
                        .orElse(null);
            }
        }
        return null;
    }

    private static boolean seesOtherwise(int pid) {
        return ("\0" + FileSystem.readOrEmpty("/proc/" + pid + "/environ")).contains("\0HWLOC_")
                || !FileSystem.linkTarget("/proc/" + pid + "/ns/mnt")
                        .equals(FileSystem.linkTarget("/proc/self/ns/mnt"));
    }

    private static void write(String tool, ProcessContext home, CompletableFuture<String> path) {
        try {
            String name = "/dev/shm/jrun-topology." + Long.toHexString(System.nanoTime());
            int file = FileSystem.createNew(name, 0600);
            FileSystem.remove(name);
            run(
                    tool,
                    home,
                    file,
                    succeeded -> path.complete(succeeded ? "/proc/" + Processes.pid() + "/fd/" + file : ""));
        } catch (Errno cannot) {
            path.complete("");
        }
    }

    private static void run(String tool, ProcessContext home, int output, Consumer<Boolean> onExit) throws Errno {
        List<String> environment = List.of(
                // hwloc's gl component connects to X servers, and can hang.
                "HWLOC_COMPONENTS=-gl", RankEnvironment.AGENT_MARK + "=" + Descendants.HELPER_MARK);
        var killOnClose = new KillOnClosePipe(home.loop());
        int nothing = FileSystem.openNull();
        try {
            killOnClose.tieTo(home.spawner()
                    .startHelper(
                            List.of(tool, "--whole-io", "--of", "xml"),
                            environment,
                            List.of(nothing, output, nothing),
                            exit -> {
                                killOnClose.cut();
                                onExit.accept(exit.status() == 0 && exit.signal() == 0);
                            }));
        } finally {
            Descriptors.close(nothing);
            home.loop().after(LIMIT_MILLIS, killOnClose::cut);
        }
    }
}
