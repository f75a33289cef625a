package dev.jrun.launcher.link;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Authenticates one connection's bytes. They travel in records: four bytes of length, the bytes, and an HMAC-SHA256 of
 * the record's number and those bytes. Each direction has its own key, so none can be replayed, dropped or reflected.
 */
public final class Seal {
    private static final int MAX_RECORD_BYTES = 64 * 1024;
    private static final int TAG_BYTES = 32;
    private static final String ALGORITHM = "HmacSHA256";

    private final Mac sending;
    private final Mac receiving;

    /** Empty until a record comes, since the launcher holds a connection that carries none for every host. */
    private ByteBuffer unopened = ByteBuffer.allocate(0);

    private long sentCount;
    private long receivedCount;

    public Seal(byte[] sendingKey, byte[] receivingKey) {
        sending = macWith(sendingKey);
        receiving = macWith(receivingKey);
    }

    public static Mac macWith(byte[] key) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(key, ALGORITHM));
            return mac;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every Java has " + ALGORITHM, e);
        }
    }

    byte[] close(byte[] bytes, int offset, int count) {
        int recordCount = Math.ceilDiv(count, MAX_RECORD_BYTES);
        var records = ByteBuffer.allocate(count + recordCount * (Integer.BYTES + TAG_BYTES));
        for (int start = offset; start < offset + count; start += MAX_RECORD_BYTES) {
            int length = Math.min(MAX_RECORD_BYTES, offset + count - start);
            records.putInt(length).put(bytes, start, length).put(tag(sending, sentCount++, bytes, start, length));
        }
        return records.array();
    }

    /** Takes what arrived, in any pieces, and returns the bytes of the records that are now whole. */
    byte[] open(ByteBuffer arrived) throws FrameException {
        if (unopened.capacity() == 0) {
            unopened = ByteBuffer.allocate(Integer.BYTES + MAX_RECORD_BYTES + TAG_BYTES);
        }
        var opened = new ByteArrayOutputStream(arrived.limit());
        for (int start = 0; start < arrived.limit(); ) {
            int count = Math.min(missingBytes(), arrived.limit() - start);
            unopened.put(arrived.slice(start, count));
            start += count;
            if (missingBytes() == 0) {
                int length = unopened.getInt(0);
                byte[] given = Arrays.copyOfRange(unopened.array(), Integer.BYTES + length, unopened.position());
                if (!MessageDigest.isEqual(
                        given, tag(receiving, receivedCount++, unopened.array(), Integer.BYTES, length))) {
                    throw forged();
                }
                opened.write(unopened.array(), Integer.BYTES, length);
                unopened.clear();
            }
        }
        return opened.toByteArray();
    }

    private int missingBytes() throws FrameException {
        if (unopened.position() < Integer.BYTES) {
            return Integer.BYTES - unopened.position();
        }
        int length = unopened.getInt(0);
        if (length <= 0 || length > MAX_RECORD_BYTES) {
            throw forged();
        }
        return Integer.BYTES + length + TAG_BYTES - unopened.position();
    }

    private static FrameException forged() {
        return new FrameException("a frame was changed on its way");
    }

    private static byte[] tag(Mac mac, long number, byte[] bytes, int start, int length) {
        mac.update(ByteBuffer.allocate(Long.BYTES).putLong(0, number));
        mac.update(bytes, start, length);
        return mac.doFinal();
    }
}
