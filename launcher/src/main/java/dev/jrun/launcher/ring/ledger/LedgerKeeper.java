package dev.jrun.launcher.ring.ledger;

import dev.jrun.launcher.net.link.FramedConnection;
import dev.jrun.launcher.net.rpc.JsonLines;
import dev.jrun.launcher.net.tcp.Connection;
import dev.jrun.launcher.plan.slots.LedgerEntry;
import dev.jrun.launcher.plan.slots.SlotLedger;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.function.Predicate;

/** The entries that one member keeps for its ring. Each belongs to a job's thread or connection. Any thread may call it. */
public final class LedgerKeeper {
    /** The service that a job on another host asks for. The id of its member follows. */
    public static final String SERVICE = "ledger ";

    private record Kept(String member, LedgerEntry entry) {}

    private final IdentityHashMap<Object, Kept> byJob = new IdentityHashMap<>();
    private final Predicate<String> isLiving;
    private boolean queueClosed;

    /** {@code isLiving} takes a member's id. A host that has fallen silent never hangs up, so its jobs' entries must not count. */
    public LedgerKeeper(Predicate<String> isLiving) {
        this.isLiving = isLiving;
    }

    synchronized SlotLedger.Reply decide(Object job, String member, SlotLedger.Request request) {
        if (queueClosed && request.otherwise() == SlotLedger.Otherwise.QUEUE) {
            return new SlotLedger.Reply(false, Map.of(), 1);
        }
        Kept own = byJob.remove(job);
        var others = new ArrayList<LedgerEntry>();
        for (Kept kept : byJob.values()) {
            if (kept.member().equals(member) || isLiving.test(kept.member())) {
                others.add(kept.entry());
            }
        }
        LedgerEntry.Decision decision = LedgerEntry.decide(request, own == null ? null : own.entry(), others);
        if (decision.entry() != null) {
            byJob.put(job, new Kept(member, decision.entry()));
        }
        return decision.reply();
    }

    /** For a ring that is about to stop. That ends its jobs, and no waiting job may take their slots. */
    public synchronized void setQueueClosed(boolean closed) {
        queueClosed = closed;
    }

    synchronized void remove(Object job) {
        byJob.remove(job);
    }

    /** Answers one job's requests, and drops its entry when it hangs up. Call this on the connection's loop. */
    public void serve(Connection caller, String service) {
        String member = service.substring(SERVICE.length());
        var framed = new ArrayList<FramedConnection>();
        framed.add(caller.framed(new JsonLines(
                line -> framed.getFirst()
                        .send(JsonLines.of(decide(caller, member, JsonLines.parse(line, SlotLedger.Request.class)))),
                _ -> {
                    remove(caller);
                    framed.getFirst().close();
                })));
        framed.getFirst().start();
    }
}
