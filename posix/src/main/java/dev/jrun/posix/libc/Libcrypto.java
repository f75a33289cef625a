package dev.jrun.posix.libc;

import dev.jrun.posix.libc.SharedLibrary.LinkException;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * SHA-256, X25519 and ChaCha20-Poly1305 of the host's OpenSSL, from release 1.1.1 on. Any thread may call it. Once loaded, it
 * leaves {@link NativeBuffer} alone, so it can work on bytes that were borrowed from there.
 */
public final class Libcrypto {
    private static final List<String> NAMES = List.of("libcrypto.so.3", "libcrypto.so.1.1");
    private static final int OPENSSL_INIT_NO_ATEXIT = 0x80000;
    private static final int EVP_PKEY_X25519 = 1034;
    private static final int EVP_CTRL_AEAD_GET_TAG = 0x10;
    private static final int EVP_CTRL_AEAD_SET_TAG = 0x11;
    private static final int KEY_BYTES = 32;
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BYTES = 16;
    private static final int HASH_BYTES = 32;

    /** Room for the keys, nonce and lengths of one call. */
    private static final int ARGUMENT_BYTES = 256;

    private static final ThreadLocal<Workspace> WORKSPACE = ThreadLocal.withInitial(Workspace::new);

    private final long sha256;
    private final long cipher;
    private final long newCipherContext;
    private final long freeCipherContext;
    private final long cipherInit;
    private final long cipherUpdate;
    private final long cipherFinal;
    private final long cipherControl;
    private final long newPrivateKey;
    private final long newPublicKey;
    private final long freeKey;
    private final long newKeyContext;
    private final long freeKeyContext;
    private final long deriveInit;
    private final long deriveSetPeer;
    private final long derive;

    /** One thread's native memory for arguments and results. */
    private static final class Workspace {
        ByteBuffer memory = ByteBuffer.allocateDirect(0);
        long base;

        /** Ends the life of every address and view taken from this thread's memory. */
        static Workspace fresh(int extraBytes) {
            Workspace space = WORKSPACE.get();
            if (space.memory.capacity() < ARGUMENT_BYTES + extraBytes) {
                space.memory = ByteBuffer.allocateDirect(2 * (ARGUMENT_BYTES + extraBytes));
                space.base = MemorySegment.ofBuffer(space.memory).address();
            }
            space.memory.clear();
            return space;
        }

        long next() {
            return base + memory.position();
        }

        long put(byte[] bytes) {
            long address = next();
            memory.put(bytes);
            return address;
        }

        /** Bytes in the heap are copied to {@link #next}, where the result then overwrites them. */
        long addressOf(ByteBuffer bytes) {
            if (bytes.isDirect()) {
                return MemorySegment.ofBuffer(bytes).address();
            }
            memory.put(memory.position(), bytes, bytes.position(), bytes.remaining());
            return next();
        }

        ByteBuffer result(int byteCount) {
            return memory.slice(memory.position(), byteCount);
        }
    }

    private Libcrypto(SharedLibrary library) throws LinkException {
        // OpenSSL would free its state when the process exits, under any thread that is still in a call.
        CFunctions.call(library.find("OPENSSL_init_crypto"), OPENSSL_INIT_NO_ATEXIT, 0);
        cipher = CFunctions.call(library.find("EVP_chacha20_poly1305"));
        sha256 = library.find("SHA256");
        newCipherContext = library.find("EVP_CIPHER_CTX_new");
        freeCipherContext = library.find("EVP_CIPHER_CTX_free");
        cipherInit = library.find("EVP_CipherInit_ex");
        cipherUpdate = library.find("EVP_CipherUpdate");
        cipherFinal = library.find("EVP_CipherFinal_ex");
        cipherControl = library.find("EVP_CIPHER_CTX_ctrl");
        newPrivateKey = library.find("EVP_PKEY_new_raw_private_key");
        newPublicKey = library.find("EVP_PKEY_new_raw_public_key");
        freeKey = library.find("EVP_PKEY_free");
        newKeyContext = library.find("EVP_PKEY_CTX_new");
        freeKeyContext = library.find("EVP_PKEY_CTX_free");
        deriveInit = library.find("EVP_PKEY_derive_init");
        deriveSetPeer = library.find("EVP_PKEY_derive_set_peer");
        derive = library.find("EVP_PKEY_derive");
    }

