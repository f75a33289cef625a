package dev.jrun.posix.noise;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.posix.ByteText;
import dev.jrun.posix.RandomBytes;
import dev.jrun.posix.noise.ConnectionHandshake.Step;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class ConnectionHandshakeTest {
    static final String PAYLOAD = "a note \u00ff\0";
    private static final byte[] SECRET = new byte[32];

    /** Counts what is expensive. */
    static final class Counting implements Primitives {
        int multiplicationCount;

        @Override
        public byte[] sha256(byte[] bytes) {
            return Primitives.fastest().sha256(bytes);
        }

        @Override
        public byte @Nullable [] x25519(byte[] scalar, byte[] point) {
            multiplicationCount++;
            return Primitives.fastest().x25519(scalar, point);
        }

        @Override
        public ByteBuffer encrypt(byte[] key, byte[] nonce, byte[] associated, ByteBuffer plaintext) {
            return Primitives.fastest().encrypt(key, nonce, associated, plaintext);
        }

        @Override
        public @Nullable ByteBuffer decrypt(byte[] key, byte[] nonce, byte[] associated, ByteBuffer ciphertext) {
            return Primitives.fastest().decrypt(key, nonce, associated, ciphertext);
        }
    }

    private final Counting counting = new Counting();

    static ConnectionHandshake.Setting setting(byte[] secret, String name, Primitives primitives, long seed) {
        var random = new Random(seed);
        return new ConnectionHandshake.Setting("v1", secret, name, primitives, count -> {
            byte[] bytes = new byte[count];
            random.nextBytes(bytes);
            return bytes;
        });
    }

    static ConnectionHandshake client(long seed) {
        return ConnectionHandshake.ofClient(setting(SECRET, "name", Primitives.fastest(), seed), PAYLOAD);
    }

    static ConnectionHandshake listener(Primitives primitives, long seed) {
        return ConnectionHandshake.ofListener(setting(SECRET, "name", primitives, seed));
    }

    /** Returns the replies. Bytes that the handshake doesn't ask for stay unread. */
    static byte[] feed(ConnectionHandshake handshake, byte[] bytes) {
        var unread = ByteBuffer.wrap(bytes);
        var replies = new ByteArrayOutputStream();
        while (handshake.awaitedBytes() > 0 && handshake.awaitedBytes() <= unread.remaining()) {
            byte[] piece = new byte[handshake.awaitedBytes()];
            unread.get(piece);
            replies.writeBytes(handshake.receive(piece));
        }
        return replies.toByteArray();
    }

    /** Returns the messages as they arrived. {@code network} gets each with its index. */
    static List<byte[]> exchange(
            ConnectionHandshake client, ConnectionHandshake listener, BiFunction<Integer, byte[], byte[]> network) {
        var messages = new ArrayList<byte[]>();
        for (byte[] sent = client.start(); sent.length > 0; ) {
            messages.add(network.apply(messages.size(), sent));
            sent = feed(messages.size() % 2 == 1 ? listener : client, messages.getLast());
        }
        return messages;
    }

    static List<byte[]> exchange(ConnectionHandshake client, ConnectionHandshake listener) {
        return exchange(client, listener, (_, sent) -> sent);
    }

    @Test
    void payloadArrivesAndIsNeverInTheClear() {
        ConnectionHandshake client = client(1);
        ConnectionHandshake listener = listener(counting, 2);

        List<byte[]> messages = exchange(client, listener);

        assertThat(List.of(client.step(), listener.step())).containsOnly(Step.DONE);
        assertThat(listener.payload()).isEqualTo(PAYLOAD);
        assertThat(messages)
                .hasSize(6)
                .noneMatch(message -> ByteText.of(message).contains("note"));
        assertThat(counting.multiplicationCount).isEqualTo(2);
    }

    @Test
    void bytesMayArriveOneAtATime() {
        List<byte[]> messages = exchange(client(1), listener(counting, 2));
        ConnectionHandshake listener = listener(counting, 2);

        for (int index = 0; index < messages.size(); index += 2) {
            var reply = new ByteArrayOutputStream();
            for (byte each : messages.get(index)) {
                reply.writeBytes(listener.receive(new byte[] {each}));
            }
            assertThat(reply.toByteArray()).isEqualTo(messages.get(index + 1));
        }

        assertThat(listener.step()).isEqualTo(Step.DONE);
    }

    @Test
    void changeToAnyByteLeavesTheClientUnconnected() {
        List<byte[]> messages = exchange(client(1), listener(counting, 2));
        for (int index = 0; index < messages.size(); index++) {
            for (int position = 0; position < messages.get(index).length; position++) {
                int changedIndex = index;
                byte[] changed = messages.get(index).clone();
                changed[position] ^= 1;
                ConnectionHandshake client = client(1);
                ConnectionHandshake listener = listener(counting, 2);

                exchange(client, listener, (i, sent) -> i == changedIndex ? changed : sent);

                assertThat(client.step()).isNotEqualTo(Step.DONE);
                assertThat(listener.step() == Step.DONE).isEqualTo(index == messages.size() - 1);
            }
        }
    }

    @Test
    void strangerIsRefusedAtOnceAndCausesNoKeyExchange() {
        ConnectionHandshake stranger =
                ConnectionHandshake.ofClient(setting(RandomBytes.take(32), "name", Primitives.fastest(), 1), PAYLOAD);
        ConnectionHandshake listener = listener(counting, 2);

        exchange(stranger, listener);

        assertThat(List.of(stranger.step(), listener.step())).containsOnly(Step.FAILED);
        assertThat(counting.multiplicationCount).isZero();
    }

    @Test
    void replayedClientIsRefusedAndCausesNoKeyExchange() {
        List<byte[]> recorded = exchange(client(1), listener(Primitives.fastest(), 2));
        ConnectionHandshake listener = listener(counting, 3);

        feed(listener, recorded.get(0));
        feed(listener, recorded.get(2));

        assertThat(listener.step()).isEqualTo(Step.FAILED);
        assertThat(counting.multiplicationCount).isZero();
    }

    @Test
    void replayedListenerGetsNoPayload() {
        List<byte[]> recorded = exchange(client(1), listener(counting, 2));
        ConnectionHandshake client = client(3);

        feed(client, recorded.get(1));

        assertThat(feed(client, recorded.get(3))).isEmpty();
        assertThat(client.step()).isEqualTo(Step.FAILED);
    }
}
