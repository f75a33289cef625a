package dev.jrun.transport.backend;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Pairs receives with messages, oldest first, for a transport that has no tags of its own.
 *
 * @param <M> what the transport keeps of a message that came before its receive
 */
public final class Matcher<M extends Matcher.Early> {
    /** A message that no receive has asked for yet. It equals only itself. */
    public interface Early {
        int sender();

        int tag();
    }

    private final OperationQueue posted = new OperationQueue();
    private final Set<M> early = new LinkedHashSet<>();

    /** The same messages, so that a receive from one rank passes over no other's. */
    private final List<Queue<M>> earlyBySender = new ArrayList<>();

    /** Takes out the message that this receive gets. With none, the receive waits here. */
    public @Nullable M post(Operation receive) {
        if (!early.isEmpty()) {
            for (M message : receive.peer() == Operation.ANY_PEER ? early : earlyFrom(receive.peer())) {
                if (receive.matches(message.sender(), message.tag())) {
                    early.remove(message);
                    earlyFrom(message.sender()).remove(message);
                    receive.matched(message.sender());
                    return message;
                }
            }
        }
        posted.add(receive);
        return null;
    }

    /** Takes out the receive that waits for such a message. With none, the caller must {@link #keep} the message. */
    public @Nullable Operation arrived(int sender, int tag) {
        Operation receive = posted.takeMatch(sender, tag);
        if (receive != null) {
            receive.matched(sender);
        }
        return receive;
    }

    /** Whether a receive waits that a later message of this rank could match. */
    public boolean awaits(int sender) {
        return posted.hasOneFor(sender);
    }

    public void keep(M message) {
        early.add(message);
        earlyFrom(message.sender()).add(message);
    }

    private Queue<M> earlyFrom(int sender) {
        while (earlyBySender.size() <= sender) {
            earlyBySender.add(new ArrayDeque<>(0));
        }
        return earlyBySender.get(sender);
    }

    /** Returns whether the receive was still waiting. */
    public boolean withdraw(Operation receive) {
        return posted.remove(receive);
    }

    /** The messages that nothing has asked for. */
    public Iterable<M> unclaimed() {
        return early;
    }
}
