package dev.jrun.launcher.control.socket;

import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.loop.FdChannel;
import dev.jrun.launcher.base.loop.PrivateSocket;
import dev.jrun.launcher.base.process.HostNotes;
import dev.jrun.launcher.control.coordinator.JobPlugin;
import dev.jrun.launcher.net.link.FramedConnection;
import dev.jrun.launcher.net.rpc.RpcConnection;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Sockets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Where a job takes its owner's requests. Owned by the loop's thread. */
public final class ControlSocket implements JobPlugin {
    /** The socket opens once the ranks are on their way, or after this long if hosts keep the job waiting. */
    private static final long OPEN_BY_MILLIS = 100;

    private static final int MAX_CALLS = 32;
    private static final int MAX_REQUEST_BYTES = 16 << 10;
    private static final long SILENCE_LIMIT_MILLIS = 10_000;

    private final EventLoop loop;
    private final ControlService service;
    private final List<RpcConnection> calls = new ArrayList<>();
    private @Nullable FdChannel listener;
    private @Nullable HostNotes notes;
    private boolean mayOpen = true;

    public ControlSocket(EventLoop loop, ControlService service) {
        this.loop = loop;
        this.service = service;
    }

    /** A job's id follows this in the name of its socket. */
    public static String namePrefix() {
        return "jrun/" + Processes.uid() + "/";
    }

    /** The uid, for a user who has no name. */
    public static String ownerName() {
        return System.getProperty("user.name").replace("?", Long.toString(Processes.uid()));
    }

    @Override
    public void starting(JobContext context) {
        openAfter(OPEN_BY_MILLIS, context);
    }

    @Override
    public void running(JobContext context) {
        openAfter(0, context);
    }

    public ControlService service() {
        return service;
    }

    /** The job's last attempt is over. */
    public void close(int status) {
        mayOpen = false;
        if (listener != null) {
            listener.close();
        }
        if (notes != null) {
            notes.close();
        }
        service.exited(status);
    }

    private void openAfter(long delayMillis, JobContext context) {
        loop.after(delayMillis, () -> {
            if (mayOpen) {
                mayOpen = false;
                open(context);
            }
        });
    }

    private void open(JobContext context) {
        try {
            JobNames names = service.names();
            if (names != null) {
                notes = names.publish();
                loop.onClose(notes::close);
            }
            listener = PrivateSocket.listen(loop, namePrefix() + context.spec().jobId(), this::take);
        } catch (Errno refused) {
            // The job itself has no need of the socket.
            if (context.spec().settings().verbose()) {
                context.say(List.of("jrun ps, stacks and kill won't find this job: " + refused.getMessage()));
            }
        }
    }

    private void take(int fd) {
        calls.removeIf(RpcConnection::isClosed);
        if (calls.size() == MAX_CALLS) {
            calls.removeFirst().close();
        }
        String sender = "user " + ownerName() + " (pid " + Sockets.peerPid(fd) + ")";
        var channel = new FdChannel(loop, fd);
        Function<FramedConnection.Listener, FramedConnection> open = receiver -> {
            var connection = new FramedConnection(channel, channel, null, receiver);
            connection.limitFrames(MAX_REQUEST_BYTES);
            return connection;
        };
        calls.add(RpcConnection.start(
                loop, open, SILENCE_LIMIT_MILLIS, (request, reply) -> service.serve(request, sender, reply)));
    }
}
