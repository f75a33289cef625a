package dev.jrun.launcher.net.link;

import dev.jrun.launcher.base.loop.FdChannel;
import dev.jrun.launcher.base.loop.Timers;
import dev.jrun.launcher.net.protocol.FrameDecoder;
import dev.jrun.launcher.net.protocol.FrameException;
import dev.jrun.launcher.net.protocol.Message;
import dev.jrun.launcher.net.protocol.MessageCodec;
import dev.jrun.launcher.net.stream.Chunk;
import dev.jrun.posix.libc.FileType;
import dev.jrun.posix.libc.Sockets;
import dev.jrun.posix.noise.RecordCipher;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Either end of a link that runs over a pair of descriptors. It always reads, since credit bounds what can come. */
public final class FramedConnection {
    public static final int READ_BYTES = 128 * 1024;
    private static final int NEXT_HEAD_BYTES = 64;
    private static final int PIPE_BYTES = 64 * 1024;
    private static final int FLOOD_READ_BYTES = 272 * 1024;
    private static final int ENCRYPTED_AT_ONCE_BYTES = 272 * 1024;

    /** Shared by a thread's connections. Without C2, allocating an array for each write costs more than encrypting it. */
    private static final ThreadLocal<byte[]> RECORDS = ThreadLocal.withInitial(() -> new byte[0]);

    /** The connection closes itself before it reports a hang-up or a bad frame. After silence, the listener must close it. */
    public interface Listener {
        void received(Message message);

        void hungUp();

        void silent();

        void garbled(FrameException fault);
    }

    private final FdChannel input;
    private final FdChannel output;
    private final Listener listener;
    private final FrameDecoder decoder = new FrameDecoder();
    private final @Nullable RecordCipher cipher;

    /** Encrypting makes a copy for this link alone, so bytes wait here until the output has room. */
    private final ArrayDeque<ByteBuffer> unencrypted = new ArrayDeque<>(2);

    private @Nullable Heartbeat heartbeat;
    private int readBytes = READ_BYTES;

    /** Null unless a {@link Message.Piped} has come, and not yet its chunk. */
    private @Nullable PipedBytesReceiver piped;

    /** In a flood, reads stop soon after a frame's end, so that the bytes after a {@link Message.Piped} stay in the kernel. */
    private boolean expectsPipedBytes;

    private boolean encryptionScheduled;
    private boolean closed;

    /** The cipher is null where the bytes are protected already, as by ssh. */
    public FramedConnection(FdChannel input, FdChannel output, @Nullable RecordCipher cipher, Listener listener) {
        this.cipher = cipher;
        this.input = input;
        this.output = output;
        this.listener = listener;
    }

    /** Starts to read, and returns this connection. */
    public FramedConnection start() {
        input.onReadable(this::read);
        RecordCipher records = cipher;
        if (records != null) {
            output.onSent(() -> encryptWhatFits(records));
        }
        return this;
    }

    public void startHeartbeat(Timers timers, long lostAfterMillis) {
        heartbeat = new Heartbeat(timers, lostAfterMillis, this::beat, listener::silent);
        heartbeat.start();
    }

    public void startHeartbeat(Timers timers, long beatMillis, long lostAfterMillis) {
        heartbeat = new Heartbeat(timers, beatMillis, lostAfterMillis, this::beat, listener::silent);
        heartbeat.start();
    }

    /** A larger frame counts as garbled. */
    public void limitFrames(int maxBytes) {
        decoder.limitFrames(maxBytes);
    }

    /** Runs the action at each beat while the other process is long silent, and yet its host takes what is sent. Only for TCP. */
    public void onStoppedPeer(long lostAfterMillis, Runnable action) {
        Objects.requireNonNull(heartbeat).onLongSilence(() -> {
            if (Sockets.isPeerHostAlive(output.fd(), lostAfterMillis / 8)) {
                action.run();
            }
        });
    }

    /** Counts silence from now. */
    public void forgiveSilence() {
        Objects.requireNonNull(heartbeat).heard();
    }

    public void excuseSilence(boolean excuse) {
        if (heartbeat != null) {
            heartbeat.excuseSilence(excuse);
        }
    }

    public void send(Message message) {
        if (!(message instanceof Message.Output)) {
            write(MessageCodec.pieces(message));
        } else if (cipher == null
                && message instanceof Message.Output(Chunk chunk)
                && chunk.piped() != null
                && chunk.piped().canMove()
                && FileType.of(output.fd()) == FileType.FIFO) {
            output.enlarge();
            output.write(MessageCodec.encode(new Message.Piped(chunk.piped().length())));
            output.write(chunk.piped());
            output.write(MessageCodec.encode(
                    new Message.Output(new Chunk(chunk.rank(), chunk.stream(), chunk.rest(), chunk.end()))));
        } else if (cipher == null) {
            // Output is written in one piece, or the head of each chunk would take a write and a page of the pipe.
            output.write(MessageCodec.encode(message));
            if (output.unsentBytes() > 0) {
                output.enlarge();
            }
        } else {
            queue(MessageCodec.pieces(message));
            encryptSoon(cipher);
        }
    }

