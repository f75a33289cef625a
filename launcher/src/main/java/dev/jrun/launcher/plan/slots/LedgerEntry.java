package dev.jrun.launcher.plan.slots;

import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One job in a ledger.
 *
 * @param ticket its place in the queue, or 0 if it runs
 * @param hosts what it holds, or waits for. A job that waits for any host has none.
 */
public record LedgerEntry(long ticket, Map<String, Share> hosts) {
    /** The reply, and the job's entry from now on, if any. */
    public record Decision(SlotLedger.Reply reply, @Nullable LedgerEntry entry) {}

    /** The rule of every ledger. {@code own} is the job's entry so far, and is not among the others. */
    public static Decision decide(
            SlotLedger.Request request, @Nullable LedgerEntry own, Collection<LedgerEntry> others) {
        boolean queues = request.otherwise() == SlotLedger.Otherwise.QUEUE;
        long ticket = own == null || own.ticket == 0 ? Long.MAX_VALUE : own.ticket;
        var busy = new HashMap<String, Share>();
        long lastTicket = 0;
        int ahead = 0;
        for (LedgerEntry other : others) {
            lastTicket = Math.max(lastTicket, other.ticket);
            if (other.ticket == 0) {
                other.addTo(busy);
            } else if (queues
                    && other.ticket < ticket
                    && other.wantsAnyOf(request.claim().keySet())) {
                ahead++;
            }
        }
        if (request.otherwise() == SlotLedger.Otherwise.ENTER_ANYWAY
                || (ahead == 0 && fits(request.claim(), busy, request.room()))) {
            return new Decision(new SlotLedger.Reply(true, Map.of(), 0), new LedgerEntry(0, request.claim()));
        }
        var waiting = new LedgerEntry(
                ticket != Long.MAX_VALUE ? ticket : lastTicket + 1, request.anyHost() ? Map.of() : request.claim());
        return new Decision(new SlotLedger.Reply(false, busy, ahead), queues ? waiting : null);
    }

    private void addTo(Map<String, Share> busy) {
        for (Map.Entry<String, Share> host : hosts.entrySet()) {
            busy.put(host.getKey(), host.getValue().plus(busy.getOrDefault(host.getKey(), Share.NONE)));
        }
    }

    private boolean wantsAnyOf(Set<String> names) {
        return hosts.isEmpty() || !Collections.disjoint(hosts.keySet(), names);
    }

    public static boolean fits(Map<String, Share> claim, Map<String, Share> busy, Map<String, Share> room) {
        for (Map.Entry<String, Share> host : claim.entrySet()) {
            if (!host.getValue()
                    .fits(busy.getOrDefault(host.getKey(), Share.NONE), room.getOrDefault(host.getKey(), Share.NONE))) {
                return false;
            }
        }
        return true;
    }
}
