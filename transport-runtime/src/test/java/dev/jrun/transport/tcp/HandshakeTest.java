package dev.jrun.transport.tcp;

import static dev.jrun.transport.tcp.Handshake.State.PROVEN;
import static dev.jrun.transport.tcp.Handshake.State.REFUSED;
import static dev.jrun.transport.tcp.Handshake.State.UNFINISHED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Sockets;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HandshakeTest {
    private static final byte[] SECRET = {1, 2, 3};
    private static final Handshake.Hello HELLO = new Handshake.Hello(Handshake.Purpose.WATCH, 7);

    private final Descriptors.Pair ends = Sockets.pair();
    private final Handshake listener = Handshake.ofListener(ends.reader(), SECRET, 3);

    HandshakeTest() throws Errno {}

    @AfterEach
    void closeEnds() {
        ends.close();
    }

    private Handshake call(byte[] secret, int rank) throws Errno {
        var caller = Handshake.ofCaller(ends.writer(), secret, rank, HELLO);
        assertThat(caller.advance()).isEqualTo(UNFINISHED);
        return caller;
    }

    @Test
    void ranksOfOneJobProveThemselvesToEachOther() throws Errno {
        Handshake caller = call(SECRET, 3);

        assertThat(listener.advance()).isEqualTo(PROVEN);
        assertThat(listener.hello()).isEqualTo(HELLO);
        assertThat(caller.advance()).isEqualTo(PROVEN);
    }

    @Test
    void aRankOfAnotherJobIsRefused() throws Errno {
        call(new byte[] {1, 2, 4}, 3);

        assertThat(listener.advance()).isEqualTo(REFUSED);
    }

    @Test
    void aCallForAnotherRankIsRefused() throws Errno {
        call(SECRET, 4);

        assertThat(listener.advance()).isEqualTo(REFUSED);
    }

    @Test
    void aListenerWithoutTheSecretIsRefused() throws Errno {
        Handshake caller = call(SECRET, 3);
        Descriptors.writeFully(ends.reader(), new byte[32]);

        assertThat(caller.advance()).isEqualTo(REFUSED);
    }
}
