package dev.jrun.posix.noise;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.MessageDigest;
import java.security.spec.NamedParameterSpec;
import java.security.spec.XECPrivateKeySpec;
import java.security.spec.XECPublicKeySpec;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.KeyAgreement;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** The JDK's primitives, for a host without libcrypto. */
final class JdkPrimitives implements Primitives {
    private static final String CURVE = "X25519";
    private static final int UNUSED_BIT = 255;

    @Override
    public byte[] sha256(byte[] bytes) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(bytes);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public byte @Nullable [] x25519(byte[] scalar, byte[] point) {
        byte[] bigEndian = new byte[point.length];
        for (int i = 0; i < point.length; i++) {
            bigEndian[i] = point[point.length - 1 - i];
        }
        BigInteger u = new BigInteger(1, bigEndian).clearBit(UNUSED_BIT);
        try {
            var keys = KeyFactory.getInstance(CURVE);
            var agreement = KeyAgreement.getInstance(CURVE);
            agreement.init(keys.generatePrivate(new XECPrivateKeySpec(NamedParameterSpec.X25519, scalar)));
            agreement.doPhase(keys.generatePublic(new XECPublicKeySpec(NamedParameterSpec.X25519, u)), true);
            return agreement.generateSecret();
        } catch (InvalidKeyException lowOrder) {
            return null;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public ByteBuffer encrypt(byte[] key, byte[] nonce, byte[] associated, ByteBuffer plaintext) {
        try {
            return crypt(Cipher.ENCRYPT_MODE, key, nonce, associated, plaintext);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public @Nullable ByteBuffer decrypt(byte[] key, byte[] nonce, byte[] associated, ByteBuffer ciphertext) {
        try {
            return crypt(Cipher.DECRYPT_MODE, key, nonce, associated, ciphertext);
        } catch (AEADBadTagException forged) {
            return null;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static ByteBuffer crypt(int mode, byte[] key, byte[] nonce, byte[] associated, ByteBuffer text)
            throws GeneralSecurityException {
        var cipher = Cipher.getInstance("ChaCha20-Poly1305");
        cipher.init(mode, new SecretKeySpec(key, "ChaCha20"), new IvParameterSpec(nonce));
        cipher.updateAAD(associated);
        byte[] input = new byte[text.remaining()];
        text.get(text.position(), input);
        return ByteBuffer.wrap(cipher.doFinal(input));
    }
}
