package dev.jrun.launcher.plan.program;

import dev.jrun.launcher.base.process.LinkedLibraries;
import dev.jrun.launcher.base.process.SlowFiles;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import java.util.Map;

/**
 * What a program's file tells before it starts.
 *
 * @param script the start of the file, or empty if that is no script
 * @param mpi the name of the MPI library that the file links. Empty if it links none, and so may be a wrapper.
 */
public record ProgramLook(String script, String mpi) {
    private static final int MAX_SCRIPT_BYTES = 32 << 10;

    /** What a stalled file server has not given by the limit counts as telling nothing. */
    public static ProgramLook at(String path, String directory, Map<String, String> environment) {
        ProgramLook found = SlowFiles.readWithin(SlowFiles.PROGRAM_MILLIS, () -> {
            String script = scriptAt(path);
            return new ProgramLook(
                    script,
                    script.isEmpty() ? LinkedLibraries.mpiNamedBy(path, !isSystems(path), directory, environment) : "");
        });
        return found == null ? new ProgramLook("", "") : found;
    }

    /** The system's own programs that use MPI link it themselves. */
    private static boolean isSystems(String path) {
        return path.startsWith("/usr/bin/") || path.startsWith("/bin/");
    }

    /** An image that is run as a program begins like a script too. */
    public static String scriptAt(String path) {
        return textAt(path, 2).equals("#!") ? textAt(path, MAX_SCRIPT_BYTES) : "";
    }

    /** Up to the first NUL. Empty if it can't be read. */
    private static String textAt(String path, int maxBytes) {
        try {
            return ByteText.of(FileSystem.read(path, maxBytes)).split("\0", 2)[0];
        } catch (Errno unreadable) {
            return "";
        }
    }
}
