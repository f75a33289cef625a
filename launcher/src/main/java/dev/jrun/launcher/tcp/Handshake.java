package dev.jrun.launcher.tcp;

import dev.jrun.launcher.link.Greeting;
import dev.jrun.launcher.link.Seal;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import javax.crypto.Mac;

/**
 * The mutual challenge that opens a connection. Both ends prove that they have the secret, and never send it.
 *
 * <ol>
 *   <li>The caller sends the mark, the link's version and a nonce.
 *   <li>The listener sends a nonce and its proof. That covers its name, so one of the job's listeners can't be taken for
 *       another that has the same port and a same address, as a container bridge gives them.
 *   <li>The caller sends two bytes of length, a note, and its proof, which covers the note.
 * </ol>
 */
@SuppressWarnings("ArrayRecordComponent")
record Handshake(byte[] secret, String listenerName, byte[] hello, byte[] listenerNonce) {
    static final int NONCE_BYTES = 16;
    static final int PROOF_BYTES = 32;
    private static final byte[] MARK = ByteText.bytes("jrun" + (char) Greeting.VERSION);
    static final int HELLO_BYTES = MARK.length + NONCE_BYTES;

    /** From the kernel, since Java's own generator takes long to start. */
    static byte[] random(int byteCount) {
        try {
            return FileSystem.read("/dev/urandom", byteCount);
        } catch (Errno e) {
            throw new UncheckedIOException("cannot read /dev/urandom", e);
        }
    }

    static byte[] newHello() {
        return ByteBuffer.allocate(HELLO_BYTES)
                .put(MARK)
                .put(random(NONCE_BYTES))
                .array();
    }

    static boolean isHello(byte[] bytes) {
        return Arrays.equals(bytes, 0, MARK.length, MARK, 0, MARK.length);
    }

    byte[] listenersProof() {
        return derive("listener");
    }

    byte[] callersProof(String note) {
        return derive("caller " + note);
    }

    Seal sealOfListener() {
        return new Seal(derive("listener's key"), derive("caller's key"));
    }

    Seal sealOfCaller() {
        return new Seal(derive("caller's key"), derive("listener's key"));
    }

    private byte[] derive(String purpose) {
        Mac mac = Seal.macWith(secret);
        mac.update(hello);
        mac.update(listenerNonce);
        return mac.doFinal(ByteText.bytes(listenerName + " " + purpose));
    }
}
