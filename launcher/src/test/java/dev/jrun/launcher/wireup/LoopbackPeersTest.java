package dev.jrun.launcher.wireup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Sockets;
import org.junit.jupiter.api.Test;

class LoopbackPeersTest {
    @Test
    void connectionCountsOnlyForItsOwnerAndOnlyWhileOpen() throws Errno {
        int listener = Sockets.listenOnLoopback();
        int port = Sockets.localPort(listener);
        int client = Sockets.connectToLoopback(port);
        String open = FileSystem.readOrEmpty(LoopbackPeers.TABLE);
        int clientPort = Sockets.localPort(client);
        Descriptors.close(client);
        String closed = FileSystem.readOrEmpty(LoopbackPeers.TABLE);
        Descriptors.close(listener);

        assertThat(LoopbackPeers.portsOfUser(open, port, Processes.uid())).containsExactly(clientPort);
        assertThat(LoopbackPeers.portsOfUser(open, port, Processes.uid() + 1)).isEmpty();
        assertThat(LoopbackPeers.portsOfUser(closed, port, 0)).isEmpty();
    }
}
