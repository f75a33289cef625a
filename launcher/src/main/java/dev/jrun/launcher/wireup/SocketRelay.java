package dev.jrun.launcher.wireup;

import dev.jrun.launcher.loop.Channel;

/** Joins two sockets, so that each gets what the other sends, until either closes. */
final class SocketRelay {
    private static final int READ_BYTES = 64 * 1024;

    private SocketRelay() {}

    static void join(Channel one, Channel other) {
        carry(one, other);
        carry(other, one);
    }

    private static void carry(Channel from, Channel to) {
        to.onSent(() -> from.setReading(to.unsentBytes() == 0));
        from.onReadable(() -> {
            byte[] bytes = from.read(READ_BYTES);
            if (bytes != null && bytes.length == 0) {
                from.close();
                to.closeWhenSent();
            } else if (bytes != null) {
                to.write(bytes);
                from.setReading(to.unsentBytes() == 0);
            }
        });
    }
}
