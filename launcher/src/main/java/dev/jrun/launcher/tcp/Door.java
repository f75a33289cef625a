package dev.jrun.launcher.tcp;

import dev.jrun.launcher.job.LaunchException;
import dev.jrun.launcher.job.Settings;
import dev.jrun.launcher.loop.Channel;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Sockets;
import dev.jrun.posix.libc.Tcp;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * A port that admits only the job's processes. A stranger's connection costs a descriptor for a while, and holds up no
 * other. Owned by the loop's thread.
 */
public final class Door {
    /** With more, the one that has waited longest is dropped. If it was the job's, it calls again. */
    private static final int MAX_UNPROVEN = 512;

    private static final int NAME_BYTES = 8;

    private final Network network;
    private final BiConsumer<Connection, String> onAdmitted;
    private final int fd;
    private final Channel listener;
    private final Contact contact;
    private final SequencedSet<Channel> unproven = new LinkedHashSet<>();

    /** {@code onAdmitted} gets each connection, and the note that its caller sent. */
    public Door(Network network, BiConsumer<Connection, String> onAdmitted) throws Errno {
        this.network = network;
        this.onAdmitted = onAdmitted;
        fd = listen(network.ports);
        String name = HexFormat.of().formatHex(Handshake.random(NAME_BYTES));
        contact = new Contact(name, Sockets.localPort(fd), network.offeredAddresses);
        listener = new Channel(network.loop, fd);
        listener.onReadable(this::accept);
    }

    /** Throws a {@link LaunchException} if it can't. */
    public static Door open(Network network, String hostName, BiConsumer<Connection, String> onAdmitted) {
        try {
            return new Door(network, onAdmitted);
        } catch (Errno e) {
            throw new LaunchException(
                    "cannot open a port on " + hostName + ": " + e.getMessage(), "If you gave --port-range, widen it.");
        }
    }

    private static int listen(Settings.Ports ports) throws Errno {
        for (int port = ports.first(); ; port++) {
            try {
                return Tcp.listen(port);
            } catch (Errno taken) {
                if (port >= ports.last()) {
                    throw taken;
                }
            }
        }
    }

    public Contact contact() {
        return contact;
    }

    /** Connections that were admitted stay open. */
    public void close() {
        listener.close();
        unproven.forEach(Channel::close);
        unproven.clear();
    }

    /** One at a time, so that a flood leaves the loop its other work. */
    private void accept() {
        try {
            int accepted = Sockets.accept(fd);
            if (accepted >= 0) {
                if (unproven.size() == MAX_UNPROVEN) {
                    drop(unproven.getFirst());
                }
                var channel = new Channel(network.loop, accepted);
                unproven.add(channel);
                read(channel, Handshake.HELLO_BYTES, hello -> challenge(channel, hello));
            }
        } catch (Errno noDescriptor) {
            if (!unproven.isEmpty()) {
                drop(unproven.getFirst());
            }
        }
    }

    private void challenge(Channel channel, byte[] hello) {
        if (!Handshake.isHello(hello)) {
            drop(channel);
            return;
        }
        var handshake = new Handshake(network.secret, contact.name(), hello, Handshake.random(Handshake.NONCE_BYTES));
        channel.write(ByteBuffer.allocate(Handshake.NONCE_BYTES + Handshake.PROOF_BYTES)
                .put(handshake.listenerNonce())
                .put(handshake.listenersProof())
                .array());
        read(channel, Character.BYTES, length -> {
            int noteBytes = ByteBuffer.wrap(length).getChar();
            read(channel, noteBytes + Handshake.PROOF_BYTES, answer -> admit(channel, handshake, answer, noteBytes));
        });
    }

    private void admit(Channel channel, Handshake handshake, byte[] answer, int noteBytes) {
        String note = ByteText.of(Arrays.copyOf(answer, noteBytes));
        if (MessageDigest.isEqual(Arrays.copyOfRange(answer, noteBytes, answer.length), handshake.callersProof(note))) {
            unproven.remove(channel);
            // The caller counts on a connection only once it has this byte.
            channel.write(new byte[1]);
            onAdmitted.accept(new Connection(channel, handshake.sealOfListener()), note);
        } else {
            drop(channel);
        }
    }

    private void read(Channel channel, int byteCount, Consumer<byte[]> then) {
        Reads.exactly(channel, byteCount, then, () -> drop(channel));
    }

    private void drop(Channel channel) {
        unproven.remove(channel);
        channel.close();
    }
}
