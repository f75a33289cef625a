package dev.jrun.launcher.control.inspect;

import dev.jrun.env.RankEnvironment;
import dev.jrun.launcher.agent.plugin.HelperCommands;
import dev.jrun.launcher.agent.plugin.HostSnapshot;
import dev.jrun.launcher.base.process.Descendants;
import dev.jrun.launcher.base.process.PathSearch;
import dev.jrun.launcher.base.process.ProcessInfo;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Yama;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The programs on a host that read stacks, cores and debugging information. */
public final class DebugTools {
    static final String NO_UNWINDER = "neither eu-stack nor gdb is on the PATH there; install elfutils or gdb";

    /** With nothing of the user's, no tool finds an init file, a preloaded library or a debuginfod server. */
    private static final Map<String, String> ENVIRONMENT =
            Map.of("PATH", "/usr/bin:/bin", "LC_ALL", "C", RankEnvironment.AGENT_MARK, Descendants.HELPER_MARK);

    private final HostSnapshot snapshot;
    private final Map<String, String> paths = new ConcurrentHashMap<>();

    public DebugTools(HostSnapshot snapshot) {
        this.snapshot = snapshot;
    }

    boolean has(String tool) {
        return !pathOf(tool).isEmpty();
    }

    /** Also looks where a wrapper has led this process: on its own PATH, and beside its program, as in a virtual environment. */
    boolean hasFor(int pid, String tool) {
        if (has(tool)) {
            return true;
        }
        String directory = FileSystem.linkTarget("/proc/" + pid + "/cwd");
        var candidates = new ArrayList<>(
                List.of(Objects.requireNonNullElse(PathSearch.find(tool, ProcessInfo.environmentOf(pid)), "")));
        for (String program : List.of(
                FileSystem.readOrEmpty("/proc/" + pid + "/cmdline").split("\0", 2)[0],
                FileSystem.linkTarget("/proc/" + pid + "/exe"))) {
            if (program.contains("/")) {
                candidates.add(PathSearch.within(directory, program.substring(0, program.lastIndexOf('/') + 1) + tool));
            }
        }
        candidates.stream()
                .filter(path -> path.startsWith("/") && PathSearch.isRunnable(path))
                .findFirst()
                .ifPresent(path -> paths.put(tool, path));
        return has(tool);
    }

    /** Empty if the host lacks it. */
    public String pathOf(String tool) {
        return paths.computeIfAbsent(tool, this::find);
    }

    /** Only for a tool that this host {@link #has}. */
    HelperCommands.Output run(String tool, List<String> arguments, long limitMillis) throws IOException {
        var command = new ArrayList<>(List.of(pathOf(tool)));
        command.addAll(arguments);
        return snapshot.commands().run(command, ENVIRONMENT, limitMillis);
    }

    /** A module that the user has loaded is on the ranks' PATH alone. */
    private String find(String tool) {
        for (HostSnapshot.Program program : snapshot.programs()) {
            String path = PathSearch.find(tool, program.environment());
            if (path != null) {
                return path;
            }
        }
        return Objects.requireNonNullElse(
                PathSearch.find(tool, snapshot.commands().environment()), "");
    }

    /** Lets the tools trace a process under Yama. A process's own seccomp filter might kill it for the call. */
    public static boolean admitTo(int pid) {
        for (String field : List.of("Seccomp", "Seccomp_filters")) {
            if (!RankProcess.status(pid, field).equals(RankProcess.status(Processes.pid(), field))) {
                return false;
            }
        }
        try (ExecutorService thread = Executors.newSingleThreadExecutor()) {
            return CompletableFuture.supplyAsync(() -> Yama.admitChildrenTo(pid), thread)
                    .join();
        } catch (OutOfMemoryError noThread) {
            return false;
        }
    }
}
