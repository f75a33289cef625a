package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real Charm++ programs. docs/charm.md says what the directory in JRUN_TEST_CHARM holds. */
class CharmBuildsIT extends ProductTest {
    /** scripts/test knows these words. */
    private static final String MISSING = "no registry has Charm++, and JRUN_TEST_CHARM has no ";

    private static String program(String build, String name) {
        String directory = System.getenv().getOrDefault("JRUN_TEST_CHARM", "");
        Path path = Path.of(directory, build, name).toAbsolutePath();
        assumeTrue(!directory.isEmpty() && Files.isExecutable(path), MISSING + build + "/" + name);
        return path.toString();
    }

    private static List<String> greetings(Result result) {
        return result.lines().stream()
                .filter(line ->
                        line.matches("(Running Hello|Hello \\d|\\[\\d+\\] Hello|(\\[\\d+\\] )?Hi\\[|All done).*"))
                .sorted()
                .toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            netlrts     | +p4 ++local
            netlrts     | +p4 ++nodelist hosts
            netlrts-6.8 | +p4 ++local
            netlrts-6.8 | +p4 ++nodelist hosts
            netlrts-smp | +p4 ++ppn 2 +CmiSleepOnIdle +pemap 0-1 ++local
            netlrts-smp | +p4 ++ppn 2 +CmiSleepOnIdle ++nodelist hosts
            """)
    void helloPrintsWhatItDoesUnderCharmrun(String build, String options) {
        String line = " " + program(build, "hello") + " 8 " + options;
        work.write("hosts", "host n1\nhost n2\n");

        Result expected = run(program(build, "charmrun") + line).hasStatus(0);
        Result result = run("jrun" + line).succeedsQuietly().mentions("on 4 processors", "All done");

        assertThat(greetings(result)).hasSizeGreaterThan(8).isEqualTo(greetings(expected));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            netlrts     | +p2 ++local
            netlrts     | +p2 -host n1,n2
            netlrts-6.8 | +p2 ++local
            netlrts-6.8 | +p2 -host n1,n2
            netlrts-smp | +p2 ++ppn 2 ++local
            netlrts-smp | +p4 ++ppn 2 -host n1,n2
            """)
    void megatestPasses(String build, String options) {
        String megatest = program(build, "megatest");

        run("jrun " + options + " " + megatest).hasStatus(0).mentions("All tests completed");
    }

    @ParameterizedTest
    @CsvSource({"netlrts", "netlrts-6.8", "ucx"})
    void programStartsWithNoFlag(String build) {
        String hello = program(build, "hello");

        run("jrun -np 2 -host n1,n2 " + hello).hasStatus(0).mentions("on 2 processors", "All done");
    }
}
