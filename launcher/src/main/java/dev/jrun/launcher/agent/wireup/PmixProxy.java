package dev.jrun.launcher.agent.wireup;

import dev.jrun.launcher.base.loop.FdChannel;
import dev.jrun.launcher.base.loop.Timers.Timer;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.launcher.net.link.FramedConnection;
import dev.jrun.launcher.net.protocol.FrameException;
import dev.jrun.launcher.net.protocol.PendingRequests;
import dev.jrun.pmi.StartupEnvironment;
import dev.jrun.pmi.World;
import dev.jrun.pmi.libpmix.PmixServer;
import dev.jrun.posix.libc.Errno;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * libpmix's server in a helper process, which the job borrows. The job's own loop reads the helper's socket, so that it
 * can hear a rank's last calls before its exit. Owned by that loop's thread.
 */
final class PmixProxy implements PmixService {
    /** The job's end waits no longer for a helper to forget the job. A slower helper is retired. */
    private static final long FINISH_MILLIS = 500;

    private final ProcessContext context;
    private final Faults faults;
    private final List<String> variables;
    private final Map<String, WorldWireup> worlds = new HashMap<>();
    private final Queue<Unconfirmed> unconfirmed = new ArrayDeque<>();
    private final PendingRequests<Consumer<byte[]>> openQuestions = new PendingRequests<>();
    private @Nullable WorldWireup first;
    private @Nullable Loan loan;
    private @Nullable Runnable onFinished;
    private Timer finishLimit = Timer.NONE;
    private boolean heard;

    private record Loan(PmixHelper helper, FdChannel channel, PmixCodec codec) {}

    private record Unconfirmed(PmixMessage.Order message, Consumer<PmixServer.Contact> done) {}

    /** {@code variables} are for the start script of the helper. */
    PmixProxy(ProcessContext context, Faults faults, List<String> variables) {
        this.variables = variables;
        this.context = context;
        this.faults = faults;
        context.loop().onClose(() -> giveBack(false));
    }

    @Override
    public void start(
            PmixServer.Libraries libraries,
            WorldWireup first,
            String directory,
            String socketDirectory,
            Consumer<PmixServer.Contact> started) {
        this.first = first;
        worlds.put(first.world.name(), first);
        begin(new PmixMessage.Begin(libraries, directory, socketDirectory, first.describeForPmix()), started);
    }

    private void begin(PmixMessage.Begin message, Consumer<PmixServer.Contact> started) {
        World world = message.world().world();
        var kind = new PmixHelper.Kind(
                message.libraries().candidates(),
                message.libraries().stores(),
                message.world().faultTolerant(),
                StartupEnvironment.pmixHostNames(world).get(world.localHost()),
                variables);
        try {
            PmixHelper helper = PmixHelper.borrow(context.home(), kind);
            loan = new Loan(helper, new FdChannel(context.loop(), helper.socket()), new PmixCodec());
            loan.channel().onReadable(this::read);
            send(message, started);
        } catch (Errno error) {
            cannotRun(error);
        }
    }

    @Override
    public void add(WorldWireup spawned, Runnable added) {
        worlds.put(spawned.world.name(), spawned);
        send(new PmixMessage.Add(spawned.describeForPmix()), _ -> added.run());
    }

    @Override
    public void remove(WorldWireup spawned) {
        String name = spawned.world.name();
        send(new PmixMessage.Remove(name), _ -> worlds.remove(name));
    }

    @Override
    public void answer(byte[] question, Consumer<byte[]> reply) {
        send(new PmixMessage.Question(openQuestions.add(reply), question));
    }

    @Override
    public void deliver(byte[] event) {
        send(new PmixMessage.Deliver(event));
    }

    /** The helper writes of a call before libpmix replies to it. */
    @Override
    public void catchUp() {
        boolean more = true;
        while (more) {
            more = read();
        }
    }

    @Override
    public void finish(boolean clean, Runnable finished) {
        catchUp();
        if (clean && loan != null) {
            send(new PmixMessage.Finish());
            onFinished = finished;
            finishLimit = context.loop().after(FINISH_MILLIS, () -> end(false));
        } else {
            giveBack(false);
            finished.run();
        }
    }

    private void send(PmixMessage.Order message, Consumer<PmixServer.Contact> done) {
        unconfirmed.add(new Unconfirmed(message, done));
        send(message);
    }

    /** Nothing follows a Finish, or the next job would get what comes of it. */
    private void send(PmixMessage.Order message) {
        if (loan != null && onFinished == null) {
            loan.channel().write(PmixCodec.encodeOrder(message));
        }
    }

