package dev.jrun.launcher.jobs;

import dev.jrun.launcher.control.JobSocket;
import dev.jrun.launcher.control.Order;
import dev.jrun.launcher.control.Reply;
import dev.jrun.launcher.json.Json;
import dev.jrun.launcher.loop.Channel;
import dev.jrun.launcher.loop.EventLoop;
import dev.jrun.launcher.loop.PrivateSocket;
import dev.jrun.launcher.loop.Timers.Timer;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Signal;
import dev.jrun.posix.libc.Sockets;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives one order to one of this user's jobs on this host. Owned by the loop's thread. */
final class JobClient {
    /** A job that works on an order shows it every second. */
    private static final int MAX_SILENT_TICKS = 20;

    private static final long TICK_MILLIS = 250;
    private static final int READ_BYTES = 1 << 16;

    /** How a call ended. */
    enum End {
        ANSWERED,
        /** The job is over, or the socket is not this user's. */
        GONE,
        STOPPED,
        SILENT,
        GARBLED
    }

    /** {@code pid} is that of the job's jrun, or 0 if unknown. */
    record Result(String job, End end, int pid, @Nullable Reply reply) {}

    private final EventLoop loop;
    private final Order order;
    private final Channel channel;
    private final int pid;
    private final Consumer<Result> then;
    private final StringBuilder received = new StringBuilder();
    private Timer timer;
    private int silentTicks;

    private JobClient(EventLoop loop, Order order, int fd, Consumer<Result> then) {
        this.loop = loop;
        this.order = order;
        this.then = then;
        pid = Sockets.peerPid(fd);
        channel = new Channel(loop, fd);
        // An order that is reported as undelivered must not be carried out later.
        if (endsJob() || !isStopped()) {
            channel.write(ByteText.bytes(Json.write(order) + "\n"));
        }
        channel.onReadable(this::read);
        timer = loop.after(0, this::tick);
    }

    /** The ids of the sockets that are named as this user's jobs. Anyone can take such a name. */
    static List<String> ids() {
        return Pattern.compile(" @" + JobSocket.namePrefix() + "(\\p{XDigit}+)$", Pattern.MULTILINE)
                .matcher(FileSystem.readOrEmpty("/proc/net/unix"))
                .results()
                .map(match -> match.group(1))
                .distinct()
                .sorted()
                .toList();
    }

    /** Whether a job of this user's is behind the name, as far as can be told without its help. */
    static boolean isOwn(String id) {
        try {
            Descriptors.close(connect(id));
            return true;
        } catch (Errno refused) {
            return refused.code() != Errno.ECONNREFUSED;
        }
    }

    /** {@code then} is called once, from the loop. */
    static void call(EventLoop loop, Order order, Consumer<Result> then) {
        try {
            var _ = new JobClient(loop, order, connect(order.job()), then);
        } catch (Errno refused) {
            End end = refused.code() == Errno.ECONNREFUSED ? End.GONE : End.SILENT;
            loop.execute(() -> then.accept(new Result(order.job(), end, 0, null)));
        }
    }

    private static int connect(String id) throws Errno {
        return PrivateSocket.connect(JobSocket.namePrefix() + id);
    }

    private boolean endsJob() {
        return order.signal() != null && Order.ENDING.contains(order.signal());
    }

    private boolean isStopped() {
        return FileSystem.readOrEmpty("/proc/" + pid + "/status").contains("\nState:\tT");
    }

    private void tick() {
        boolean stopped = isStopped();
        if (stopped && endsJob()) {
            // As a shell's kill does: a job can't end while it is stopped.
            Signal.CONT.sendTo(pid);
        } else if (stopped) {
            finish(End.STOPPED, null);
            return;
        }
        if (++silentTicks > MAX_SILENT_TICKS) {
            finish(End.SILENT, null);
        } else {
            timer = loop.after(TICK_MILLIS, this::tick);
        }
    }

    private void read() {
        byte[] bytes = channel.read(READ_BYTES);
        if (bytes == null) {
            return;
        }
        silentTicks = 0;
        received.append(ByteText.of(bytes));
        boolean whole = received.length() > 1
                && received.charAt(received.length() - 1) == '\n'
                && received.charAt(received.length() - 2) != '\n';
        // The reply to a kill is the job's last act, and the end of the call shows that its jrun has gone too.
        if (whole && (bytes.length == 0 || order.verb() != Order.Verb.KILL)) {
            try {
                finish(End.ANSWERED, Json.read(received.toString(), Reply.class));
            } catch (IOException garbled) {
                finish(End.GARBLED, null);
            }
        } else if (bytes.length == 0) {
            finish(isOwn(order.job()) ? End.SILENT : End.GONE, null);
        }
    }

    private void finish(End end, @Nullable Reply reply) {
        timer.cancel();
        channel.close();
        then.accept(new Result(order.job(), end, pid, reply));
    }
}
