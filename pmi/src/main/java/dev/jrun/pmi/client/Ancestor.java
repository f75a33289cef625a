package dev.jrun.pmi.client;

import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.FileSystem;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A process above this one.
 *
 * @param environment as /proc has it, and empty for another user's process
 */
record Ancestor(long pid, String environment) {
    /** The parent comes first. */
    static List<Ancestor> ofThisProcess() {
        var ancestors = new ArrayList<Ancestor>();
        Optional<ProcessHandle> next = ProcessHandle.current().parent();
        for (; next.isPresent(); next = next.get().parent()) {
            long pid = next.get().pid();
            ancestors.add(new Ancestor(pid, FileSystem.readOrEmpty("/proc/" + pid + "/environ")));
        }
        return ancestors;
    }

    boolean wasStartedWith(String name, String value) {
        return ("\0" + environment).contains("\0" + name + "=" + ByteText.fromUnicode(value) + "\0");
    }
}
