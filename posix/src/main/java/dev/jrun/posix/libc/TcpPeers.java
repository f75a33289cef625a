package dev.jrun.posix.libc;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Asks the kernel about the other end of one local TCP connection. /proc/net/tcp would walk over every socket. */
public final class TcpPeers {
    public static final long UNKNOWN = -1;

    private static final int AF_NETLINK = 16;
    private static final int DATAGRAM = 2 | Descriptors.O_CLOEXEC | Descriptors.O_NONBLOCK;
    private static final int NETLINK_SOCK_DIAG = 4;
    private static final short SOCK_DIAG_BY_FAMILY = 20;
    private static final short NLM_F_REQUEST = 1;
    private static final int ESTABLISHED = 1;

    // A nlmsghdr, then an inet_diag_req_v2.
    private static final int REQUEST_SIZE = 72;
    private static final int TYPE = 4;
    private static final int FLAGS = 6;
    private static final int FAMILY = 16;
    private static final int PROTOCOL = 17;
    private static final int SOURCE_PORT = 24;
    private static final int DESTINATION_PORT = 26;
    private static final int SOURCE = 28;
    private static final int DESTINATION = 44;
    private static final int COOKIE = 64;

    // A nlmsghdr, then an inet_diag_msg.
    private static final int REPLY_SIZE = 88;
    private static final int STATE = 17;
    private static final int UID = 80;

    private static final byte[] LOOPBACK = {127, 0, 0, 1};

    private TcpPeers() {}

    /** Whose socket is connected between these two ports of 127.0.0.1. Unknown also where the kernel lacks tcp_diag. */
    public static long ownerOf(int fromPort, int toPort) {
        ByteBuffer request = ByteBuffer.allocate(REQUEST_SIZE)
                .putShort(SOURCE_PORT, (short) fromPort)
                .putShort(DESTINATION_PORT, (short) toPort)
                .put(SOURCE, LOOPBACK)
                .put(DESTINATION, LOOPBACK)
                .order(ByteOrder.nativeOrder())
                .putInt(0, REQUEST_SIZE)
                .putShort(TYPE, SOCK_DIAG_BY_FAMILY)
                .putShort(FLAGS, NLM_F_REQUEST)
                .put(FAMILY, (byte) Sockets.AF_INET)
                .put(PROTOCOL, (byte) Sockets.IPPROTO_TCP)
                .putLong(COOKIE, -1);
        ByteBuffer reply = ByteBuffer.wrap(exchange(request.array())).order(ByteOrder.nativeOrder());
        // Only an open socket shows its true owner: a closed one shows root.
        return reply.limit() >= REPLY_SIZE
                        && reply.getShort(TYPE) == SOCK_DIAG_BY_FAMILY
                        && reply.get(STATE) == ESTABLISHED
                ? Integer.toUnsignedLong(reply.getInt(UID))
                : UNKNOWN;
    }

    /** The kernel replies before the write returns. Empty if it doesn't. */
    private static byte[] exchange(byte[] request) {
        int fd = Sockets.SOCKET.attempt(AF_NETLINK, DATAGRAM, NETLINK_SOCK_DIAG);
        if (fd < 0) {
            return new byte[0];
        }
        try {
            Descriptors.write(fd, request, 0);
            byte[] reply = Descriptors.read(fd, REPLY_SIZE);
            return reply == null ? new byte[0] : reply;
        } catch (Errno refused) {
            return new byte[0];
        } finally {
            Descriptors.close(fd);
        }
    }
}
