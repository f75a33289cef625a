package dev.jrun.launcher.control.socket;

import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.loop.FdChannel;
import dev.jrun.launcher.base.loop.PrivateSocket;
import dev.jrun.launcher.base.loop.Timers.Timer;
import dev.jrun.launcher.base.process.ProcessInfo;
import dev.jrun.launcher.base.text.Json;
import dev.jrun.launcher.net.link.FramedConnection;
import dev.jrun.launcher.net.protocol.FrameException;
import dev.jrun.launcher.net.protocol.Message;
import dev.jrun.launcher.net.rpc.JsonLines;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Signal;
import dev.jrun.posix.libc.Sockets;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sends one request to one of this user's jobs on this host. Owned by the loop's thread. */
public final class ControlClient implements FramedConnection.Listener {
    /** A job sends a heartbeat every second until it replies. */
    private static final long SILENCE_MILLIS = 5_000;

    private static final long POLL_MILLIS = 250;

    /** How long to wait for the job's jrun to exit, after its reply to a kill. */
    private static final long EXIT_MILLIS = 200;

    /** How a call ended. */
    public enum End {
        ANSWERED,
        /** The job is over, or the socket is not this user's. */
        GONE,
        STOPPED,
        SILENT,
        GARBLED
    }

    /** {@code pid} is that of the job's jrun, or 0 if unknown. */
    public record Result(
            String job, End end, int pid, @Nullable ControlReply reply) {}

    /** A host's jobs, as they travel. */
    public record Jobs(List<JobNames> jobs) {}

    private final EventLoop loop;
    private final ControlRequest request;
    private final FramedConnection connection;
    private final Consumer<Result> then;
    private Timer timer = Timer.NONE;
    private int pid;
    private @Nullable ControlReply reply;

    private ControlClient(EventLoop loop, ControlRequest request, int fd, Consumer<Result> then) {
        this.loop = loop;
        this.request = request;
        this.then = then;
        pid = Sockets.peerPid(fd);
        var channel = new FdChannel(loop, fd);
        connection = new FramedConnection(channel, channel, null, this);
    }

    private void send() {
        connection.start();
        connection.startHeartbeat(loop, POLL_MILLIS, SILENCE_MILLIS);
        // A request that is reported as undelivered must not be carried out later.
        if (request.endsJob() || !isStopped()) {
            connection.send(JsonLines.of(request));
        }
        timer = loop.after(0, this::checkStopped);
    }

    /** This user's jobs that were started on this host. */
    public static Jobs jobs() {
        return new Jobs(JobNames.of(PrivateSocket.namesAfter(ControlSocket.namePrefix()).stream()
                .filter(id -> id.matches("\\p{XDigit}+") && isOwn(id))
                .toList()));
    }

    /** Whether a job of this user's is behind the name, as far as can be told without its help. */
    private static boolean isOwn(String id) {
        try {
            Descriptors.close(connect(id));
            return true;
        } catch (Errno refused) {
            return refused.code() != Errno.ECONNREFUSED;
        }
    }

    /** {@code then} is called once, from the loop. */
    public static void call(EventLoop loop, ControlRequest request, Consumer<Result> then) {
        try {
            new ControlClient(loop, request, connect(request.job()), then).send();
        } catch (Errno refused) {
            End end = refused.code() == Errno.ECONNREFUSED ? End.GONE : End.SILENT;
            loop.execute(() -> then.accept(new Result(request.job(), end, 0, null)));
        }
    }

    private static int connect(String id) throws Errno {
        return PrivateSocket.connect(ControlSocket.namePrefix() + id);
    }

    private boolean isStopped() {
        return ProcessInfo.isStopped(pid);
    }

    private void checkStopped() {
        timer = loop.after(POLL_MILLIS, this::checkStopped);
        boolean stopped = isStopped();
        if (stopped && request.endsJob()) {
            // As a shell's kill does: a job can't end while it is stopped.
            Signal.CONT.sendTo(pid);
        } else if (stopped) {
            finish(End.STOPPED);
        }
    }

    @Override
    public void received(Message message) {
        try {
            take(Json.read(message instanceof Message.JsonText json ? json.text() : "", ControlReply.class));
        } catch (IOException unreadable) {
            finish(End.GARBLED);
        }
    }

    private void take(ControlReply received) {
        if (received.stoppedPid() != 0) {
            pid = received.stoppedPid();
            finish(End.STOPPED);
            return;
        }
        reply = received;
        if (request.verb() == ControlRequest.Verb.KILL) {
            // The reply may be the job's last act. The caller should go on only when the job's jrun has hung up by
            // exiting.
            timer.cancel();
            timer = loop.after(EXIT_MILLIS, () -> finish(End.ANSWERED));
        } else {
            finish(End.ANSWERED);
        }
    }

    @Override
    public void hungUp() {
        if (reply != null) {
            finish(End.ANSWERED);
        } else {
            finish(isOwn(request.job()) ? End.SILENT : End.GONE);
        }
    }

    @Override
    public void silent() {
        finish(End.SILENT);
    }

    @Override
    public void garbled(FrameException fault) {
        finish(End.GARBLED);
    }

    private void finish(End end) {
        timer.cancel();
        connection.close();
        then.accept(new Result(request.job(), end, pid, reply));
    }
}
