package dev.jrun.launcher.plan.program;

import dev.jrun.launcher.base.process.LinkedLibraries;
import dev.jrun.launcher.base.process.SlowFiles;
import dev.jrun.launcher.plan.job.AppSpec;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;

/**
 * What a program's command line and files tell before it starts.
 *
 * @param script the start of the program's file, or empty if that is no script
 * @param runsOpenMpi whether it links Open MPI 3 to 5, or names a program that does, as a wrapper would
 * @param linksMpi whether its own file links an MPI library, so that it is no wrapper
 */
public record ProgramLook(String script, boolean runsOpenMpi, boolean linksMpi) {
    private static final int MAX_SCRIPT_BYTES = 32 << 10;

    /** What a stalled file server has not given by the limit counts as telling nothing. */
    public static ProgramLook at(AppSpec program, String path, Map<String, String> environment, boolean searches) {
        var script = new AtomicReference<>("");
        ProgramLook found = SlowFiles.readWithin(SlowFiles.PROGRAM_MILLIS, () -> {
            String text = scriptAt(path);
            script.set(text);
            var search = new OpenMpiSearch(program.directory(), environment);
            String mpi = text.isEmpty() ? search.mpiOf(path) : "";
            if (!mpi.isEmpty()) {
                return new ProgramLook(text, LinkedLibraries.isOpenMpi(mpi), true);
            }
            return new ProgramLook(text, searches && search.finds(path, program.command(), text), false);
        });
        return found == null ? new ProgramLook(Objects.requireNonNull(script.get()), false, false) : found;
    }

    /** An image that is run as a program begins like a script too. */
    public static String scriptAt(String path) {
        return textAt(path, 2).equals("#!") ? textAt(path, MAX_SCRIPT_BYTES) : "";
    }

    /** Up to the first NUL. Empty if it can't be read. */
    static String textAt(String path) {
        return textAt(path, MAX_SCRIPT_BYTES);
    }

    private static String textAt(String path, int maxBytes) {
        try {
            return ByteText.of(FileSystem.read(path, maxBytes)).split("\0", 2)[0];
        } catch (Errno unreadable) {
            return "";
        }
    }
}
