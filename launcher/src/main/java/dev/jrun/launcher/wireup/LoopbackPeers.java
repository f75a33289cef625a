package dev.jrun.launcher.wireup;

import java.util.HashSet;
import java.util.Set;
import java.util.StringTokenizer;

/** Tells from the kernel's table of TCP sockets who is connected to a loopback port. */
final class LoopbackPeers {
    static final String TABLE = "/proc/net/tcp";

    private static final int FIELDS_BEFORE_UID = 3;
    private static final String LOOPBACK = "0100007F:";
    private static final String ESTABLISHED = "01";

    private LoopbackPeers() {}

    /** The ports from which this user's sockets are connected to {@code port}. */
    static Set<Integer> portsOfUser(String table, int port, long uid) {
        var ports = new HashSet<Integer>();
        var lines = new StringTokenizer(table, "\n");
        while (lines.hasMoreTokens()) {
            var fields = new StringTokenizer(lines.nextToken());
            fields.nextToken();
            String local = fields.nextToken();
            String remote = fields.nextToken();
            // Only an open socket shows its true owner: a closed one shows root.
            if (local.startsWith(LOOPBACK)
                    && remote.startsWith(LOOPBACK)
                    && portOf(remote) == port
                    && fields.nextToken().equals(ESTABLISHED)) {
                for (int i = 0; i < FIELDS_BEFORE_UID; i++) {
                    fields.nextToken();
                }
                if (Long.parseLong(fields.nextToken()) == uid) {
                    ports.add(portOf(local));
                }
            }
        }
        return ports;
    }

    private static int portOf(String address) {
        return Integer.parseInt(address, LOOPBACK.length(), address.length(), 16);
    }
}
