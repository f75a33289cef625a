package dev.jrun.launcher.diag.cause;

import dev.jrun.launcher.base.text.Format;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;

/** Says what the other ranks had done, where a rank that only lost a peer or waited for one is all that has failed. */
final class PeersOfVictim {
    private static final int MAX_CALLS = 4;

    private PeersOfVictim() {}

    static List<String> describe(Collection<SuspectsQuery.Reply> replies) {
        var lines = new ArrayList<>(leavers(replies));
        if (replies.stream().anyMatch(SuspectsQuery.Reply::timedOut)) {
            lines.addAll(differentCalls(replies));
        }
        return lines;
    }

    /** A rank may also have finished its work, so this is no blame. */
    private static List<String> leavers(Collection<SuspectsQuery.Reply> replies) {
        List<String> leavers =
                replies.stream().flatMap(reply -> reply.leavers().stream()).toList();
        return leavers.isEmpty()
                ? List.of()
                : List.of(
                        Format.some(leavers) + " had already exited with status 0",
                        "If the others still needed a rank that left, find out why it left early.");
    }

    /** Ranks that have timed out together leave no stacks, but their tracebacks. The rarest call comes first. */
    private static List<String> differentCalls(Collection<SuspectsQuery.Reply> replies) {
        var ranksIn = new TreeMap<String, List<String>>();
        for (SuspectsQuery.Reply reply : replies) {
            reply.complainers()
                    .forEach((rank, complaint) -> ranksIn.computeIfAbsent(complaint.call(), _ -> new ArrayList<>())
                            .add(rank));
        }
        ranksIn.remove("");
        if (ranksIn.size() < 2) {
            return List.of();
        }
        var lines = new ArrayList<>(List.of("the ranks had waited in different calls:"));
        ranksIn.entrySet().stream()
                .sorted(Comparator.comparingInt(call -> call.getValue().size()))
                .limit(MAX_CALLS)
                .forEach(call -> lines.add("  " + call.getKey() + ": " + Format.some(call.getValue())));
        return lines;
    }
}
