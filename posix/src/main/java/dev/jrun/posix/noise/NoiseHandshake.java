package dev.jrun.posix.noise;

import dev.jrun.posix.ByteText;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One end of the pattern NNpsk0. The initiator writes and then reads, the responder reads and then writes, and both split.
 *
 * <pre>
 * -> psk, e
 * &lt;- e, ee
 * </pre>
 *
 * The shared secret authenticates both messages, and the ephemeral keys make the session's keys unknown even to an
 * observer who has that secret. Reading the first message takes no curve arithmetic, so a stranger causes none.
 */
final class NoiseHandshake {
    static final int KEY_BYTES = 32;

    /** What a message takes beside its payload. */
    static final int OVERHEAD_BYTES = KEY_BYTES + CipherState.TAG_BYTES;

    private static final String PROTOCOL = "Noise_NNpsk0_25519_ChaChaPoly_SHA256";
    private static final int HASH_BLOCK_BYTES = 64;
    private static final int INNER_PAD = 0x36;
    private static final int OUTER_PAD = 0x5c;

    private final Primitives primitives;
    private final boolean initiator;
    private final byte[] privateKey;

    private byte[] hash;
    private byte[] chainingKey;
    private byte[] remoteKey = {};

    /** The two directions of a session. */
    record Ciphers(CipherState sending, CipherState receiving) {}

    /** {@code privateKey} is random, and used for this handshake only. */
    NoiseHandshake(Primitives primitives, boolean initiator, byte[] prologue, byte[] secret, byte[] privateKey) {
        this.primitives = primitives;
        this.initiator = initiator;
        this.privateKey = privateKey;
        hash = primitives.sha256(ByteText.bytes(PROTOCOL));
        chainingKey = hash;
        mixHash(prologue);
        mixHash(mixKey(secret));
    }

    static byte[] basePoint() {
        return Arrays.copyOf(new byte[] {9}, KEY_BYTES);
    }

    /** Null if the responder was sent a key of low order. */
    byte @Nullable [] write(byte[] payload) {
        byte[] publicKey = Objects.requireNonNull(primitives.x25519(privateKey, basePoint()));
        CipherState cipher = mixEphemeral(publicKey, !initiator);
        if (cipher == null) {
            return null;
        }
        byte[] ciphertext = copyOf(cipher.encrypt(hash, ByteBuffer.wrap(payload)));
        mixHash(ciphertext);
        return ByteBuffer.allocate(KEY_BYTES + ciphertext.length)
                .put(publicKey)
                .put(ciphertext)
                .array();
    }

    /** Returns the payload. Null if the writer had another secret or prologue, or the message was changed. */
    byte @Nullable [] read(byte[] message) {
        if (message.length < OVERHEAD_BYTES) {
            return null;
        }
        remoteKey = Arrays.copyOf(message, KEY_BYTES);
        byte[] ciphertext = Arrays.copyOfRange(message, KEY_BYTES, message.length);
        CipherState cipher = mixEphemeral(remoteKey, initiator);
        ByteBuffer payload = cipher == null ? null : cipher.decrypt(hash, ByteBuffer.wrap(ciphertext));
        // The buffer lasts only until the next hash.
        byte[] plaintext = payload == null ? null : copyOf(payload);
        mixHash(ciphertext);
        return plaintext;
    }

    /** Only after both messages. */
    Ciphers split() {
        var second = new CipherState(primitives, mixKey(new byte[0]));
        var first = new CipherState(primitives, chainingKey);
        return initiator ? new Ciphers(first, second) : new Ciphers(second, first);
    }

    /** The token "e", and in the second message "ee". Returns the cipher for the message's payload. */
    private @Nullable CipherState mixEphemeral(byte[] publicKey, boolean secondMessage) {
        mixHash(publicKey);
        byte[] key = mixKey(publicKey);
        if (!secondMessage) {
            return new CipherState(primitives, key);
        }
        byte[] shared = primitives.x25519(privateKey, remoteKey);
        return shared == null ? null : new CipherState(primitives, mixKey(shared));
    }

    private void mixHash(byte[] bytes) {
        hash = hashOf(hash, bytes);
    }

    /** HKDF. Its first output is the new chaining key, and its second is returned. This pattern never uses a third. */
    private byte[] mixKey(byte[] input) {
        byte[] key = hmac(chainingKey, input);
        chainingKey = hmac(key, new byte[] {1});
        return hmac(key, joined(chainingKey, new byte[] {2}));
    }

    /** RFC 2104, for a key that is a hash. libcrypto's takes more arguments than a call from here can pass. */
    private byte[] hmac(byte[] key, byte[] bytes) {
        return hashOf(padded(key, OUTER_PAD), hashOf(padded(key, INNER_PAD), bytes));
    }

    private static byte[] padded(byte[] key, int pad) {
        byte[] block = Arrays.copyOf(key, HASH_BLOCK_BYTES);
        for (int i = 0; i < block.length; i++) {
            block[i] = (byte) (block[i] ^ pad);
        }
        return block;
    }

    private byte[] hashOf(byte[] first, byte[] second) {
        return primitives.sha256(joined(first, second));
    }

    private static byte[] joined(byte[] first, byte[] second) {
        byte[] both = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, both, first.length, second.length);
        return both;
    }

    private static byte[] copyOf(ByteBuffer bytes) {
        byte[] copy = new byte[bytes.remaining()];
        bytes.get(copy);
        return copy;
    }
}
