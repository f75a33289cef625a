package dev.jrun.launcher.agent.wireup;

import dev.jrun.launcher.base.loop.FdChannel;
import java.util.function.Consumer;

/** Joins a client's socket to a server's, so that each gets what the other sends. */
final class SocketRelay {
    private static final int READ_BYTES = 64 * 1024;

    private final FdChannel client;
    private final FdChannel server;
    private boolean clientLeft;

    SocketRelay(FdChannel client, FdChannel server) {
        this.client = client;
        this.server = server;
    }

    /** {@code onEnd} is called when the server hangs up, which it does once it has heard the client out. */
    void start(Runnable beforeReply, Consumer<SocketRelay> onEnd) {
        join(client, server, () -> {}, this::endClient);
        join(server, client, beforeReply, () -> {
            server.close();
            client.closeWhenSent();
            onEnd.accept(this);
        });
        // libpmix 5 accepts no other client until it has this client's first message, and its queue may be short.
        carry(client, server, this::endClient);
    }

    /** Passes on what the client has sent, to see whether its end follows. */
    boolean clientHasLeft() {
        boolean moved = true;
        while (moved && !clientLeft && server.unsentBytes() == 0) {
            moved = carry(client, server, this::endClient);
        }
        return clientLeft;
    }

    /** As far as has been read, which is no less than the server knows. */
    boolean hasClient() {
        return !clientLeft;
    }

    private void endClient() {
        clientLeft = true;
        client.close();
        server.setReading(true);
        server.stopSendingWhenSent();
    }

    private static void join(FdChannel from, FdChannel to, Runnable before, Runnable atEnd) {
        to.onSent(() -> from.setReading(to.unsentBytes() == 0));
        from.onReadable(() -> {
            before.run();
            carry(from, to, atEnd);
        });
    }

    /** Returns false if there was nothing to read yet. */
    private static boolean carry(FdChannel from, FdChannel to, Runnable atEnd) {
        byte[] bytes = from.read(READ_BYTES);
        if (bytes != null && bytes.length == 0) {
            atEnd.run();
        } else if (bytes != null) {
            to.write(bytes);
            from.setReading(to.unsentBytes() == 0);
        }
        return bytes != null;
    }
}
