package dev.jrun.launcher.ring.member;

import dev.jrun.launcher.base.loop.ManualTimers;
import dev.jrun.launcher.ring.server.RingView.Member;
import dev.jrun.scheduler.Host;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Real {@link Membership}s on a hand-moved clock. The network between them has random delays, and acts as {@link NeighborLinks}
 * and {@link RpcClient} do over TCP.
 */
final class SimulatedRing {
    private static final int MAX_DELAY_MILLIS = 20;
    private static final int RESEND_MILLIS = 200;

    final ManualTimers clock = new ManualTimers();
    final List<Node> nodes = new ArrayList<>();
    private final Random random;

    SimulatedRing(int size, Random random) {
        this.random = random;
        for (int i = 0; i < size; i++) {
            nodes.add(new Node(i));
        }
        List<MemberRecord> entries = nodes.stream().map(node -> node.first).toList();
        nodes.forEach(node -> node.membership.join(entries));
        clock.advance(1_000);
    }

    static Member member(String name) {
        return new Member(new Host(name), name, 0, name, true, 0, 0);
    }

    /** As jrun ring add does, but only the links spread the news. */
    Node add(Node sponsor) {
        var node = new Node(nodes.size());
        nodes.add(node);
        node.membership.join(
                sponsor.membership.memberList().with(List.of(node.first)).entries());
        return node;
    }

    private Node nodeOf(Member member) {
        return nodes.stream()
                .filter(node -> node.member.equals(member))
                .findAny()
                .orElseThrow();
    }

    /** Arrives once the two can reach each other, unless that takes longer than the limit. */
    private void carry(Node from, Node to, long limitMillis, Runnable arrival) {
        clock.after(1 + random.nextInt(MAX_DELAY_MILLIS), () -> {
            if (from.side == to.side) {
                arrival.run();
            } else if (limitMillis > RESEND_MILLIS) {
                clock.after(RESEND_MILLIS, () -> carry(from, to, limitMillis - RESEND_MILLIS, arrival));
            }
        });
    }

    final class Node implements Membership.Peers {
        final Member member;
        final Membership membership;
        /** Only nodes on one side reach each other. */
        int side;

        boolean dead;
        /** When a link to a successor first broke. */
        long noticedMillis = Long.MAX_VALUE;

        private final MemberRecord first;
        private final List<End> ends = new ArrayList<>();
        private @Nullable End forward;

        Node(int position) {
            member = member("m" + position);
            first = MemberRecord.of(member, position);
            membership = new Membership(member.contact(), clock, this);
        }

        void die() {
            dead = true;
            List.copyOf(ends).forEach(End::close);
        }

        List<Member> living() {
            return membership.memberList().living();
        }

        @Nullable
        Node successor() {
            return forward == null || forward.other == null ? null : forward.peer;
        }

        @Override
        public void link(@Nullable Member successor) {
            if (forward != null) {
                forward.close();
            }
            if (successor != null) {
                Node peer = nodeOf(successor);
                var end = new End(this, peer);
                forward = end;
                carry(this, peer, NeighborLinks.DIAL_MILLIS, () -> peer.admit(end));
                clock.after(NeighborLinks.DIAL_MILLIS, () -> {
                    if (end.other == null) {
                        end.broke(false);
                    }
                });
            }
        }

        private void admit(End caller) {
            if (!dead && !caller.closed) {
                var own = new End(this, caller.owner);
                own.open(caller);
                caller.open(own);
                own.send(membership.memberList().entries());
                caller.send(caller.owner.membership.memberList().entries());
            }
        }

        @Override
        public void probe(Member probed, MemberList memberList, long limitMillis, Consumer<MemberList> then) {
            Node peer = nodeOf(probed);
            carry(this, peer, limitMillis, () -> {
                if (!dead && !peer.dead) {
                    peer.membership.heard(member.contact(), memberList.entries());
                    MemberList answer = peer.membership.memberList();
                    carry(peer, this, limitMillis, () -> {
                        if (!dead) {
                            then.accept(answer);
                        }
                    });
                }
            });
        }

        @Override
        public void changed(List<MemberRecord> news) {
            for (End end : List.copyOf(ends)) {
                if (membership.memberList().holdsGone(end.peer.member.contact())) {
                    end.close();
                } else {
                    end.send(news);
                }
            }
        }

        @Override
        public void callRoll(List<Member> members, long limitMillis, Consumer<Set<Member>> then) {
            var answers = new HashSet<Member>();
            var once = new ArrayList<>(List.of(then));
            Runnable finish = () -> {
                if (!dead && !once.isEmpty()) {
                    once.removeFirst().accept(Set.copyOf(answers));
                }
            };
            for (Member called : members) {
                Node peer = nodeOf(called);
                carry(this, peer, limitMillis, () -> {
                    if (!peer.dead) {
                        answers.add(called);
                    }
                    if (answers.size() == members.size()) {
                        finish.run();
                    }
                });
            }
            clock.after(members.isEmpty() ? 0 : limitMillis, finish);
        }
    }

    /** One end of a link. */
    private final class End {
        final Node owner;
        final Node peer;

        @Nullable
        End other;

        boolean closed;
        private long heardMillis;

        End(Node owner, Node peer) {
            this.owner = owner;
            this.peer = peer;
        }

        void open(End far) {
            other = far;
            owner.ends.add(this);
            heardMillis = clock.nowMillis();
            beat();
        }

        private void beat() {
            if (equals(owner.forward) && clock.nowMillis() - heardMillis >= NeighborLinks.SILENCE_MILLIS) {
                broke(false);
            } else if (!closed) {
                deliver(far -> far.heardMillis = clock.nowMillis());
                clock.after(NeighborLinks.BEAT_MILLIS, this::beat);
            }
        }

        void send(List<MemberRecord> entries) {
            deliver(far -> far.owner.membership.heard(owner.member.contact(), entries));
        }

        void close() {
            closed = true;
            owner.ends.remove(this);
            owner.forward = equals(owner.forward) ? null : owner.forward;
            // After all that was sent before.
            clock.after(MAX_DELAY_MILLIS, () -> deliver(far -> far.broke(true)));
        }

        void broke(boolean hungUp) {
            if (!closed && !owner.dead) {
                boolean ledForward = equals(owner.forward);
                close();
                if (ledForward) {
                    owner.noticedMillis = Math.min(owner.noticedMillis, clock.nowMillis());
                    owner.membership.linkBroke(hungUp);
                }
            }
        }

        private void deliver(Consumer<End> arrival) {
            End far = other;
            if (far != null) {
                carry(owner, peer, NeighborLinks.SILENCE_MILLIS * 10, () -> {
                    if (!far.closed) {
                        arrival.accept(far);
                    }
                });
            }
        }
    }
}
