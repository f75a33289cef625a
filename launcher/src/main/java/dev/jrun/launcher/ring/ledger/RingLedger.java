package dev.jrun.launcher.ring.ledger;

import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.loop.Timers;
import dev.jrun.launcher.net.link.FramedConnection;
import dev.jrun.launcher.net.rpc.JsonLines;
import dev.jrun.launcher.net.tcp.Connection;
import dev.jrun.launcher.net.tcp.Dialer;
import dev.jrun.launcher.net.tcp.ListenerAddress;
import dev.jrun.launcher.net.tcp.TcpContext;
import dev.jrun.launcher.plan.slots.Share;
import dev.jrun.launcher.plan.slots.SlotLedger;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One job's way to its ring's {@link LedgerKeeper}: a call if its own member is the keeper, and otherwise a connection that lasts
 * as long as the job. When another member takes over, the job enters its claim there. Owned by the job's loop.
 */
public final class RingLedger implements SlotLedger {
    /** A ring closes over a silent member in about twice this time. */
    private static final long ANSWER_MILLIS = 4_000;

    private static final long CHECK_MILLIS = 500;

    private final TcpContext network;
    private final String ownId;
    private final Supplier<String> keeperId;
    private final @Nullable LedgerKeeper own;
    private final ArrayDeque<Request> unsent = new ArrayDeque<>();
    private String askedId = "";
    private @Nullable Dialer dialer;
    private @Nullable FramedConnection connection;

    private @Nullable Reply lastReply;
    private Timers.Timer check = Timers.Timer.NONE;
    private int unanswered;
    private boolean awaitsReply;

    /**
     * Asks nothing yet.
     *
     * @param ownId the id of this host's member
     * @param own that member's, or null if the job runs in another process
     */
    public RingLedger(TcpContext network, String ownId, Supplier<String> keeperId, @Nullable LedgerKeeper own) {
        this.network = network;
        this.ownId = ownId;
        this.keeperId = keeperId;
        this.own = own;
    }

    @Override
    public @Nullable Reply ask(Request request) {
        check.cancel();
        send(request);
        if (unanswered > 0) {
            EventLoop loop = network.loop();
            Timers.Timer limit = loop.after(ANSWER_MILLIS, this::disconnect);
            awaitsReply = true;
            while (unanswered > 0) {
                var _ = loop.run();
            }
            awaitsReply = false;
            limit.cancel();
        }
        if (lastReply != null && lastReply.granted()) {
            hold(request.claim());
        }
        return lastReply;
    }

    @Override
    public void replace(Map<String, Share> claim) {
        send(Request.entering(claim));
        hold(claim);
    }

    private void hold(Map<String, Share> claim) {

        check.cancel();
        check = network.loop().after(CHECK_MILLIS, () -> {
            if (!keeperId.get().equals(askedId)) {
                send(Request.entering(claim));
            }
            hold(claim);
        });
    }

    private void send(Request request) {
        String keeper = keeperId.get();
        if (!keeper.equals(askedId)) {
            disconnect();
            askedId = keeper;
        }
        lastReply = null;
        if (own != null && keeper.equals(ownId)) {
            lastReply = own.decide(this, ownId, request);
            return;
        }
        unanswered++;
        unsent.add(request);
        if (connection == null && dialer == null) {
            dialer = Dialer.start(
                    network,
                    ListenerAddress.parse(keeper),
                    LedgerKeeper.SERVICE + ownId,
                    ANSWER_MILLIS,
                    this::connected,
                    this::disconnect);
        }
        flush();
    }

    private void connected(Connection link) {
        dialer = null;
        connection =
                link.framed(new JsonLines(this::answered, _ -> disconnect())).start();
        flush();
    }

    private void flush() {
        while (connection != null && !unsent.isEmpty()) {
            connection.send(JsonLines.of(unsent.remove()));
        }
    }

    private void answered(String line) {
        lastReply = JsonLines.parse(line, Reply.class);
        unanswered--;
        wake();
    }

    private void wake() {
        if (awaitsReply && unanswered == 0) {
            network.loop().stop(0);
        }
    }

    /** The keeper drops the job's entry. */
    private void disconnect() {
        if (dialer != null) {
            dialer.cancel();
        }
        if (connection != null) {
            connection.close();
        }
        if (own != null) {
            own.remove(this);
        }
        dialer = null;
        connection = null;
        askedId = "";
        lastReply = null;
        unsent.clear();
        unanswered = 0;
        wake();
    }

    @Override
    public void close() {
        check.cancel();
        disconnect();
    }
}
