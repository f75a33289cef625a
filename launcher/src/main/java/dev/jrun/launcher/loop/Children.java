package dev.jrun.launcher.loop;

import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Processes.Command;
import dev.jrun.posix.libc.Processes.Exit;
import dev.jrun.posix.libc.Signal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/**
 * This process's children, and the orphans that it adopts. One side thread waits for them all, which works on kernels
 * that have no pidfd. Everything else runs on the loop's thread.
 */
public final class Children {
    private final EventLoop loop;
    private final long openFileLimit;
    private final Map<Integer, Consumer<Exit>> exitHandlers = new HashMap<>();
    private final Set<Integer> helpers = new HashSet<>();
    private final Semaphore started = new Semaphore(0);

    /** Children get {@code openFileLimit}, the user's own, in place of the one that jrun raised for itself. */
    public Children(EventLoop loop, long openFileLimit) {
        this.loop = loop;
        this.openFileLimit = openFileLimit;
        // An inherited SIG_IGN would have the kernel discard every exit status.
        Signal.CHLD.restoreDefault();
        Processes.adoptOrphans();
        loop.startSideThread("reaper", this::reap);
    }

    /** The caller first has {@link Descriptors#closeAllOnExec} run, once for a batch. */
    public int startRank(
            String path, List<String> arguments, List<String> environment, List<Integer> fds, Consumer<Exit> onExit)
            throws Errno {
        return start(new Command(path, arguments, environment, fds, false, openFileLimit), onExit);
    }

    /** Starts a program that works for jrun, out of reach of the terminal's signals and prompts. */
    public int startHelper(List<String> command, List<String> environment, List<Integer> fds, Consumer<Exit> onExit)
            throws Errno {
        Descriptors.closeAllOnExec();
        int pid = start(new Command(command.getFirst(), command, environment, fds, true, openFileLimit), onExit);
        helpers.add(pid);
        return pid;
    }

    /** The soft limit that each child gets. */
    public long openFileLimit() {
        return openFileLimit;
    }

    /** Whether a running helper leads this process group. */
    public boolean isHelperGroup(int processGroup) {
        return helpers.contains(processGroup);
    }

    private int start(Command command, Consumer<Exit> onExit) throws Errno {
        int pid = Processes.spawn(command);
        exitHandlers.put(pid, onExit);
        started.release();
        return pid;
    }

    private void reap() {
        while (true) {
            Exit exit = Processes.awaitChild();
            if (exit == null) {
                started.acquireUninterruptibly();
            } else {
                loop.execute(() -> exited(exit));
            }
        }
    }

    private void exited(Exit exit) {
        if (exit.onlyStopped()) {
            // Nothing would ever continue a rank that the terminal stopped, so its handler hears of that.
            Consumer<Exit> handler = helpers.contains(exit.pid()) ? null : exitHandlers.get(exit.pid());
            if (handler != null && (exit.signal() == Signal.TTIN.number() || exit.signal() == Signal.TTOU.number())) {
                handler.accept(exit);
            }
            return;
        }
        helpers.remove(exit.pid());
        Consumer<Exit> handler = exitHandlers.remove(exit.pid());
        if (handler != null) {
            handler.accept(exit);
        }
    }
}