    /** Null if the host has no libcrypto with these functions. In FIPS mode one has them, and each call fails. */
    public static @Nullable Libcrypto load() {
        for (String name : NAMES) {
            try {
                return new Libcrypto(SharedLibrary.open(name));
            } catch (LinkException missingOrTooOld) {
                // The next name may do.
            }
        }
        return null;
    }

    /** Null if it fails. */
    public byte @Nullable [] sha256(byte[] bytes) {
        var space = Workspace.fresh(bytes.length);
        long input = space.put(bytes);
        if (CFunctions.call(sha256, input, bytes.length, space.next()) == 0) {
            return null;
        }
        byte[] hash = new byte[HASH_BYTES];
        space.result(HASH_BYTES).get(hash);
        return hash;
    }

    /** Null if it fails, as for a point of low order. */
    public byte @Nullable [] x25519(byte[] scalar, byte[] point) {
        requireLength(scalar, KEY_BYTES);
        requireLength(point, KEY_BYTES);
        var space = Workspace.fresh(0);
        // A size_t, on a little-endian host.
        long length = space.put(new byte[] {KEY_BYTES, 0, 0, 0, 0, 0, 0, 0});
        long own = CFunctions.call(newPrivateKey, EVP_PKEY_X25519, 0, space.put(scalar), KEY_BYTES);
        long peer = CFunctions.call(newPublicKey, EVP_PKEY_X25519, 0, space.put(point), KEY_BYTES);
        long context = own == 0 || peer == 0 ? 0 : CFunctions.call(newKeyContext, own, 0);
        boolean derived = context != 0
                && succeeds(deriveInit, context)
                && succeeds(deriveSetPeer, context, peer)
                && succeeds(derive, context, space.next(), length);
        CFunctions.call(freeKeyContext, context);
        CFunctions.call(freeKey, peer);
        CFunctions.call(freeKey, own);
        byte[] shared = new byte[KEY_BYTES];
        space.result(KEY_BYTES).get(shared);
        return derived ? shared : null;
    }

    /** Returns the ciphertext and its tag, which last until this thread's next call. Null if it fails. */
    public @Nullable ByteBuffer encrypt(byte[] key, byte[] nonce, byte[] associated, ByteBuffer plaintext) {
        return crypt(true, key, nonce, associated, plaintext);
    }

    /** Returns the plaintext, which lasts until this thread's next call. Null if the tag is wrong. */
    public @Nullable ByteBuffer decrypt(byte[] key, byte[] nonce, byte[] associated, ByteBuffer ciphertext) {
        return ciphertext.remaining() < TAG_BYTES ? null : crypt(false, key, nonce, associated, ciphertext);
    }

    /** ChaCha20 has no key schedule to keep, so a context lasts for one call and no caller has one to free. */
    private @Nullable ByteBuffer crypt(boolean encrypts, byte[] key, byte[] nonce, byte[] associated, ByteBuffer text) {
        requireLength(key, KEY_BYTES);
        requireLength(nonce, NONCE_BYTES);
        int count = encrypts ? text.remaining() : text.remaining() - TAG_BYTES;
        var space = Workspace.fresh(associated.length + count + TAG_BYTES);
        long written = space.put(new byte[Integer.BYTES]);
        long keyAddress = space.put(key);
        long nonceAddress = space.put(nonce);
        long associatedAddress = space.put(associated);
        long input = space.addressOf(text);
        long output = space.next();
        long context = CFunctions.call(newCipherContext);
        try {
            boolean done = context != 0
                    && succeeds(cipherInit, context, cipher, 0, keyAddress, nonceAddress, encrypts ? 1 : 0)
                    && (encrypts || succeeds(cipherControl, context, EVP_CTRL_AEAD_SET_TAG, TAG_BYTES, input + count))
                    && succeeds(cipherUpdate, context, 0, written, associatedAddress, associated.length)
                    && succeeds(cipherUpdate, context, output, written, input, count)
                    && succeeds(cipherFinal, context, output + count, written)
                    && (!encrypts
                            || succeeds(cipherControl, context, EVP_CTRL_AEAD_GET_TAG, TAG_BYTES, output + count));
            return done ? space.result(encrypts ? count + TAG_BYTES : count) : null;
        } finally {
            CFunctions.call(freeCipherContext, context);
            Reference.reachabilityFence(text);
        }
    }

    private static boolean succeeds(long function, long... arguments) {
        return (int) CFunctions.call(function, arguments) > 0;
    }

    private static void requireLength(byte[] bytes, int length) {
        if (bytes.length != length) {
            throw new IllegalArgumentException(bytes.length + " bytes in place of " + length);
        }
    }
}
