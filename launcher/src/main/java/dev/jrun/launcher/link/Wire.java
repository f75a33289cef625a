package dev.jrun.launcher.link;

import dev.jrun.launcher.loop.Channel;
import dev.jrun.launcher.loop.Timers;
import org.jspecify.annotations.Nullable;

/** Either end of a link that runs over a pair of descriptors. It always reads, since credit bounds what can come. */
public final class Wire {
    public static final int READ_BYTES = 128 * 1024;

    /** The wire has closed itself before a hang-up or garbling is reported. After silence, the listener closes it. */
    public interface Listener {
        void received(Message message);

        void hungUp();

        void silent();

        void garbled(FrameException fault);
    }

    private final Channel input;
    private final Channel output;
    private final Listener listener;
    private final FrameDecoder decoder = new FrameDecoder();
    private @Nullable Heartbeat heartbeat;
    private boolean closed;

    public Wire(Channel input, Channel output, Listener listener) {
        this.input = input;
        this.output = output;
        this.listener = listener;
        input.onReadable(this::read);
    }

    public void startHeartbeat(Timers timers, long lostAfterMillis) {
        heartbeat = new Heartbeat(timers, lostAfterMillis, this::beat, listener::silent);
    }

    public void excuseSilence(boolean excuse) {
        if (heartbeat != null) {
            heartbeat.excuseSilence(excuse);
        }
    }

    public void send(Message message) {
        output.write(MessageCodec.encode(message));
    }

    /** For bytes that were read along with the greeting. */
    public void received(byte[] bytes) {
        if (heartbeat != null) {
            heartbeat.heard();
        }
        decoder.add(bytes);
        try {
            Message message;
            while (!closed && (message = decoder.next()) != null) {
                listener.received(message);
            }
        } catch (FrameException fault) {
            close();
            listener.garbled(fault);
        }
    }

    public void close() {
        closed = true;
        if (heartbeat != null) {
            heartbeat.stop();
        }
        input.close();
        output.close();
    }

    private void read() {
        byte[] bytes = input.read(READ_BYTES);
        if (bytes != null && bytes.length == 0) {
            close();
            listener.hungUp();
        } else if (bytes != null) {
            received(bytes);
        }
    }

    private void beat() {
        if (output.unsentBytes() == 0) {
            output.write(FrameDecoder.HEARTBEAT);
        }
    }
}
