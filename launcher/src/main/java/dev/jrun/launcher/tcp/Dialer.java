package dev.jrun.launcher.tcp;

import dev.jrun.launcher.loop.Channel;
import dev.jrun.launcher.loop.Timers;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Tcp;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Connects to a door by whichever of its addresses first leads there. Tries overlap, so that a dead route costs a moment
 * and not its timeout. Owned by the loop's thread.
 */
public final class Dialer {
    private static final long HEAD_START_MILLIS = 100;
    private static final long RETRY_MILLIS = 250;

    /** A busy door may drop a caller or two. An address that fails this often leads to none. */
    private static final int MAX_TRIES = 8;

    private final Network network;
    private final Contact contact;
    private final String note;
    private final Consumer<Connection> onConnected;
    private final Runnable onFailed;
    private final Set<Channel> tries = new HashSet<>();
    private final Timers.Timer deadline;
    private int liveRouteCount;

    /** The one try that has been sent the caller's proof. A door must not admit two. */
    private @Nullable Channel chosen;

    private boolean over;

    /** One of the two is called, later, unless {@link #cancel} comes first. */
    public Dialer(
            Network network,
            Contact contact,
            String note,
            long limitMillis,
            Consumer<Connection> onConnected,
            Runnable onFailed) {
        this.network = network;
        this.contact = contact;
        this.note = note;
        this.onConnected = onConnected;
        this.onFailed = onFailed;
        deadline = network.loop.after(limitMillis, this::giveUp);
        for (InetAddress address : contact.routesFrom(network.ownAddresses)) {
            network.loop.after(HEAD_START_MILLIS * liveRouteCount++, () -> dial(address, MAX_TRIES));
        }
    }

    public void cancel() {
        over = true;
        deadline.cancel();
        tries.forEach(Channel::close);
        tries.clear();
    }

    private void dial(InetAddress address, int triesLeft) {
        if (over) {
            return;
        }
        Channel channel;
        try {
            channel = new Channel(network.loop, Tcp.beginConnecting(address.getAddress(), contact.port()));
        } catch (Errno noRoute) {
            routeIsDead();
            return;
        }
        tries.add(channel);
        Runnable retry = () -> {
            drop(channel);
            if (triesLeft > 1) {
                network.loop.after(RETRY_MILLIS, () -> dial(address, triesLeft - 1));
            } else {
                routeIsDead();
            }
        };
        byte[] hello = Handshake.newHello();
        channel.write(hello);
        Reads.exactly(
                channel,
                Handshake.NONCE_BYTES + Handshake.PROOF_BYTES,
                reply -> answer(channel, hello, reply, retry),
                retry);
    }

    private void answer(Channel channel, byte[] hello, byte[] reply, Runnable retry) {
        var handshake =
                new Handshake(network.secret, contact.name(), hello, Arrays.copyOf(reply, Handshake.NONCE_BYTES));
        if (!MessageDigest.isEqual(
                Arrays.copyOfRange(reply, Handshake.NONCE_BYTES, reply.length), handshake.listenersProof())) {
            drop(channel);
            routeIsDead();
            return;
        }
        if (chosen != null) {
            retry.run();
            return;
        }
        chosen = channel;
        channel.write(ByteBuffer.allocate(Character.BYTES + note.length() + Handshake.PROOF_BYTES)
                .putChar((char) note.length())
                .put(ByteText.bytes(note))
                .put(handshake.callersProof(note))
                .array());
        Reads.exactly(
                channel,
                1,
                _ -> {
                    tries.remove(channel);
                    cancel();
                    onConnected.accept(new Connection(channel, handshake.sealOfCaller()));
                },
                retry);
    }

    private void drop(Channel channel) {
        tries.remove(channel);
        channel.close();
        chosen = channel.equals(chosen) ? null : chosen;
    }

    private void routeIsDead() {
        if (--liveRouteCount == 0) {
            giveUp();
        }
    }

    private void giveUp() {
        cancel();
        onFailed.run();
    }
}
