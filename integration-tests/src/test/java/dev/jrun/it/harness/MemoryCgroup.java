package dev.jrun.it.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A memory limit such as a scheduler puts on a job, made beneath this JVM's own cgroup. */
public final class MemoryCgroup implements AutoCloseable {
    private final Path directory;

    public MemoryCgroup(int megabytes) {
        Optional<Path> version1 = own("memory").map(path -> Path.of("/sys/fs/cgroup/memory", path));
        Path parent = version1.orElseGet(() -> Path.of("/sys/fs/cgroup", own("").orElse("")));
        assumeTrue(Files.isWritable(parent), "cannot make a cgroup in " + parent);
        if (version1.isEmpty()) {
            Path delegated = parent.resolve("cgroup.subtree_control");
            assumeTrue(
                    Files.exists(delegated) && Disk.read(delegated).contains("memory"),
                    parent + " gives its children no memory controller");
        }
        directory = Disk.unchecked(() -> Files.createDirectory(
                parent.resolve("jrun-it-" + ProcessHandle.current().pid())));
        ExitCleanup.afterExit("rmdir '" + directory + "'");
        set(version1.isPresent() ? "memory.limit_in_bytes" : "memory.max", megabytes + "M");
        for (String swap : List.of("memory.swappiness", "memory.swap.max")) {
            if (Files.exists(directory.resolve(swap))) {
                set(swap, "0");
            }
        }
    }

    private static Optional<String> own(String controller) {
        return Disk.read(Path.of("/proc/self/cgroup"))
                .lines()
                .map(line -> line.split(":", 3))
                .filter(fields -> fields[1].equals(controller))
                .map(fields -> fields[2])
                .findFirst();
    }

    private void set(String file, String value) {
        Disk.write(directory.resolve(file), value);
    }

    /** A command that moves the shell that runs it into this cgroup. */
    public String joinCommand() {
        return "echo $$ > '" + directory.resolve("cgroup.procs") + "'";
    }

    /** Moves a process into this cgroup. It must end before {@link #close}. */
    public void add(LiveProcess process) {
        set("cgroup.procs", Long.toString(process.pid()));
    }

    @Override
    public void close() {
        // The kernel refuses while a process is still on its way out.
        Await.within(
                Await.PROMPTLY,
                () -> assertThat(directory.toFile().delete())
                        .as("removed %s", directory)
                        .isTrue());
    }

    public Path directory() {
        return directory;
    }
}
