package dev.jrun.pmi.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Sockets;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class Pmi1ClientTest {
    private static final String OPENING = """
            cmd=response_to_init rc=0
            cmd=maxes kvsname_max=256 keylen_max=64 vallen_max=%d
            cmd=my_kvsname kvsname=%s
            """;

    private static byte[] value(int rank, int length) {
        byte[] value = new byte[length];
        new Random(31L * length + rank).nextBytes(value);
        return value;
    }

    @Test
    void ranksExchangeAnyBytesOverSeveralFences() throws Exception {
        try (var job = new ServedJob(2)) {
            var other = CompletableFuture.runAsync(() -> exchange(job, 1));
            exchange(job, 0);
            other.get();

            assertThat(job.listener.events).contains("finalized 0", "finalized 1");
        }
    }

    private static void exchange(ServedJob job, int rank) {
        try (PmiClient client = job.connect(rank)) {
            assertThat(List.of(client.rank(), client.size())).containsExactly(rank, 2);
            // 678 bytes are the most that fit in one piece.
            for (int length : List.of(0, 1, 677, 678, 679, 680, PmiClient.MAX_VALUE_BYTES)) {
                client.put("k" + length, value(rank, length));
                client.fence();
                assertThat(client.get(1 - rank, "k" + length)).isEqualTo(value(1 - rank, length));
            }
            assertThat(client.get(rank, "k1")).isEqualTo(value(rank, 1));
        }
    }

    @Test
    void mistakesAreRefusedAndTheJobGoesOn() throws Errno {
        try (var job = new ServedJob(1)) {
            PmiClient client = job.connect(0);
            client.put("a", new byte[] {7});
            client.fence();

            assertFails(() -> client.get(0, "b"), "rank 0 put no 'b'");
            assertFails(() -> client.get(1, "a"), "no rank 1 in a job of 1");
            assertFails(() -> client.put("a", new byte[0]), "has put 'a' before");
            assertFails(() -> client.put("a b", new byte[0]), "'a b' is not");
            assertFails(() -> client.put("b", new byte[PmiClient.MAX_VALUE_BYTES + 1]), "the limit is 1048576");
            assertThat(client.get(0, "a")).containsExactly(7);
            client.close();
            client.close();
            assertFails(client::fence, "has closed");
        }
    }

    @ParameterizedTest
    @CsvSource({"64, 3", "1024, 255", "65536, 3"})
    void valuesAndLinesStayWithinTheLaunchersLimits(int valueLimit, int nameLength) throws Errno {
        Descriptors.Pair pair = launcherThatSays(
                OPENING.formatted(valueLimit, "n".repeat(nameLength)) + "cmd=put_result rc=0\n".repeat(100));
        connect(pair).put("k".repeat(24), value(0, 3000));
        Descriptors.close(pair.writer());

        List<String> puts = ByteText.of(Descriptors.readBlocking(pair.reader(), 1 << 16))
                .lines()
                .filter(line -> line.startsWith("cmd=put"))
                .toList();
        Descriptors.close(pair.reader());
        assertThat(puts).hasSizeGreaterThan(3).allSatisfy(line -> {
            assertThat(line).hasSizeLessThan(1024);
            assertThat(line.substring(line.indexOf(" value=") + 7)).hasSizeLessThan(valueLimit);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "'', it closed the connection",
        "cmd=barrier_o, it closed the connection",
        "'cmd=barrier_out rc=-1 msg=no\n', is a refusal: cmd=barrier_out rc=-1 msg=no",
        "'hello\n', should be barrier_out: hello"
    })
    void launcherThatGoesOrRefusesEndsAFence(String lastWords, String message) throws Errno {
        Descriptors.Pair pair = launcherThatSays(OPENING.formatted(1024, "job") + lastWords);
        PmiClient client = connect(pair);

        assertFails(client::fence, message);
        Descriptors.close(pair.reader());
        assertFails(client::close, "no answer from the launcher at PMI_FD=" + pair.writer());
    }

    @Test
    void overAPortTheLauncherTellsRankAndSize() throws Exception {
        int listener = Sockets.listenOnLoopback();
        Map<String, String> environment = Map.of("PMI_PORT", "127.0.0.1:" + Sockets.localPort(listener), "PMI_ID", "7");
        var joining = CompletableFuture.supplyAsync(() -> PmiClient.connect(environment));
        int fd = Sockets.accept(listener);

        assertThat(ByteText.of(Descriptors.readBlocking(fd, 100))).isEqualTo("cmd=initack pmiid=7\n");
        String replies = "cmd=initack\ncmd=set size=4\ncmd=set rank=3\ncmd=set debug=0\n"
                + OPENING.formatted(1024, "job") + "cmd=finalize_ack\n";
        Descriptors.writeFully(fd, ByteText.bytes(replies));
        try (PmiClient client = joining.get()) {
            assertThat(List.of(client.rank(), client.size())).containsExactly(3, 4);
        }
        Descriptors.close(fd);
        Descriptors.close(listener);
        assertFails(() -> PmiClient.connect(environment), "PMI_PORT=" + environment.get("PMI_PORT"));
    }

    private static Descriptors.Pair launcherThatSays(String replies) throws Errno {
        Descriptors.Pair pair = Sockets.pair();
        Descriptors.writeFully(pair.reader(), ByteText.bytes(replies));
        Sockets.stopSending(pair.reader());
        return pair;
    }

    private static PmiClient connect(Descriptors.Pair pair) {
        return PmiClient.connect(Map.of("PMI_FD", Integer.toString(pair.writer()), "PMI_RANK", "0", "PMI_SIZE", "2"));
    }

    private static void assertFails(Runnable call, String message) {
        assertThatThrownBy(call::run).isInstanceOf(PmiException.class).hasMessageContaining(message);
    }
}
