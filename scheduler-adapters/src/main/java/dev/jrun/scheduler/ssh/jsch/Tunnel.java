package dev.jrun.scheduler.ssh.jsch;

import com.jcraft.jsch.Channel;
import com.jcraft.jsch.JSchException;
import com.jcraft.jsch.Proxy;
import com.jcraft.jsch.Session;
import com.jcraft.jsch.SocketFactory;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import org.jspecify.annotations.Nullable;

/** A connection that a jump host makes for the next login. No port is opened here for it. */
final class Tunnel implements Proxy {
    private final Channel channel;
    private final InputStream input;
    private final OutputStream output;

    Tunnel(Session jumpHost, Hop next) throws JSchException, IOException {
        channel = jumpHost.getStreamForwarder(next.address, next.port);
        // JSch's own stream is a PipedInputStream, which polls.
        Pipe pipe = Pipe.open();
        input = Channels.newInputStream(pipe.source());
        channel.setOutputStream(Channels.newOutputStream(pipe.sink()));
        output = channel.getOutputStream();
    }

    @Override
    public void connect(SocketFactory unused, String host, int port, int timeoutMillis) throws JSchException {
        channel.connect(timeoutMillis);
    }

    boolean wasRefused() {
        return channel.getExitStatus() > 0;
    }

    @Override
    public InputStream getInputStream() {
        return input;
    }

    @Override
    public OutputStream getOutputStream() {
        return output;
    }

    @Override
    public @Nullable Socket getSocket() {
        return null;
    }

    @Override
    public void close() {
        channel.disconnect();
    }
}
