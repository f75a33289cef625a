package dev.jrun.launcher.agent.wireup;

import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.process.Descendants;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.launcher.net.protocol.Message;
import dev.jrun.launcher.net.protocol.PendingRequests;
import dev.jrun.pmi.RankRequest;
import dev.jrun.posix.libc.Errno;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a job's worlds share on one host: the PMIx server, charmrun's port, and the uplink for their fences, modex
 * queries and requests. Owned by the loop's thread.
 */
public final class HostWireup {
    final ProcessContext context;
    final EventLoop loop;
    final int host;
    final JobFiles files;
    final Descendants descendants;
    final PmixListener pmix;
    final CharmListener charm;

    /** Empty until a rank has needed it, or if there is none. */
    String topologyFile = "";

    private final Consumer<Message.Up> parent;
    private final Map<String, Consumer<byte[]>> openFences = new HashMap<>();

    /** Made on first use, so that a plain launch doesn't load the class. */
    private @Nullable PendingRequests<Consumer<Message>> pending;

    private boolean pmiUsed;
    private boolean closed;

    public HostWireup(
            ProcessContext context, int host, JobFiles files, Descendants descendants, Consumer<Message.Up> parent)
            throws Errno {
        this.context = context;
        loop = context.loop();
        this.host = host;
        this.files = files;
        this.parent = parent;
        this.descendants = descendants;
        pmix = new PmixListener(context, files, descendants);
        charm = new CharmListener(this);
    }

    /** Whether any rank spoke a protocol, and so may have left files. */
    public boolean wasUsed() {
        return pmiUsed || pmix.wasUsed();
    }

    public void release(Message.FenceResult release) {
        Consumer<byte[]> released = openFences.remove(release.fenceId());
        if (released != null) {
            released.accept(release.bytes());
        }
    }

    public void receive(Message.Modex modex) {
        if (!modex.isAnswer()) {
            pmix.answer(
                    modex.bytes(),
                    answer -> send(new Message.Modex(modex.fromHost(), host, modex.requestId(), true, answer)));
            return;
        }
        complete(modex.requestId(), modex);
    }

    public void receive(Message.Notification notification) {
        if (notification.fromHost() != host) {
            pmix.deliver(notification.event());
        }
    }

    public void receive(Message.Reply reply) {
        complete(reply.requestId(), reply);
    }

    private void complete(int requestId, Message reply) {
        Consumer<Message> onReply = pending == null ? null : pending.remove(requestId);
        if (onReply != null) {
            onReply.accept(reply);
        }
    }

    /** Returns the id that the reply will repeat. */
    private int expect(Consumer<Message> onReply) {
        if (pending == null) {
            pending = new PendingRequests<>();
        }
        return pending.add(onReply);
    }

    public void close(Runnable whenQuiet) {
        charm.close();
        pmix.close(() -> {
            closed = true;
            whenQuiet.run();
        });
    }

    boolean isClosed() {
        return closed;
    }

    void notePmiUsed() {
        pmiUsed = true;
    }

    void fence(String id, int hostCount, byte[] contribution, Consumer<byte[]> released) {
        openFences.put(id, released);
        send(new Message.Fence(id, hostCount, 1, contribution));
    }

    void ask(int otherHost, byte[] question, Consumer<byte[]> answered) {
        int requestId = expect(answer -> answered.accept(((Message.Modex) answer).bytes()));
        send(new Message.Modex(otherHost, host, requestId, false, question));
    }

    void request(int world, int rank, RankRequest rankRequest, Consumer<@Nullable String> reply) {
        int requestId = expect(answer -> reply.accept(((Message.Reply) answer).text()));
        send(new Message.Request(host, requestId, world, rank, rankRequest));
    }

    void send(Message.Up message) {
        if (!closed) {
            parent.accept(message);
        }
    }
}
