package dev.jrun.launcher.ring;

import dev.jrun.launcher.warm.Ring;
import dev.jrun.launcher.warm.Ring.Member;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides who belongs to the ring, as one member sees it. It does no I/O, and is owned by the loop's thread.
 *
 * <p>A member watches only its successor. When that link breaks it calls the roll of the whole ring, which finds several
 * losses at once, and also shows whether the member itself is the one that is cut off. Members that hold each other for
 * gone never exchange news again, so what a cut-off member concluded can't reach the ring.
 */
final class Membership {
    private static final long FIRST_CALL_MILLIS = 1_000;
    private static final long LATER_CALL_MILLIS = 1_500;

    /** On a network that keeps changing, a verdict has to come some time. */
    private static final int MAX_CALLS = 5;

    /** The other members, and this one's surroundings. No call comes back before it has returned. */
    interface Peers {
        /** Drops the link to the former successor, and makes one to this. Its failure is {@link #linkBroke}. */
        void link(@Nullable Member successor);

        /** Drops the links of members that are gone, and sends the news along the others. */
        void changed(List<Entry> news);

        /** {@code then} gets the {@link #apartFrom} of each member that answers within the limit. */
        void callRoll(List<Member> members, long limitMillis, Consumer<Map<Member, List<String>>> then);
    }

    private final String ownId;
    private final Peers peers;

    /** Jobs' threads read it. */
    private volatile Roster roster = Roster.EMPTY;

    private @Nullable Member linked;
    private boolean callingRoll;

    Membership(String ownId, Peers peers) {
        this.ownId = ownId;
        this.peers = peers;
    }

    Roster roster() {
        return roster;
    }

    Entry own() {
        return roster.entryOf(ownId);
    }

    /** The entries include this member's. */
    void join(List<Entry> entries) {
        roster = roster.with(entries);
        relink();
    }

    void heard(String senderId, List<Entry> entries) {
        if (!roster.holdsGone(senderId)) {
            learn(entries);
        }
    }

    /** Nobody else speaks for this member. */
    void learn(List<Entry> entries) {
        apply(entries.stream().filter(entry -> !entry.id().equals(ownId)).toList());
    }

    void claim(List<Ring.Claim> claims) {
        if (!claims.equals(own().claims())) {
            apply(List.of(own().claiming(claims)));
        }
    }

    void leave() {
        apply(List.of(own().gone(Entry.State.LEFT)));
    }

    /** The answer to a roll call: nobody, or if the caller is held for gone, all who go on without it. */
    List<String> apartFrom(String callerId) {
        return roster.holdsGone(callerId)
                ? roster.living().stream().map(Member::contact).toList()
                : List.of();
    }

    /** A hang-up came over a network that works, so one unanswered call then proves the successor's death. */
    void linkBroke(boolean hungUp) {
        Member suspect = linked;
        linked = null;
        if (suspect != null && !callingRoll) {
            callingRoll = true;
            callRoll(1, hungUp ? Set.of(suspect) : Set.of());
        }
    }

    /** A network that fails or returns during a call silences some by chance, so two calls in a row must agree. */
    private void callRoll(int count, Set<Member> silentBefore) {
        List<Member> others = roster.living().stream()
                .filter(member -> !member.contact().equals(ownId))
                .toList();
        peers.callRoll(others, count == 1 ? FIRST_CALL_MILLIS : LATER_CALL_MILLIS, answers -> {
            Set<String> apart = answers.values().stream().flatMap(List::stream).collect(Collectors.toSet());
            lose(roster.living().stream()
                    .filter(member -> apart.contains(member.contact()))
                    .collect(Collectors.toSet()));
            var silent = new HashSet<>(others);
            silent.removeAll(answers.keySet());
            silent.retainAll(new HashSet<>(roster.living()));
            if (silent.isEmpty() || silent.equals(silentBefore) || count == MAX_CALLS) {
                silent.retainAll(silentBefore);
                callingRoll = false;
                lose(silent);
            } else {
                callRoll(count + 1, silent);
            }
        });
    }

    private void lose(Set<Member> members) {
        learn(roster.entries().stream()
                .filter(entry -> members.contains(entry.member()))
                .map(entry -> entry.gone(Entry.State.LOST))
                .toList());
    }

    private void apply(List<Entry> entries) {
        var known = new HashSet<>(roster.entries());
        roster = roster.with(entries);
        List<Entry> news = roster.entries().stream()
                .filter(entry -> !known.contains(entry))
                .toList();
        if (!news.isEmpty()) {
            peers.changed(news);
        }
        relink();
    }

    private void relink() {
        Member successor = roster.successorOf(ownId);
        if (!callingRoll && !Objects.equals(successor, linked)) {
            linked = successor;
            peers.link(successor);
        }
    }
}
