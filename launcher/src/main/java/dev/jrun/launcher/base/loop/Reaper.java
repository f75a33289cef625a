package dev.jrun.launcher.base.loop;

import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Processes.Command;
import dev.jrun.posix.libc.Processes.Exit;
import dev.jrun.posix.libc.Signal;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Waits for all of this process's children, and the orphans that it adopts, on one side thread. That works on kernels
 * that have no pidfd. Any thread may call it.
 */
final class Reaper {
    private final Map<Integer, ProcessSpawner> parents = new ConcurrentHashMap<>();
    private final Semaphore started = new Semaphore(0);
    /** Held from a child's start until {@code parents} has its id, since the child may exit before that. */
    private final Object starting = new Object();

    /** The process groups of ranks, by the job that last used each number. They stay until the job is over. */
    final Map<Integer, ProcessSpawner> rankGroups = new ConcurrentHashMap<>();

    /** Whether the shell that became jrun had children, such as the tee of `> >(tee log)`. */
    final boolean inheritedChildren = Processes.hasChildren();

    /** Once in a process, before its first child starts. */
    void startWaiting(EventLoop loop) {
        // An inherited SIG_IGN would have the kernel discard every exit status.
        Signal.CHLD.restoreDefault();
        Processes.adoptOrphans();
        loop.startSideThread("reaper", this::reap);
    }

    int start(Command command, ProcessSpawner parent) throws Errno {
        return start(() -> Processes.spawn(command), parent);
    }

    int start(RankAttributes.Spawn spawn, ProcessSpawner parent) throws Errno {
        synchronized (starting) {
            int pid = spawn.run();

            parents.put(pid, parent);
            started.release();
            return pid;
        }
    }

    boolean hasStarted(int pid) {
        return parents.containsKey(pid);
    }

    private void reap() {
        while (true) {
            Exit exit = Processes.awaitChild();
            if (exit == null) {
                started.acquireUninterruptibly();
                started.drainPermits();
            } else {
                report(exit);
            }
        }
    }

    private void report(Exit exit) {
        ProcessSpawner parent = parentOf(exit.pid());
        if (!exit.onlyStopped()) {
            parents.remove(exit.pid());
        }
        if (parent != null) {
            parent.loop().execute(() -> parent.exited(exit));
        }
    }

    private @Nullable ProcessSpawner parentOf(int pid) {
        ProcessSpawner parent = parents.get(pid);
        if (parent != null) {
            return parent;
        }
        synchronized (starting) {
            return parents.get(pid);
        }
    }
}
