package dev.jrun.launcher.net.link;

import dev.jrun.launcher.base.loop.FdChannel;
import dev.jrun.launcher.base.loop.PipedBytes;
import dev.jrun.launcher.net.protocol.FrameDecoder;
import dev.jrun.launcher.net.protocol.FrameException;
import dev.jrun.launcher.net.protocol.Message;
import dev.jrun.launcher.net.stream.Chunk;
import java.io.ByteArrayOutputStream;
import org.jspecify.annotations.Nullable;

/** Gathers the bytes that follow a {@link Message.Piped}: in a pipe as far as that works, and the rest in the heap. */
final class PipedBytesReceiver {
    private static final int MAX_BYTES = 2 * PipedBytes.MAX_BYTES;

    private final @Nullable PipedBytes piped;
    private final ByteArrayOutputStream rest = new ByteArrayOutputStream(0);
    private int missingBytes;

    /** Begins with those that the decoder already has. */
    PipedBytesReceiver(int byteCount, FrameDecoder decoder) throws FrameException {
        if (byteCount <= 0 || byteCount > MAX_BYTES) {
            throw new FrameException("a frame announces " + byteCount + " bytes of output");
        }
        byte[] first = decoder.takeUnframed(byteCount);
        missingBytes = byteCount - first.length;
        piped = missingBytes == 0 ? null : PipedBytes.beginningWith(first);
        if (piped == null) {
            rest.writeBytes(first);
        }
    }

    int missingBytes() {
        return missingBytes;
    }

    /** False at the end of the input. */
    boolean readFrom(FdChannel input) {
        int count =
                piped == null || rest.size() > 0 ? 0 : piped.addFrom(input.fd(), missingBytes, /* isRanks= */ false);
        if (count > 0) {
            missingBytes -= count;
            return true;
        }
        byte[] bytes = input.read(missingBytes);
        if (bytes != null) {
            rest.writeBytes(bytes);
            missingBytes -= bytes.length;
        }
        return bytes == null || bytes.length > 0;
    }

    Message completedBy(Message next) throws FrameException {
        if (!(next instanceof Message.Output(Chunk end)) || end.open() || end.length() == 0) {
            throw new FrameException("piped output lacks its end");
        }
        byte[] bytes = end.bytes();
        if (rest.size() > 0) {
            rest.writeBytes(bytes);
            bytes = rest.toByteArray();
        }
        return new Message.Output(new Chunk(end.rank(), end.stream(), piped, bytes, end.end()));
    }
}
