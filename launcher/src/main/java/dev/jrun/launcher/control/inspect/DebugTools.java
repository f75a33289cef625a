package dev.jrun.launcher.control.inspect;

import dev.jrun.env.RankEnvironment;
import dev.jrun.launcher.agent.plugin.HelperCommands;
import dev.jrun.launcher.agent.plugin.HostSnapshot;
import dev.jrun.launcher.base.process.Descendants;
import dev.jrun.launcher.base.process.PathSearch;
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

    /** A module that the user has loaded is on the ranks' PATH alone. A virtual environment's tools are beside its Python. */
    private String find(String tool) {
        for (HostSnapshot.Program program : snapshot.programs()) {
            String path = PathSearch.find(tool, program.environment());
            String beside = program.path().substring(0, program.path().lastIndexOf('/') + 1) + tool;
            if (path != null) {
                return path;
            } else if (tool.equals(PythonStacks.TOOL)
                    && RankProcess.baseName(program.path()).startsWith("python")
                    && PathSearch.isRunnable(beside)) {
                return beside;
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
