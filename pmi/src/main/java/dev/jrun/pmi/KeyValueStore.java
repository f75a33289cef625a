package dev.jrun.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One host's copy of a world's keys and values. Each host limits what its own ranks put, which bounds the whole.
 *
 * <p>Between hosts, keys and values travel in turn, each as two bytes of length and then its bytes.
 */
final class KeyValueStore {
    static final int MAX_KEY_BYTES = 64;
    static final int MAX_VALUE_BYTES = 1024;
    private static final long BYTES_PER_HOST = 4 * 1024 * 1024;
    private static final long BYTES_PER_RANK = 256 * 1024;
    private static final int ENTRY_OVERHEAD_BYTES = 128;

    private final Map<String, String> values = new HashMap<>();
    private final Map<String, String> putHere = new HashMap<>();
    private final Map<String, String> unshared = new HashMap<>();
    private final long limitBytes;
    private long usedBytes;

    KeyValueStore(int localRankCount, Map<String, String> initialValues) {
        values.putAll(initialValues);
        limitBytes = BYTES_PER_HOST + BYTES_PER_RANK * localRankCount;
    }

    void put(String key, String value) throws BadRequestException {
        if (key.length() > MAX_KEY_BYTES || value.length() > MAX_VALUE_BYTES) {
            throw new BadRequestException(
                    "has a key over " + MAX_KEY_BYTES + " bytes or a value over " + MAX_VALUE_BYTES + " bytes");
        }
        String replaced = putHere.get(key);
        int growth = value.length() + (replaced == null ? key.length() + ENTRY_OVERHEAD_BYTES : -replaced.length());
        if (usedBytes + growth > limitBytes) {
            throw new BadRequestException("takes this host's keys and values past " + limitBytes + " bytes");
        }
        usedBytes += growth;
        putHere.put(key, value);
        unshared.put(key, value);
        values.put(key, value);
    }

    @Nullable
    String get(String key) {
        return values.get(key);
    }

    /** What was put here since the last call. */
    byte[] takeUnshared() {
        var bytes = new ByteArrayOutputStream();
        for (Map.Entry<String, String> entry : unshared.entrySet()) {
            write(bytes, entry.getKey());
            write(bytes, entry.getValue());
        }
        unshared.clear();
        return bytes.toByteArray();
    }

    /** Takes any hosts' results of {@link #takeUnshared}, joined in any order. */
    void merge(byte[] shared) {
        var bytes = ByteBuffer.wrap(shared);
        while (bytes.hasRemaining()) {
            values.put(read(bytes), read(bytes));
        }
    }

    private static void write(ByteArrayOutputStream bytes, String text) {
        bytes.write(text.length() >> 8);
        bytes.write(text.length());
        bytes.writeBytes(text.getBytes(ISO_8859_1));
    }

    private static String read(ByteBuffer bytes) {
        byte[] text = new byte[bytes.getShort()];
        bytes.get(text);
        return new String(text, ISO_8859_1);
    }
}
