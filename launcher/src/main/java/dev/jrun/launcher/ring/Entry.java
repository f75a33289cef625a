package dev.jrun.launcher.ring;

import dev.jrun.launcher.warm.Ring;
import java.util.List;

/**
 * What the ring knows of one member process. A host that comes back has a new process, and so a new entry.
 *
 * @param position its place in the ring's order
 * @param version raised by the member itself, at each change of its claims
 */
public record Entry(Ring.Member member, int position, State state, long version, List<Ring.Claim> claims) {
    /** An entry only ever moves down this list, so news can arrive in any order. */
    public enum State {
        LIVING,
        /** It stopped answering. */
        LOST,
        /** It left, or was removed or replaced. */
        LEFT
    }

    public static Entry of(Ring.Member member, int position) {
        return new Entry(member, position, State.LIVING, 0, List.of());
    }

    /** No other process ever has the same. */
    public String id() {
        return member.contact();
    }

    public boolean isLiving() {
        return state == State.LIVING;
    }

    public Entry gone(State how) {
        return new Entry(member, position, how, version, List.of());
    }

    Entry claiming(List<Ring.Claim> others) {
        return new Entry(member, position, state, version + 1, others);
    }

    boolean supersedes(Entry other) {
        return state == other.state ? isLiving() && version > other.version : state.compareTo(other.state) > 0;
    }
}
