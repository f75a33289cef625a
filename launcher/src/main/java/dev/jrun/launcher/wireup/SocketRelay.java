package dev.jrun.launcher.wireup;

import dev.jrun.launcher.loop.Channel;

/** Joins a client's socket to a server's, so that each gets what the other sends. */
final class SocketRelay {
    private static final int READ_BYTES = 64 * 1024;

    private SocketRelay() {}

    /** {@code onEnd} is called when the server hangs up, which it does once it has heard the client out. */
    static void join(Channel client, Channel server, Runnable onEnd) {
        carry(client, server, () -> {
            client.close();
            server.setReading(true);
            server.stopSendingWhenSent();
        });
        carry(server, client, () -> {
            server.close();
            client.closeWhenSent();
            onEnd.run();
        });
    }

    private static void carry(Channel from, Channel to, Runnable atEnd) {
        to.onSent(() -> from.setReading(to.unsentBytes() == 0));
        from.onReadable(() -> {
            byte[] bytes = from.read(READ_BYTES);
            if (bytes != null && bytes.length == 0) {
                atEnd.run();
            } else if (bytes != null) {
                to.write(bytes);
                from.setReading(to.unsentBytes() == 0);
            }
        });
    }
}
