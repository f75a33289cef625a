package dev.jrun.launcher.ring.member;

import dev.jrun.launcher.ring.server.RingView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One member's view of its ring, or a part of that. It never changes, and its entries are in the ring's order. */
public record MemberList(List<MemberRecord> entries) {
    public static final MemberList EMPTY = new MemberList(List.of());

    /** With the newer of any two entries for one member. */
    public MemberList with(List<MemberRecord> news) {
        var byId = new HashMap<String, MemberRecord>();
        entries.forEach(entry -> byId.put(entry.id(), entry));
        news.forEach(entry ->
                byId.merge(entry.id(), entry, (known, received) -> received.supersedes(known) ? received : known));
        return new MemberList(byId.values().stream()
                .sorted(Comparator.comparingInt(MemberRecord::position).thenComparing(MemberRecord::id))
                .toList());
    }

    /** Records that make each member LIVING in a new incarnation, if only one of the two views has lost it. */
    List<MemberRecord> revivals(List<MemberRecord> received) {
        var known = new HashMap<String, MemberRecord>();
        entries.forEach(entry -> known.put(entry.id(), entry));
        var revivals = new ArrayList<MemberRecord>();
        for (MemberRecord entry : received) {
            MemberRecord own = known.getOrDefault(entry.id(), entry);
            MemberRecord newer = entry.supersedes(own) ? entry : own;
            MemberRecord older = entry.supersedes(own) ? own : entry;
            if (newer.state() == MemberRecord.State.LOST && older.isLiving()) {
                revivals.add(older.withIncarnation(newer.incarnation() + 1));
            }
        }
        return revivals;
    }

    public RingView.View view() {
        return new RingView.View(living(), members(MemberRecord.State.LOST), isCutOff());
    }

    public List<RingView.Member> members(MemberRecord.State state) {
        return entries.stream()
                .filter(entry -> entry.state() == state)
                .map(MemberRecord::member)
                .toList();
    }

    public List<RingView.Member> living() {
        return members(MemberRecord.State.LIVING);
    }

    /** The members that may still run: the living and the lost. */
    public List<MemberRecord> listed() {
        return entries.stream()
                .filter(entry -> entry.state() != MemberRecord.State.LEFT)
                .toList();
    }

    /** Whether the members that this view has lost may be the real ring. Of two equal halves, neither can know. */
    public boolean isCutOff() {
        int lostCount = members(MemberRecord.State.LOST).size();
        return lostCount > 0 && living().size() <= lostCount;
    }

    public MemberRecord entryOf(String id) {
        return Objects.requireNonNull(find(id));
    }

    /** False for a member that this view hasn't heard of yet. */
    boolean holdsGone(String id) {
        MemberRecord entry = find(id);
        return entry != null && !entry.isLiving();
    }

    boolean holds(String id, MemberRecord.State state) {
        MemberRecord entry = find(id);
        return entry != null && entry.state() == state;
    }

    /** The lost members between this one and its successor. */
    List<RingView.Member> lostAfter(String id) {
        var lost = new ArrayList<RingView.Member>();
        int own = entries.indexOf(entryOf(id));
        for (int step = 1; step < entries.size(); step++) {
            MemberRecord next = entries.get((own + step) % entries.size());
            if (next.isLiving()) {
                break;
            }
            if (next.state() == MemberRecord.State.LOST) {
                lost.add(next.member());
            }
        }
        return lost;
    }

    /** The next living member. Null if there is no other. */
    RingView.@Nullable Member successorOf(String id) {
        int own = entries.indexOf(entryOf(id));
        for (int step = 1; step < entries.size(); step++) {
            MemberRecord next = entries.get((own + step) % entries.size());
            if (next.isLiving()) {
                return next.member();
            }
        }
        return null;
    }

    private @Nullable MemberRecord find(String id) {
        return entries.stream().filter(entry -> entry.id().equals(id)).findAny().orElse(null);
    }

    /** The id of the member that keeps the ledger of slots: the one at the ring's home, where most jobs start, or else the first. */
    public String keeperId(String home) {
        List<RingView.Member> living = living();
        for (RingView.Member member : living) {
            if (member.hostName().equals(home)) {
                return member.contact();
            }
        }
        return (living.isEmpty() ? entries.getFirst().member() : living.getFirst()).contact();
    }
}
