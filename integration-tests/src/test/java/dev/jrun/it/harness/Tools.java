package dev.jrun.it.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Where the product and the tests' other programs are. A missing tool skips the test. */
public final class Tools {
    static final String SYSTEM_PATH = "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

    private Tools() {}

    /** The installed product. */
    public static Path prefix() {
        String prefix = System.getenv("JRUN_TEST_PREFIX");
        assertThat(prefix)
                .as("JRUN_TEST_PREFIX, a directory made by scripts/install")
                .isNotEmpty();
        return Path.of(prefix).toAbsolutePath();
    }

    /** A conda environment that scripts/test installs. */
    public static Path environment(String name) {
        String tools = System.getenv().getOrDefault("JRUN_TEST_TOOLS", System.getenv("HOME") + "/.cache/jrun-tests");
        return require(Path.of(tools, name).toAbsolutePath());
    }

    public static Path require(Path file) {
        assumeTrue(Files.exists(file), file + " is not installed");
        return file;
    }

    public static void require(String... commands) {
        for (String command : commands) {
            assumeTrue(
                    Stream.of(SYSTEM_PATH.split(":")).anyMatch(bin -> Files.isExecutable(Path.of(bin, command))),
                    command + " is not installed");
        }
    }

    /** Runs one of the harness's own commands, which must succeed, and returns its output. */
    public static String execute(String... command) {
        return new Running(String.join(" ", command), List.of(command), Path.of("/"))
                .await()
                .hasStatus(0)
                .stdout();
    }

    /** Skips a test that needs time in MPI where the kernel lets this user take no samples. */
    public static void requireSampling(boolean asOrdinaryUser) {
        Path level = Path.of("/proc/sys/kernel/perf_event_paranoid");
        assumeTrue(
                Files.exists(level)
                        && Disk.read(Path.of("/proc/self/status")).contains("Seccomp:\t0")
                        && (!asOrdinaryUser || Integer.parseInt(Disk.read(level).strip()) <= 2),
                "the kernel forbids sampling");
    }
}
