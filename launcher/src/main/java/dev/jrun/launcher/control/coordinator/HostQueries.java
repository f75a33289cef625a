package dev.jrun.launcher.control.coordinator;

import dev.jrun.launcher.agent.plugin.HostQuery;
import dev.jrun.launcher.base.loop.Timers;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.net.protocol.FrameException;
import dev.jrun.launcher.net.protocol.FrameReader;
import dev.jrun.launcher.net.protocol.FrameWriter;
import dev.jrun.launcher.net.protocol.Message;
import dev.jrun.launcher.net.protocol.PendingRequests;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sends a plug-in's query to all hosts, and gathers the replies. Owned by the loop's thread. */
public final class HostQueries {
    /** A host gives up by itself at the limit. This is the time for its report of that to arrive. */
    private static final long SLACK_MILLIS = 1_000;

    /**
     * A host that was lost or silent is in neither map.
     *
     * @param hostNames of the hosts that were asked, by index
     * @param byHost the replies; hosts whose replies are equal share one object
     * @param faults why a host that answered has no reply
     */
    public record Answers<R>(List<String> hostNames, SortedMap<Integer, R> byHost, Map<Integer, String> faults) {
        public boolean allAnswered() {
            return byHost.size() + faults.size() == hostNames.size();
        }

        /** For a host without a reply. */
        public String faultOf(int host) {
            return faults.getOrDefault(host, "no answer came");
        }

        /** A few lines such as "a, b: no answer came", on the hosts without a reply. */
        public List<String> gaps() {
            var hostsByFault = new LinkedHashMap<String, List<String>>();
            for (int host = 0; host < hostNames.size(); host++) {
                if (!byHost.containsKey(host)) {
                    hostsByFault
                            .computeIfAbsent(faultOf(host), _ -> new ArrayList<>())
                            .add(hostNames.get(host));
                }
            }
            return hostsByFault.entrySet().stream()
                    .limit(Format.MAX_NAMED)
                    .map(gap -> Format.some(gap.getValue()) + ": " + gap.getKey())
                    .toList();
        }
    }

    private final Timers timers;
    private final HostStages stages;
    private final Consumer<Message.Down> send;
    private final PendingRequests<PendingQuery<?>> pending = new PendingRequests<>();
    private boolean hostsAreEnding;

    HostQueries(Timers timers, HostStages stages, Consumer<Message.Down> send) {
        this.timers = timers;
        this.stages = stages;
        this.send = send;
    }

    /** By index, with the hosts that spawns have added. */
    public List<String> hostNames() {
        var names = new ArrayList<String>();
        for (int host = 0; host < stages.hostCount(); host++) {
            names.add(stages.nameOf(host));
        }
        return names;
    }

    /** Asks now. {@code then} is called once: when all have answered, at the limit, or when the hosts are gone. */
    public <R> void ask(HostQuery<R> query, long limitMillis, Consumer<Answers<R>> then) {
        ask(query, limitMillis, null, then);
    }

    /** Also gives {@code onReply} each host's index and reply, the moment that the reply arrives. */
    public <R> void ask(
            HostQuery<R> query, long limitMillis, @Nullable BiConsumer<Integer, R> onReply, Consumer<Answers<R>> then) {
        sendWithin(new PendingQuery<>(query, Message.Query.EVERY_HOST, hostNames(), onReply, then), limitMillis);
    }

    /** As {@link #ask}, for one host alone. */
    public <R> void askHost(int host, HostQuery<R> query, long limitMillis, Consumer<Answers<R>> then) {
        sendWithin(new PendingQuery<>(query, host, hostNames(), null, then), limitMillis);
    }

    private void sendWithin(PendingQuery<?> request, long limitMillis) {
        int id = send(request, limitMillis, false);
        request.limit = timers.after(limitMillis + SLACK_MILLIS, () -> close(id));
    }

    /** Has each host answer once its ranks are gone. Call this no later than in {@link JobPlugin#ending}. */
    public <R> void askAfterRanks(HostQuery<R> query, long limitMillis, Consumer<Answers<R>> then) {
        send(new PendingQuery<>(query, Message.Query.EVERY_HOST, hostNames(), null, then), limitMillis, true);
    }

    private int send(PendingQuery<?> request, long limitMillis, boolean afterRanks) {
        int id = pending.add(request);
        if (!hostsAreEnding) {
            var fields = new FrameWriter();
            request.query.write(fields);
            send.accept(new Message.Query(
                    request.host, id, request.query.name(), fields.payload(), limitMillis, afterRanks));
        }
        return id;
    }

    void answered(Message.Answer answer) {
        PendingQuery<?> request = pending.get(answer.requestId());
        if (request != null && request.add(answer)) {
            close(answer.requestId());
        }
    }

    /** A later query is not sent, and gets no replies. */
    void stopAsking() {
        hostsAreEnding = true;
    }

    /** No more answers will come. */
    void closeAll() {
        for (PendingQuery<?> request : pending.removeAll()) {
            request.finish();
        }
    }

    private void close(int id) {
        PendingQuery<?> request = pending.remove(id);
        if (request != null) {
            request.finish();
        }
    }

    /** Decoding waits for the query's end, so that a large reply doesn't delay another query's timed replies. */
    private static final class PendingQuery<R> {
        private final HostQuery<R> query;
        private final int host;
        private final Answers<R> answers;
        private final @Nullable BiConsumer<Integer, R> onReply;
        private final Consumer<Answers<R>> then;
        private final Map<Integer, Message.Answer> arrived = new HashMap<>();
        private final Map<ByteBuffer, R> replyByPayload = new HashMap<>();

        private Timers.Timer limit = Timers.Timer.NONE;

        PendingQuery(
                HostQuery<R> query,
                int host,
                List<String> hostNames,
                @Nullable BiConsumer<Integer, R> onReply,
                Consumer<Answers<R>> then) {
            this.query = query;
            this.host = host;
            this.answers = new Answers<>(hostNames, new TreeMap<>(), new HashMap<>());
            this.onReply = onReply;
            this.then = then;
        }

        /** Returns whether every host has now answered. */
        boolean add(Message.Answer answer) {
            arrived.put(answer.host(), answer);
            if (onReply != null) {
                R reply = decode(answer);
                if (reply != null) {
                    onReply.accept(answer.host(), reply);
                }
            }
            return host != Message.Query.EVERY_HOST
                    || arrived.size() == answers.hostNames().size();
        }

        void finish() {
            limit.cancel();
            for (Message.Answer answer : arrived.values()) {
                R reply = decode(answer);
                if (reply != null) {
                    answers.byHost().put(answer.host(), reply);
                }
            }
            then.accept(answers);
        }

        /** Returns null, and notes the fault, if the answer holds no reply. */
        private @Nullable R decode(Message.Answer answer) {
            if (!answer.fault().isEmpty()) {
                answers.faults().put(answer.host(), answer.fault());
                return null;
            }
            var payload = ByteBuffer.wrap(answer.payload());
            if (!replyByPayload.containsKey(payload)) {
                try {
                    replyByPayload.put(payload, query.readReply(new FrameReader(answer.payload())));
                } catch (FrameException garbled) {
                    answers.faults().put(answer.host(), "its answer can't be read: " + garbled.getMessage());
                }
            }
            return replyByPayload.get(payload);
        }
    }
}
