package dev.jrun.posix;

import dev.jrun.posix.libc.FileSystem;
import java.util.ArrayList;
import java.util.List;

/** The files that a process has mapped, libraries among them. */
public final class MappedFiles {
    private MappedFiles() {}

    /** None if the process has ended or is another user's. */
    public static List<String> of(long pid) {
        var paths = new ArrayList<String>();
        for (String line : FileSystem.readOrEmpty("/proc/" + pid + "/maps").split("\n", -1)) {
            int path = line.indexOf('/');
            if (path >= 0 && (paths.isEmpty() || !line.endsWith(paths.getLast()))) {
                paths.add(line.substring(path));
            }
        }
        return paths;
    }
}
