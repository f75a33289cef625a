package dev.jrun.launcher.tcp;

import dev.jrun.launcher.loop.Channel;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Reads a handshake's pieces, and no byte of what follows them. */
final class Reads {
    private Reads() {}

    /** Calls one of the two, unless the channel is closed first. */
    static void exactly(Channel channel, int byteCount, Consumer<byte[]> then, Runnable onEnd) {
        var piece = ByteBuffer.allocate(byteCount);
        channel.onReadable(() -> {
            byte[] bytes = channel.read(piece.remaining());
            if (bytes != null && bytes.length == 0) {
                onEnd.run();
            } else if (bytes != null && !piece.put(bytes).hasRemaining()) {
                channel.setReading(false);
                then.accept(piece.array());
            }
        });
    }
}
