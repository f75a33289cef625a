package dev.jrun.posix.noise;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * SHA-256, X25519 (RFC 7748) and ChaCha20-Poly1305 (RFC 8439). Any thread may call them. A buffer that is given keeps its position,
 * and one that is returned lasts until the thread's next call.
 */
public interface Primitives {
    /** The host's libcrypto if it has one that works, and otherwise the JDK. */
    static Primitives fastest() {
        return LibcryptoPrimitives.INSTANCE == null ? new JdkPrimitives() : LibcryptoPrimitives.INSTANCE;
    }

    byte[] sha256(byte[] bytes);

    /** Null for a point of low order. */
    byte @Nullable [] x25519(byte[] scalar, byte[] point);

    /** Returns the ciphertext and its tag. */
    ByteBuffer encrypt(byte[] key, byte[] nonce, byte[] associated, ByteBuffer plaintext);

    /** Null if the tag is wrong. */
    @Nullable
    ByteBuffer decrypt(byte[] key, byte[] nonce, byte[] associated, ByteBuffer ciphertext);
}
