package dev.jrun.launcher.agent.stdio;

import dev.jrun.env.OpenMpiBuffering;
import dev.jrun.launcher.base.process.Descendants;
import dev.jrun.launcher.base.process.LinkedLibraries;
import dev.jrun.launcher.base.process.ProcessInfo;
import dev.jrun.launcher.base.process.ProcessRoot;
import dev.jrun.launcher.base.process.SlowFiles;
import dev.jrun.posix.MappedFiles;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Undoes {@link OpenMpiBuffering}'s default for PMIx clients whose stdout doesn't lead to jrun. Unbuffered, a line takes several
 * writes, which are slow and which ranks that share a log interleave. A client waits for jrun's replies in
 * MPI_Init, and has applied the default before the last of them. Owned by the loop's thread.
 */
public final class RedirectedClients {
    /** By the port that each connects from, until its connection has ended. */
    private final Map<Integer, Integer> pids = new HashMap<>();

    /** By the same ports: the streams that are to get their buffer back. */
    private final Map<Integer, GlibcStdout> streams = new HashMap<>();

    /** By the path of a program, which many ranks share. */
    private final Map<String, Boolean> setsBuffering = new HashMap<>();

    /**
     * Call this before a new client gets its first reply.
     *
     * @param ranksPipes the names of the ranks' own streams, whose lines jrun keeps whole
     * @param sockets gives the port of each client's socket, by its name in /proc
     */
    public void findNew(Set<String> ranksPipes, Supplier<Map<String, Integer>> sockets) {
        var known = new HashSet<>(pids.values());
        Map<String, Integer> ports = null;
        for (int pid : Descendants.userProcessIds()) {
            String stdout = known.contains(pid) ? "" : FileSystem.linkTarget("/proc/" + pid + "/fd/1");
            ProcessInfo process = stdout.isEmpty() || ranksPipes.contains(stdout) ? null : ifMayBeClient(pid);
            if (process != null) {
                ports = ports == null ? sockets.get() : ports;
                for (String file : process.openFiles()) {
                    Integer port = ports.get(file);
                    if (port != null && pids.putIfAbsent(port, pid) == null) {
                        watch(port, pid);
                    }
                }
            }
        }
    }

    /** libpmix starts a thread before it connects, and a wrapper's shells have none. */
    private static @Nullable ProcessInfo ifMayBeClient(int pid) {
        return !ProcessInfo.statusField(pid, "Threads").equals("1")
                        && OpenMpiBuffering.isDefaultIn(ProcessInfo.environmentOf(pid))
                ? ProcessInfo.of(pid)
                : null;
    }

    /** Another library that turns buffering off, as MPICH does, would do so under any launcher. */
    private void watch(int port, int pid) {
        String maps = FileSystem.readOrEmpty("/proc/" + pid + "/maps");
        try {
            GlibcStdout stdout = maps.contains("/libopen-pal.so") ? GlibcStdout.find(pid, maps) : null;
            // Open MPI 4 applies the default after it has connected.
            // Release 5 has by now overwritten what the program chose.
            if (stdout != null
                    && (stdout.wasBuffered()
                            || (!maps.contains("/libopen-rte.so") && !mayHaveTurnedBufferingOff(pid)))) {
                streams.put(port, stdout);
            }
        } catch (Errno refused) {
            // The process has ended, or allows no debugger. Its output stays unbuffered.
        }
    }

    private boolean mayHaveTurnedBufferingOff(int pid) {
        String program = "/proc/" + pid + "/exe";
        return "0".equals(ProcessInfo.environmentOf(pid).get("_STDBUF_O"))
                || setsBuffering.computeIfAbsent(
                        FileSystem.linkTarget(program),
                        path -> !Boolean.FALSE.equals(SlowFiles.readWithin(
                                SlowFiles.PROGRAM_MILLIS,
                                () -> SetbufCalls.mayTurnBufferingOff(program) || libraryMayHave(pid, path))));
    }

    /** Open MPI's own call is the one to undo. */
    private static boolean libraryMayHave(int pid, String program) {
        ProcessRoot root = ProcessRoot.of(pid);
        for (String file : MappedFiles.of(pid)) {
            String name = file.substring(file.lastIndexOf('/') + 1);
            if (!file.equals(program)
                    && !LinkedLibraries.isMpi(name)
                    && SetbufCalls.libraryMayTurnBufferingOff(root.reach(root.ownPathOf(file)))) {
                return true;
            }
        }
        return false;
    }

    public void beforeReplyTo(int port) {
        GlibcStdout stdout = streams.get(port);
        try {
            if (stdout != null && stdout.bufferByLine()) {
                streams.remove(port);
            }
        } catch (Errno ended) {
            streams.remove(port);
        }
    }

    public void disconnected(int port) {
        pids.remove(port);
        streams.remove(port);
    }
}
