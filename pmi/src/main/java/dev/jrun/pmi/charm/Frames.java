package dev.jrun.pmi.charm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Cuts a rank's bytes into messages. Each has four bytes of length, twelve of type, and then its payload. */
final class Frames {
    private static final int TYPE_BYTES = 12;
    private static final int HEADER_BYTES = Integer.BYTES + TYPE_BYTES;

    record Frame(String type, ByteBuffer payload) {
        String text() {
            return textOf(payload, 0);
        }
    }

    private final int maxPayloadBytes;
    private final ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
    private @Nullable ByteBuffer payload;

    Frames(int maxPayloadBytes) {
        this.maxPayloadBytes = maxPayloadBytes;
    }

    /** Has room for the first {@code room} bytes of the payload, and is positioned there. */
    static ByteBuffer begin(String type, int payloadBytes, int room) {
        return ByteBuffer.allocate(HEADER_BYTES + room)
                .putInt(payloadBytes)
                .put(type.getBytes(ISO_8859_1))
                .position(HEADER_BYTES);
    }

    static byte[] ofText(String type, String text) {
        return begin(type, text.length() + 1, text.length() + 1)
                .put(text.getBytes(ISO_8859_1))
                .array();
    }

    /** Null once the input is used up. */
    @Nullable
    Frame next(ByteBuffer input) throws BadMessageException {
        if (payload == null) {
            if (!fill(header, input)) {
                return null;
            }
            long length = Integer.toUnsignedLong(header.getInt(0));
            if (length > maxPayloadBytes) {
                throw new BadMessageException("has " + length + " bytes, and the limit is " + maxPayloadBytes);
            }
            payload = ByteBuffer.allocate((int) length);
        }
        if (!fill(payload, input)) {
            return null;
        }
        var frame = new Frame(textOf(header, Integer.BYTES), payload.flip());
        header.clear();
        payload = null;
        return frame;
    }

    private static boolean fill(ByteBuffer target, ByteBuffer input) {
        int count = Math.min(target.remaining(), input.remaining());
        target.put(input.slice(input.position(), count));
        input.position(input.position() + count);
        return !target.hasRemaining();
    }

    private static String textOf(ByteBuffer buffer, int start) {
        byte[] bytes = new byte[buffer.limit() - start];
        buffer.get(start, bytes);
        String text = new String(bytes, ISO_8859_1);
        return text.indexOf(0) < 0 ? text : text.substring(0, text.indexOf(0));
    }
}
