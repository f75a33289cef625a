package dev.jrun.pmi.charm;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.pmi.charm.Hosts.Rank;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Given what real ranks sent, a byte at a time, the engine answers with the bytes that the real charmrun did. */
class RecordedRunsTest {
    private static Hosts replay(String name, int workersEach) throws IOException {
        var job = new Hosts(workersEach, 0, 0);
        StringBuilder[] expected = {new StringBuilder(), new StringBuilder()};
        try (InputStream file = RecordedRunsTest.class.getResourceAsStream(name + ".txt")) {
            for (String line : new String(file.readAllBytes(), US_ASCII).lines().toList()) {
                String[] fields = line.split(" ", -1);
                int rank = Integer.parseInt(fields[0]);
                if (fields[1].equals("<")) {
                    expected[rank].append(fields[3]);
                    continue;
                }
                for (byte each : HexFormat.of().parseHex(fields[3])) {
                    job.ranks.get(rank).connection.received(new byte[] {each});
                }
            }
        }
        assertThat(job.ranks).extracting(Rank::heard).containsExactly(expected[0].toString(), expected[1].toString());
        return job;
    }

    @ParameterizedTest
    @CsvSource({"8.0.1-exit, 1, 7", "8.0.1-smp-exit, 2, 7", "6.8.2-exit, 1, 0"})
    void runEndsWithItsCode(String name, int workersEach, int code) throws IOException {
        Hosts job = replay(name, workersEach);

        assertThat(job.events).containsExactlyInAnyOrder("finalized 0", "finalized 1");
        assertThat(job.ranks).extracting(rank -> rank.exitCode).containsExactly(code, 0);
    }

    @ParameterizedTest
    @CsvSource({"8.0.1-abort, the input is bad", "6.8.2-abort, Fatal error on PE 1> the input is bad"})
    void abortGivesItsReasonOnce(String name, String reason) throws IOException {
        Hosts job = replay(name, 1);

        assertThat(job.ranks.get(1).connection.hungUp()).isFalse();
        assertThat(job.events).containsExactly("aborted 1 with 1: " + reason);
    }
}
