package dev.jrun.launcher.base.process;

import dev.jrun.launcher.base.loop.ProcessSpawner;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Signal;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Finds every process that stems from a job's ranks on this host, and no other. Orphans are adopted by this process, so
 * not even setsid or a double fork leaves its family tree. That tree may also hold other jobs of a ring's member, or
 * the children of the shell that became jrun. Then each child must show the {@link RankMark} or be in a rank's group.
 *
 * <p>The agent sends all its signals through this class, so that tests can extend it with a fake.
 */
public class Descendants {
    /** The agent mark of the programs that work for jrun itself. */
    public static final String HELPER_MARK = "helper";

    /** On a host that never stops forking, a scan ends after this many looks at its newest processes. */
    private static final int MAX_CATCH_UP_ROUNDS = 32;

    private static final int MAX_PIDS_IN_ROUND = 1024;

    private final ProcessSpawner spawner;
    private final RankMark mark;

    public Descendants(ProcessSpawner spawner, RankMark mark) {
        this.spawner = spawner;
        this.mark = mark;
    }

    public void signal(Signal signal, int pid) {
        signal.sendTo(pid);
    }

    public void signalGroup(Signal signal, int processGroup) {
        signal.sendToGroup(processGroup);
    }

    /** Parents come before their children. */
    public List<ProcessInfo> list() {
        var found = new ArrayList<ProcessInfo>();
        forEach(found::add);
        return found;
    }

    /** Acts on each process as soon as it is found. Nothing slower catches a process that forks and exits in a loop. */
    public void forEach(Consumer<ProcessInfo> action) {
        int newestPid = newestPid();
        Map<Integer, List<ProcessInfo>> byParent = byParent(userProcessIds());
        var queue = new ArrayDeque<ProcessInfo>();
        for (ProcessInfo child : byParent.getOrDefault(Processes.pid(), List.of())) {
            if (stemsFromRank(child)) {
                queue.add(child);
            }
        }
        var seen = new HashSet<Integer>();
        while (!queue.isEmpty()) {
            ProcessInfo process = queue.remove();
            seen.add(process.pid());
            action.accept(process);
            queue.addAll(byParent.getOrDefault(process.pid(), List.of()));
        }
        catchUp(newestPid, seen, action);
    }

    /** A scan of /proc misses a process that forks and exits meanwhile. Its child has one of the pids given out since. */
    private void catchUp(int newestBeforeScan, Set<Integer> seen, Consumer<ProcessInfo> action) {
        int covered = newestBeforeScan;
        for (int round = 0, newest; round < MAX_CATCH_UP_ROUNDS && (newest = newestPid()) != covered; round++) {
            int oldest = Math.max(newest < covered ? 0 : covered, newest - MAX_PIDS_IN_ROUND);
            for (int pid = newest; pid > oldest; pid--) {
                ProcessInfo process = mark.isOn(pid) && !seen.contains(pid) ? ProcessInfo.of(pid) : null;
                if (process != null && process.leadsThreads()) {
                    action.accept(process);
                }
            }
            covered = newest;
        }
    }

    /** The last id that the kernel has given to a process or a thread. */
    public static int newestPid() {
        String load = FileSystem.readOrEmpty("/proc/loadavg").strip();
        return load.isEmpty() ? 0 : Integer.parseInt(load, load.lastIndexOf(' ') + 1, load.length(), 10);
    }

    /** Whether a jrun that one of the ranks started looks after this process. */
    public boolean belongsToInnerJob(ProcessInfo process) {
        String itsMark = process.agentMark();
        return itsMark != null && !itsMark.equals(mark.text());
    }

    private boolean stemsFromRank(ProcessInfo child) {
        if (spawner.isRankGroup(child.group()) || spawner.isRankGroup(child.pid()) || mark.isOn(child.pid())) {
            return true;
        }
        if (spawner.hasStartedGroup(child.group())) {
            return false;
        }
        // su - clears both forms of the mark, and a low hard limit leaves no room for the mark in the soft limit.
        String itsMark = child.agentMark();
        return itsMark == null
                ? !spawner.mayAdoptStrangers()
                        && child.group() != ProcessInfo.self().group()
                : itsMark.equals(mark.text());
    }

    /** Every process of this host. */
    public static Map<Integer, List<ProcessInfo>> processesByParent() {
        return byParent(processIds());
    }

    /** Without kernel threads, which are most of a compute node's processes. They are in session 0, as is what began outside a container. */
    public static List<Integer> userProcessIds() {
        List<Integer> pids = processIds();
        if (Processes.sessionOf(0) != 0) {
            pids.removeIf(pid -> Processes.sessionOf(pid) == 0);
        }
        return pids;
    }

    private static List<Integer> processIds() {
        var pids = new ArrayList<Integer>();
        try {
            for (String name : FileSystem.list("/proc")) {
                if (name.charAt(0) <= '9') {
                    pids.add(Integer.parseInt(name));
                }
            }
        } catch (Errno e) {
            throw new UncheckedIOException("cannot list /proc", e);
        }
        return pids;
    }

    private static Map<Integer, List<ProcessInfo>> byParent(List<Integer> pids) {
        var byParent = new HashMap<Integer, List<ProcessInfo>>();
        for (int pid : pids) {
            ProcessInfo process = ProcessInfo.of(pid);
            if (process != null) {
                byParent.computeIfAbsent(process.parent(), _ -> new ArrayList<>())
                        .add(process);
            }
        }
        return byParent;
    }
}
