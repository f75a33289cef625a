package dev.jrun.pmi.libpmix;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Builds a C program of the tests' resources against the system's libpmix. */
final class CProgram {
    private CProgram() {}

    /** Skips the test where there is no compiler or no pmix.h. */
    static Path build(String name, Path directory) throws IOException, InterruptedException {
        assumeTrue(
                shell("command -v cc && pkg-config --atleast-version=4 pmix", directory) == 0,
                "needs cc and libpmix's headers");
        try (var source = CProgram.class.getResourceAsStream(name + ".c")) {
            Files.copy(source, directory.resolve("program.c"));
        }
        int status = shell("cc -o program program.c $(pkg-config --cflags --libs pmix)", directory);
        assertThat(status).as(Files.readString(directory.resolve("log"))).isZero();
        return directory.resolve("program");
    }

    static int exitStatus(Process process) throws InterruptedException {
        try {
            assertThat(process.waitFor(60, TimeUnit.SECONDS)).as("ends in time").isTrue();
            return process.exitValue();
        } finally {
            process.destroyForcibly();
        }
    }

    private static int shell(String command, Path directory) throws IOException, InterruptedException {
        return exitStatus(new ProcessBuilder("sh", "-c", command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("log").toFile())
                .start());
    }
}
