package dev.jrun.launcher.control.coordinator;

import static dev.jrun.launcher.net.link.Delays.CLUSTER;
import static dev.jrun.launcher.net.link.Delays.TESTBED;

import dev.jrun.launcher.net.link.Delays;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/** Writes the simulated rows for scripts/bench, which runs it by name. No test run does. */
class ScaleFigures {
    /** The testbed's jobs are those that scripts/bench runs for real. */
    @Test
    void writeFigures() throws IOException {
        String table = row("testbed, in full", new Scale(128, 1_024, 100_000, 1_000), TESTBED)
                + row("testbed, a tenth of the hosts", new Scale(13, 1_024, 100_000, 1_000), TESTBED)
                + row("testbed, an eighth of the ranks", new Scale(128, 128, 100_000, 1_000), TESTBED)
                + row("testbed, a tenth of the environment", new Scale(128, 1_024, 10_000, 1_000), TESTBED)
                + row("testbed, a tenth of the data", new Scale(128, 1_024, 100_000, 100), TESTBED)
                + row("cluster, a hundredth", new Scale(100, 10_000, 4_000, 500), CLUSTER)
                + row("cluster, a tenth", new Scale(1_000, 100_000, 4_000, 500), CLUSTER)
                + row("cluster, in full", new Scale(10_000, 1_000_000, 4_000, 500), CLUSTER);
        Files.writeString(Path.of(System.getProperty(ScaleTest.FIGURES)), table);
    }

    private static String row(String title, Scale scale, Delays delays) {
        Scale.Use use = scale.run(delays);
        return String.format(
                Locale.ROOT,
                "| %s | %,d | %,d | %,d | %,d | %.1f | %d | %,d | %,d | %,.1f | %,.1f |%n",
                title,
                scale.hosts(),
                scale.ranks(),
                scale.environmentBytes(),
                scale.bytesPerRank(),
                use.millis() / 1e3,
                use.mostLinks(),
                scale.descriptionBytes("") - scale.environmentBytes(),
                use.launcherMessages(),
                use.launcherSent() / 1e6,
                use.launcherAllocated() / 1e6);
    }
}
