package dev.jrun.launcher.process;

import dev.jrun.launcher.loop.Children;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Processes;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds every process that stems from a job's ranks on this host. Orphans are adopted by this process, so not even
 * setsid or a double fork leaves its family tree.
 */
public final class Descendants {
    /** The agent mark of the programs that work for jrun itself. */
    public static final String HELPER_MARK = "helper";

    private final Children children;
    private final String mark;
    private final long firstStartTicks;

    /** {@code firstPid} is a process that started just before the ranks. */
    public Descendants(Children children, String mark, int firstPid) {
        this.children = children;
        this.mark = mark;
        ProcessInfo first = ProcessInfo.of(firstPid);
        this.firstStartTicks = first == null ? 0 : first.startTicks();
    }

    /** Parents come before their children. */
    public List<ProcessInfo> list() {
        Map<Integer, List<ProcessInfo>> byParent = processesByParent();
        var found = new ArrayList<ProcessInfo>();
        for (ProcessInfo child : byParent.getOrDefault(Processes.pid(), List.of())) {
            if (stemsFromRank(child)) {
                found.add(child);
            }
        }
        for (int i = 0; i < found.size(); i++) {
            found.addAll(byParent.getOrDefault(found.get(i).pid(), List.of()));
        }
        return found;
    }

    /** Whether a jrun that one of the ranks started looks after this process. */
    public boolean belongsToInnerJob(ProcessInfo process) {
        String itsMark = process.agentMark();
        return itsMark != null && !itsMark.equals(mark);
    }

    private boolean stemsFromRank(ProcessInfo child) {
        // The shell that became jrun may have had children already, such as the tee of `> >(tee log)`.
        if (child.startTicks() < firstStartTicks || children.isHelperGroup(child.group())) {
            return false;
        }
        if (children.sharesProcess() && !isOwnAmongOthers(child)) {
            return false;
        }
        // The master of a shared ssh connection detaches itself, and serves the user's other logins too.
        return !child.name().equals("ssh") || child.session() != child.pid() || mark.equals(child.agentMark());
    }

    /** In a ring's member, an orphan that has left its group and lost its mark is claimed only if no other job could. */
    private boolean isOwnAmongOthers(ProcessInfo child) {
        if (children.isRankGroup(child.group()) || children.isRankGroup(child.pid())) {
            return true;
        }
        String itsMark = child.agentMark();
        return itsMark == null ? !children.hadCompany() : itsMark.equals(mark);
    }

    /** Every process of this host. */
    public static Map<Integer, List<ProcessInfo>> processesByParent() {
        var byParent = new HashMap<Integer, List<ProcessInfo>>();
        try {
            for (String name : FileSystem.list("/proc")) {
                ProcessInfo process = Character.isDigit(name.charAt(0)) ? ProcessInfo.of(Integer.parseInt(name)) : null;
                if (process != null) {
                    byParent.computeIfAbsent(process.parent(), _ -> new ArrayList<>())
                            .add(process);
                }
            }
        } catch (Errno e) {
            throw new UncheckedIOException("cannot list /proc", e);
        }
        return byParent;
    }
}
