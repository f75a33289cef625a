package dev.jrun.launcher.net.protocol;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Turns a link's bytes, in any pieces, into messages. Its memory follows what has arrived, not what a length claims. */
public final class FrameDecoder {
    /** The largest frame is a fence's result, with its name. */
    static final int MAX_FRAME_BYTES = Message.Fence.MAX_BYTES + (1 << 20);

    private static final int USUAL_CAPACITY = 512 * 1024;

    /** What is unread lies between position and limit. */
    private ByteBuffer buffer = ByteBuffer.allocate(0);

    private int maxFrameBytes = MAX_FRAME_BYTES;

    /** A frame with nothing in it, which only shows that its sender lives. */
    public static byte[] heartbeat() {
        return new byte[Integer.BYTES];
    }

    /** For a peer that has only small frames to send. */
    public void limitFrames(int maxBytes) {
        maxFrameBytes = maxBytes;
    }

    /** The decoder may keep the array. */
    public void add(byte[] bytes) {
        if (!buffer.hasRemaining() && buffer.capacity() < bytes.length) {
            buffer = ByteBuffer.wrap(bytes);
        } else {
            add(ByteBuffer.wrap(bytes));
        }
    }

    public void add(ByteBuffer bytes) {
        int count = bytes.remaining();
        int needed = buffer.remaining() + count;
        if (needed > buffer.capacity() || (needed == count && buffer.capacity() > USUAL_CAPACITY)) {
            // No more room is made than the frame that has begun can need.
            int spare = missingBytes() > USUAL_CAPACITY ? Math.max(0, missingBytes() - count) : USUAL_CAPACITY;
            buffer = ByteBuffer.allocate(needed + Math.min(needed / 2, spare))
                    .put(buffer)
                    .flip();
        } else if (buffer.limit() + count > buffer.capacity()) {
            buffer.compact().flip();
        }
        int end = buffer.limit();
        buffer.limit(end + count).put(end, bytes, bytes.position(), count);
    }

    /** Null until a whole message has arrived. */
    public @Nullable Message next() throws FrameException {
        FrameReader frame = nextFrame();
        return frame == null ? null : MessageCodec.decode(frame);
    }

    /** Null until a whole frame has arrived. The frame can be read until more bytes are added. */
    public @Nullable FrameReader nextFrame() throws FrameException {
        while (buffer.remaining() >= Integer.BYTES) {
            int length = buffer.getInt(buffer.position());
            if (length < 0 || length > maxFrameBytes) {
                throw new FrameException("a frame claims " + Integer.toUnsignedString(length)
                        + " bytes, over the limit of " + maxFrameBytes);
            }
            int start = buffer.position() + Integer.BYTES;
            if (buffer.limit() - start < length) {
                break;
            }
            buffer.position(start + length);
            if (length > 0) {
                var frame = new FrameReader(buffer.slice(start, length));
                if (length > USUAL_CAPACITY) {
                    // A link may be silent for long after a large fence.
                    buffer = ByteBuffer.allocate(buffer.remaining()).put(buffer).flip();
                }
                return frame;
            }
        }
        return null;
    }

    /** How many more bytes end the frame that has begun to arrive. 0 if its length is not known yet. */
    public int missingBytes() {
        return buffer.remaining() < Integer.BYTES
                ? 0
                : Math.clamp(
                        (long) Integer.BYTES + buffer.getInt(buffer.position()) - buffer.remaining(), 0, maxFrameBytes);
    }

    /** Removes up to that many bytes, which are part of no frame. */
    public byte[] takeUnframed(int maxBytes) {
        byte[] bytes = new byte[Math.min(maxBytes, buffer.remaining())];
        buffer.get(bytes);
        return bytes;
    }
}