    /** For bytes that were read along with the version banner. */
    public void received(byte[] bytes) {
        received(ByteBuffer.wrap(bytes));
    }

    private void received(ByteBuffer bytes) {
        try {
            if (cipher == null) {
                add(bytes);
            } else if (!cipher.decrypt(bytes, this::add)) {
                throw new FrameException("a frame was changed on its way");
            }
            Message message;
            while (!closed && !awaitsPipedBytes() && (message = decoder.next()) != null) {
                deliver(message);
            }
        } catch (FrameException fault) {
            close();
            listener.garbled(fault);
        }
    }

    private void deliver(Message message) throws FrameException {
        PipedBytesReceiver before = piped;
        piped = null;
        if (before != null) {
            listener.received(before.completedBy(message));
        } else if (message instanceof Message.Piped announced && cipher == null) {
            piped = new PipedBytesReceiver(announced.byteCount(), decoder);
            expectsPipedBytes = true;
            input.enlarge();
        } else {
            expectsPipedBytes &= !(message instanceof Message.Output);
            listener.received(message);
        }
    }

    private boolean awaitsPipedBytes() {
        return piped != null && piped.missingBytes() > 0;
    }

    private void add(ByteBuffer plain) {
        if (heartbeat != null && plain.hasRemaining()) {
            heartbeat.heard();
        }
        decoder.add(plain);
    }

    /** See {@link Link#unawareMillis}. */
    public long unawareMillis() {
        return heartbeat == null ? 0 : heartbeat.unawareMillis();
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
        if (piped != null && awaitsPipedBytes()) {
            readPiped(piped);
            return;
        }
        ByteBuffer bytes = input.borrow(
                expectsPipedBytes ? Math.min(readBytes, decoder.missingBytes() + NEXT_HEAD_BYTES) : readBytes);
        if (bytes != null && !bytes.hasRemaining()) {
            close();
            listener.hungUp();
        } else if (bytes != null) {
            boolean wasFull = bytes.limit() >= PIPE_BYTES;
            readBytes = bytes.limit() == readBytes ? FLOOD_READ_BYTES : readBytes;
            received(bytes);
            if (wasFull) {
                input.enlarge();
            }
        }
    }

    private void readPiped(PipedBytesReceiver receiver) {
        if (!receiver.readFrom(input)) {
            close();
            listener.hungUp();
        } else if (heartbeat != null) {
            heartbeat.heard();
        }
    }

    private void write(List<byte[]> pieces) {
        if (cipher == null) {
            pieces.forEach(output::write);
        } else {
            queue(pieces);
            encryptWhatFits(cipher);
        }
    }

    private void queue(List<byte[]> pieces) {
        if (output.acceptsWrites()) {
            pieces.forEach(piece -> unencrypted.add(ByteBuffer.wrap(piece)));
        }
    }

    /** The output of all ranks that are read in this turn of the loop shares records, a write and packets. */
    private void encryptSoon(RecordCipher cipher) {
        if (!encryptionScheduled) {
            encryptionScheduled = true;
            output.loop().execute(() -> {
                encryptionScheduled = false;
                encryptWhatFits(cipher);
            });
        }
    }

    private void encryptWhatFits(RecordCipher cipher) {
        while (!unencrypted.isEmpty() && output.unsentBytes() == 0) {
            byte[] array = roomForRecords();
            var records = ByteBuffer.wrap(array);
            cipher.encrypt(unencrypted, records);
            output.write(array, records.position());
        }
    }

    /** The array grows with need, since most of a member's jobs send little. */
    private byte[] roomForRecords() {
        if (RECORDS.get().length < ENCRYPTED_AT_ONCE_BYTES) {
            long wanted = 0;
            for (ByteBuffer piece : unencrypted) {
                wanted += piece.remaining() + RecordCipher.OVERHEAD_BYTES;
            }
            if (RECORDS.get().length < wanted) {
                RECORDS.set(new byte[(int) Math.min(2 * wanted, ENCRYPTED_AT_ONCE_BYTES)]);
            }
        }
        return RECORDS.get();
    }

    private void beat() {
        if (output.unsentBytes() == 0) {
            write(List.of(FrameDecoder.heartbeat()));
        }
    }
}
