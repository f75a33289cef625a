package dev.jrun.launcher.control.terminal;

import dev.jrun.env.RankEnvironment;
import dev.jrun.launcher.agent.plugin.HostSnapshot;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.loop.FdChannel;
import dev.jrun.launcher.base.loop.Timers;
import dev.jrun.launcher.base.process.Descendants;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.launcher.control.inspect.DebugTools;
import dev.jrun.launcher.control.inspect.RankProcess;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Signal;
import dev.jrun.posix.libc.Terminals;
import dev.jrun.posix.libc.Yama;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A gdb that is attached to a rank, on a pseudo-terminal. It is hung up on, and so lets the rank go, when its user stops asking
 * for output. Owned by the agent's loop; the static methods are for a query's thread.
 */
final class DebugSession {
    private static final String GDB = "gdb";
    private static final long READ_WAIT_MILLIS = 1_000;
    private static final long ABANDONED_MILLIS = 15_000;
    private static final long DETACH_MILLIS = 5_000;
    private static final int MAX_UNREAD_BYTES = 64 << 10;

    private static final Map<String, DebugSession> BY_ID = new ConcurrentHashMap<>();

    private final String id;
    private final EventLoop loop;
    private final FdChannel terminal;
    private final StringBuilder unread = new StringBuilder();
    private @Nullable CompletableFuture<DebugQuery.Output> reader;
    private @Nullable Integer status;
    private Timers.Timer expiry = Timers.Timer.NONE;
    private boolean closed;
    private int pid;

    private DebugSession(String id, EventLoop loop, int master) {
        this.id = id;
        this.loop = loop;
        terminal = new FdChannel(loop, master);
        terminal.onReadable(this::readOnce);
    }

    static DebugQuery.Output start(DebugQuery request, HostSnapshot host) throws IOException {
        List<String> command = commandFor(request, host);
        var environment = new HashMap<>(host.commands().environment());
        environment.remove("LD_PRELOAD");
        environment.put("TERM", request.arguments().getFirst());
        environment.put(RankEnvironment.AGENT_MARK, Descendants.HELPER_MARK);
        ProcessContext process = host.commands().process();
        var started = new CompletableFuture<DebugQuery.Output>();
        process.loop().execute(() -> {
            try {
                DebugSession session = spawn(request, process, command, environment);
                var _ = host.finalRanks().thenRun(session::hangUp);
                started.complete(new DebugQuery.Output("", null));
            } catch (Errno refusal) {
                started.completeExceptionally(refusal);
            }
        });
        return await(started);
    }

    private static List<String> commandFor(DebugQuery request, HostSnapshot host) throws IOException {
        RankProcess rank = RankProcess.all(host).stream()
                .filter(process -> process.rank().world() == 0 && process.rank().number() == request.rank())
                .filter(process -> !process.family().isEmpty())
                .findFirst()
                .orElseThrow(() -> new IOException("rank " + request.rank() + " has exited"));
        String gdb = new DebugTools(host).pathOf(GDB);
        if (gdb.isEmpty()) {
            throw new IOException("gdb is not on the PATH on " + host.hostName());
        }
        if (!RankProcess.status(rank.pid(), "TracerPid").matches("0?")) {
            throw new IOException("a debugger or tracer is attached to rank " + request.rank() + " already");
        }
        if (Yama.scope().equals("1")) {
            // If this fails, gdb says that it may not attach.
            var _ = DebugTools.admitTo(rank.pid());
        }
        var command = new ArrayList<>(List.of(gdb, "-q", "-p", Integer.toString(rank.pid())));
        if (request.rows() == 0) {
            command.addAll(List.of("-iex", "set pagination off", "-iex", "set confirm off"));
        }
        command.add("--cd=/proc/" + rank.pid() + "/cwd");
        command.addAll(request.arguments().subList(1, request.arguments().size()));
        return command;
    }

    private static DebugSession spawn(
            DebugQuery request, ProcessContext process, List<String> command, Map<String, String> environment)
            throws Errno {
        Descriptors.Pair ends = Terminals.open(request.size());
        var session = new DebugSession(request.session(), process.loop(), ends.reader());
        try {
            session.pid = process.spawner()
                    .startHelperOn(ends.writer(), command, ProcessContext.entries(environment), session::exited);
        } catch (Errno refusal) {
            session.terminal.close();
            throw refusal;
        } finally {
            Descriptors.close(ends.writer());
        }
        BY_ID.put(session.id, session);
        process.loop().onClose(() -> BY_ID.remove(session.id));
        session.keepAlive();
        return session;
    }

    static DebugQuery.Output exchange(DebugQuery request) throws IOException {
        DebugSession session = BY_ID.get(request.session());
        if (session == null) {
            throw new IOException("gdb was ended, since nobody read its output");
        }
        var reply = new CompletableFuture<DebugQuery.Output>();
        session.loop.execute(() -> session.take(request, reply));
        return await(reply);
    }

    /** The limit is for a loop that has closed meanwhile. */
    private static DebugQuery.Output await(CompletableFuture<DebugQuery.Output> reply) throws IOException {
        try {
            return reply.orTimeout(ABANDONED_MILLIS, TimeUnit.MILLISECONDS).join();
        } catch (CompletionException fault) {
            throw new IOException(
                    "cannot run gdb: "
                            + Objects.requireNonNull(fault.getCause()).getMessage(),
                    fault);
        }
    }

    private void take(DebugQuery request, CompletableFuture<DebugQuery.Output> reply) {
        keepAlive();
        if (request.step() == DebugQuery.Step.HANG_UP) {
            hangUp();
        } else if (!closed) {
            Terminals.resize(terminal.fd(), request.size());
            terminal.write(ByteText.bytes(request.keys()));
        }
        if (request.step() != DebugQuery.Step.READ) {
            reply.complete(new DebugQuery.Output("", null));
            return;
        }
        reader = reply;
        loop.after(READ_WAIT_MILLIS, () -> reply.complete(new DebugQuery.Output("", null)));
        answerReader();
    }

    private void keepAlive() {
        expiry.cancel();
        expiry = loop.after(ABANDONED_MILLIS, () -> {
            BY_ID.remove(id);
            hangUp();
        });
    }

    private boolean readOnce() {
        byte[] bytes = closed ? null : terminal.read(MAX_UNREAD_BYTES);
        if (bytes != null && bytes.length == 0) {
            // To close the master would hang up on a gdb that is still detaching.
            terminal.setReading(false);
            return false;
        } else if (bytes != null) {
            unread.append(ByteText.of(bytes));
            terminal.setReading(unread.length() < MAX_UNREAD_BYTES);
            answerReader();
        }
        return bytes != null;
    }

    private void answerReader() {
        if (reader != null
                && (!unread.isEmpty() || status != null)
                && reader.complete(new DebugQuery.Output(unread.toString(), status))) {
            unread.setLength(0);
            if (!closed) {
                terminal.setReading(true);
            }
        }
    }

    private void exited(Processes.Exit exit) {
        while (readOnce() && unread.length() < 2 * MAX_UNREAD_BYTES) {
            // What gdb wrote last is still in the terminal.
        }
        close();
        status = ExitStatus.of(exit);
        answerReader();
    }

    /** On TERM gdb takes its breakpoints out, and detaches. */
    private void hangUp() {
        if (status == null) {
            Signal.TERM.sendTo(pid);
            loop.after(DETACH_MILLIS, () -> {
                if (status == null) {
                    Signal.KILL.sendToGroup(pid);
                }
            });
        }
    }

    private void close() {
        if (!closed) {
            closed = true;
            terminal.close();
        }
    }
}
