package dev.jrun.launcher.agent.stdio;

import dev.jrun.env.OpenMpiBuffering;
import dev.jrun.launcher.base.process.Descendants;
import dev.jrun.launcher.base.process.ProcessInfo;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Yama;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.Executor;

/**
 * Gives a rank that connects to PMIx, and whose stdout is a pipe, the buffering that a terminal would have given it: Open MPI's abort
 * flushes nothing. Only a process that writes straight to jrun is changed, so what a script redirects behaves as under any launcher.
 * Owned by the loop's thread, which the ranks need in order to finish MPI_Init.
 */
public final class LineBuffering {
    /** jrun's end of a rank's stdout. */
    public interface Pipe {
        boolean isClosed();

        /** As /proc names it. */
        String fileName();

        /** Takes in all that has been written, and returns whether there was any. */
        boolean drain();

        /** A writer has these bytes in its buffer. */
        void expect(byte[] unflushed);
    }

    private final Executor loop;
    private final List<Pipe> waiting = new ArrayList<>();

    public LineBuffering(Executor loop) {
        this.loop = loop;
    }

    /** Whether the host lets an ordinary user change the memory of a child. */
    public static boolean isAllowed() {
        return Yama.scope().compareTo("2") < 0;
    }

    /** Ranks that connect together share one look at the host's processes. */
    public void add(Pipe pipe) {
        if (waiting.isEmpty()) {
            loop.execute(this::findWriters);
        }
        waiting.add(pipe);
    }

    private void findWriters() {
        var pipes = new HashMap<String, Pipe>();
        for (Pipe pipe : waiting) {
            if (!pipe.isClosed()) {
                pipes.put(pipe.fileName(), pipe);
            }
        }
        waiting.clear();
        for (int pid : Descendants.userProcessIds()) {
            Pipe pipe = pipes.get(FileSystem.linkTarget("/proc/" + pid + "/fd/1"));
            if (pipe != null && mayBeClient(pid)) {
                bufferByLine(pid, pipe);
            }
        }
    }

    /** libpmix starts a thread, which the shells of a wrapper don't. */
    private static boolean mayBeClient(int pid) {
        return !ProcessInfo.statusField(pid, "Threads").equals("1")
                && !OpenMpiBuffering.isChosenIn(ProcessInfo.environmentOf(pid));
    }

    private static void bufferByLine(int pid, Pipe pipe) {
        try {
            pipe.drain();
            byte[] unflushed = GlibcStdout.bufferByLine(pid);
            // Output in between may have been that buffer's, and the copy torn.
            if (unflushed.length > 0 && !pipe.drain()) {
                pipe.expect(unflushed);
            }
        } catch (Errno refused) {
            // The process has ended, or is another user's.
        }
    }
}
