package dev.jrun.launcher.agent.watch;

import dev.jrun.env.OpenMpiBuffering;
import dev.jrun.launcher.base.process.Descendants;
import dev.jrun.launcher.base.process.ProcessInfo;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.FileType;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps {@link OpenMpiBuffering}'s default from cutting lines in a log that ranks share: unbuffered, a line takes several writes. Only the
 * running process shows where a script has sent its stdout, and Open MPI has no way to be told later.
 */
public final class SharedLogs {
    private static final int O_APPEND = 0x400;

    /** One look at the host's processes serves all ranks. */
    private @Nullable Map<Integer, List<ProcessInfo>> children;

    /** For a rank that waits in MPI_Init's fence. {@code ownPipes} lead to jrun, which keeps lines whole itself. */
    public void keepLinesWhole(int pid, List<String> ownPipes) {
        LoadedMpi mpi = mayShareStdout(pid, ownPipes) ? LoadedMpi.of(pid) : null;
        if (mpi != null && mpi.isOpenMpi() && OpenMpiBuffering.isDefaultIn(ProcessInfo.environmentOf(pid))) {
            try {
                GlibcStdout.bufferByLine(pid);
            } catch (Errno refused) {
                // The process has ended, or the site forbids debuggers. Its output stays unbuffered.
            }
        }
        if (children == null) {
            children = Descendants.processesByParent();
        }
        children.getOrDefault(pid, List.of()).forEach(child -> keepLinesWhole(child.pid(), ownPipes));
    }

    /** A file that is appended to, or a pipe to a program such as tee. */
    private static boolean mayShareStdout(int pid, List<String> ownPipes) {
        String stdout = "/proc/" + pid + "/fd/1";
        if (ownPipes.contains(FileSystem.linkTarget(stdout))) {
            return false;
        }
        String flags = ProcessInfo.fieldOf(FileSystem.readOrEmpty("/proc/" + pid + "/fdinfo/1"), "flags");
        return !flags.isEmpty()
                && ((Integer.parseInt(flags, 8) & O_APPEND) != 0 || FileType.of(stdout) == FileType.FIFO);
    }
}