    /** Returns whether there may be more to read. */
    private boolean read() {
        Loan from = loan;
        byte[] bytes = from == null ? null : from.channel().read(FramedConnection.READ_BYTES);
        if (from == null || bytes == null) {
            return false;
        }
        if (bytes.length == 0) {
            hungUp(from.helper());
            return false;
        }
        heard = true;
        from.codec().add(bytes);
        try {
            PmixMessage.Event event;
            while (loan != null && (event = from.codec().nextEvent()) != null) {
                hear(event);
            }
        } catch (FrameException fault) {
            end(false);
            faults.fail(
                    "lost its PMIx server: " + fault.getMessage(),
                    "If jrun was installed anew there, stop the ring and start it again.");
        }
        return true;
    }

    private void hear(PmixMessage.Event event) {
        WorldWireup host = Objects.requireNonNull(first);
        switch (event) {
            case PmixMessage.Done done -> unconfirmed.remove().done().accept(done.contact());
            case PmixMessage.Refused refused -> refused(unconfirmed.remove().message(), refused.reason());
            case PmixMessage.Finished finished -> end(finished.reusable());
            case PmixMessage.Answer answer ->
                Objects.requireNonNull(openQuestions.remove(answer.requestId())).accept(answer.bytes());
            case PmixMessage.Stepped e -> stepped(named(e.world()), e.rank(), e.step());
            case PmixMessage.Aborted e -> named(e.world()).aborted(e.rank(), e.code(), e.message());
            case PmixMessage.Printed e -> named(e.world()).printed(e.rank(), e.text());
            case PmixMessage.MadeFile e -> named(e.world()).madeFile(e.path());
            case PmixMessage.Failed e -> named(e.world()).failed(e.rank(), e.message(), e.hint());
            case PmixMessage.Fence e -> host.fence(e.id(), e.hostCount(), e.contribution(), answering(e.requestId()));
            case PmixMessage.Ask e -> host.ask(e.host(), e.question(), answering(e.requestId()));
            case PmixMessage.Request e ->
                named(e.world())
                        .request(e.rank(), e.rankRequest(), text -> send(new PmixMessage.Reply(e.requestId(), text)));
        }
    }

    private WorldWireup named(String world) {
        return Objects.requireNonNull(worlds.get(world), world);
    }

    private Consumer<byte[]> answering(int requestId) {
        return bytes -> send(new PmixMessage.Answer(requestId, bytes));
    }

    private static void stepped(WorldWireup world, int rank, PmixMessage.Step step) {
        switch (step) {
            case JOINED -> world.joined(rank);
            case AWAITS_PEERS -> world.awaitsPeers(rank);
            case ENTERED_BARRIER -> world.enteredBarrier(rank);
            case FINALIZED -> world.finalized(rank);
        }
    }

    private void refused(PmixMessage.Order message, String reason) {
        if (message instanceof PmixMessage.Begin) {
            faults.cannotStart(reason);
        } else {
            faults.refusedWorld(reason);
        }
    }

    private void hungUp(PmixHelper helper) {
        boolean needed = onFinished == null;
        end(false);
        if (!needed) {
            return;
        }
        Errno startError = helper.startError();
        if (startError != null) {
            cannotRun(startError);
        } else if (!heard
                && helper.hasServed()
                && unconfirmed.element().message() instanceof PmixMessage.Begin message) {
            // The helper died while idle, which is no fault of this job.
            begin(message, unconfirmed.remove().done());
        } else {
            faults.fail(
                    "lost its PMIx server: the process that jrun runs libpmix in (pid " + helper.pid() + ") ended",
                    "Unless something killed it, libpmix crashed: name another in " + WorldWireup.PMIX_LIBRARY + ".");
        }
    }

    private void cannotRun(Errno error) {
        faults.fail(
                "needs PMIx, and " + context.jrunPath() + " can't be started to serve it: " + error.getMessage(),
                ProcessContext.remedyFor(error));
    }

    private void end(boolean reusable) {
        giveBack(reusable);
        finishLimit.cancel();
        Runnable action = onFinished;
        onFinished = null;
        if (action != null) {
            action.run();
        }
    }

    private void giveBack(boolean reusable) {
        Loan ended = loan;
        loan = null;
        if (ended != null) {
            ended.channel().detach();
            if (reusable) {
                ended.helper().keep();
            } else {
                ended.helper().retire();
            }
        }
    }
}
