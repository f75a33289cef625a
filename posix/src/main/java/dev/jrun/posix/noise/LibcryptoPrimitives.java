package dev.jrun.posix.noise;

import dev.jrun.posix.libc.Libcrypto;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The host's primitives. Without C2, the JDK's are about twenty times slower, and loading them takes 25 ms. */
record LibcryptoPrimitives(Libcrypto library) implements Primitives {
    /** Null if the host has no libcrypto, or one whose policy refuses these algorithms. */
    static final @Nullable Primitives INSTANCE = load();

    private static @Nullable Primitives load() {
        Libcrypto library = Libcrypto.load();
        byte[] key = new byte[NoiseHandshake.KEY_BYTES];
        boolean works = library != null
                && library.sha256(key) != null
                && library.x25519(key, NoiseHandshake.basePoint()) != null
                && library.encrypt(key, new byte[CipherState.NONCE_BYTES], key, ByteBuffer.wrap(key)) != null;
        return works ? new LibcryptoPrimitives(Objects.requireNonNull(library)) : null;
    }

    @Override
    public byte[] sha256(byte[] bytes) {
        return Objects.requireNonNull(library.sha256(bytes), "libcrypto is out of memory");
    }

    @Override
    public byte @Nullable [] x25519(byte[] scalar, byte[] point) {
        return library.x25519(scalar, point);
    }

    @Override
    public ByteBuffer encrypt(byte[] key, byte[] nonce, byte[] associated, ByteBuffer plaintext) {
        return Objects.requireNonNull(library.encrypt(key, nonce, associated, plaintext), "libcrypto is out of memory");
    }

    @Override
    public @Nullable ByteBuffer decrypt(byte[] key, byte[] nonce, byte[] associated, ByteBuffer ciphertext) {
        return library.decrypt(key, nonce, associated, ciphertext);
    }
}
