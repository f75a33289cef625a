package dev.jrun.launcher.agent.ranks;

import dev.jrun.launcher.agent.plugin.AgentPlugins;
import dev.jrun.launcher.agent.plugin.HostQuery;
import dev.jrun.launcher.agent.plugin.HostSnapshot;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.loop.Timers;
import dev.jrun.launcher.base.process.ResourceShortage;
import dev.jrun.launcher.net.protocol.FrameException;
import dev.jrun.launcher.net.protocol.FrameReader;
import dev.jrun.launcher.net.protocol.FrameWriter;
import dev.jrun.launcher.net.protocol.Message;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Answers the plug-ins' queries, each on a side thread and within its time limit. Owned by the loop's thread. */
final class QueryHandler {
    /** The loop's other spare threads are for the job's streams. */
    private static final int MAX_ON_SPARE_THREADS = 2;

    private static final byte[] NO_REPLY = {};

    private final HostRanks.HostContext host;
    private final HostRanks ranks;
    private final List<Message.Query> deferred = new ArrayList<>();

    /** The time limit of each query that is being answered. */
    private final Map<Integer, Timers.Timer> limitById = new HashMap<>();

    private final CompletableFuture<List<HostSnapshot.Rank>> finalRanks = new CompletableFuture<>();
    private @Nullable Runnable whenAnswered;

    QueryHandler(HostRanks.HostContext host, HostRanks ranks) {
        this.host = host;
        this.ranks = ranks;
        // A ring's member outlives a job whose link has broken.
        host.process().loop().onClose(() -> finalRanks.complete(List.of()));
    }

    void take(Message.Query request) {
        if (whenAnswered != null) {
            // Nothing may follow this host's last message.
            return;
        }
        if (request.afterRanks()) {
            deferred.add(request);
        } else {
            begin(request);
        }
    }

    /** The ranks are gone. Begins the deferred queries, and runs {@code then} when every query is answered. */
    void finish(Runnable then) {
        whenAnswered = then;
        finalRanks.complete(ranks.describeRanks());
        for (Message.Query request : deferred) {
            begin(request);
        }
        deferred.clear();
        if (limitById.isEmpty()) {
            then.run();
        }
    }

    private void begin(Message.Query request) {
        int id = request.requestId();
        // A read can hang for good, as on a dead file server.
        limitById.put(id, host.clock().after(request.limitMillis(), () -> send(id, NO_REPLY, "it took too long")));
        try {
            start(id, AgentPlugins.readQuery(request.name(), new FrameReader(request.payload())));
        } catch (FrameException unreadable) {
            sendSoon(id, NO_REPLY, String.valueOf(unreadable.getMessage()));
        }
    }

    private <R> void start(int id, HostQuery<R> query) {
        HostSnapshot snapshot = ranks.snapshot(query.needsOutputTails(), finalRanks);
        Runnable work = () -> {
            try {
                var reply = new FrameWriter();
                query.writeReply(query.answer(snapshot), reply);
                sendSoon(id, reply.payload(), "");
            } catch (IOException | RuntimeException | OutOfMemoryError fault) {
                // A fault in a plug-in must not end the job.
                sendSoon(id, NO_REPLY, describe(fault));
            }
        };
        EventLoop loop = host.process().loop();
        if (limitById.size() <= MAX_ON_SPARE_THREADS) {
            loop.startSideThread("query", work);
        } else if (!loop.tryStartSideThread("query", work)) {
            sendSoon(id, NO_REPLY, ResourceShortage.ofThreads().problem());
        }
    }

    private static String describe(Throwable fault) {
        ResourceShortage shortage = ResourceShortage.of(fault);
        if (shortage != null) {
            return shortage.problem();
        }
        return fault instanceof IOException ? String.valueOf(fault.getMessage()) : fault.toString();
    }

    /** Any thread may call this. */
    private void sendSoon(int id, byte[] reply, String fault) {
        host.process().loop().execute(() -> send(id, reply, fault));
    }

    private void send(int id, byte[] reply, String fault) {
        Timers.Timer limit = limitById.remove(id);
        if (limit != null) {
            limit.cancel();
            host.uplink().send(new Message.Answer(host.host(), id, reply, fault));
            if (limitById.isEmpty() && whenAnswered != null) {
                whenAnswered.run();
            }
        }
    }
}
