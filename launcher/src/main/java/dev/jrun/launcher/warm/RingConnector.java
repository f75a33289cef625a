package dev.jrun.launcher.warm;

import dev.jrun.launcher.job.Failure;
import dev.jrun.launcher.job.Settings;
import dev.jrun.launcher.link.Link;
import dev.jrun.launcher.link.Message;
import dev.jrun.launcher.link.Stage;
import dev.jrun.launcher.loop.EventLoop;
import dev.jrun.launcher.tcp.TcpConnector;
import dev.jrun.launcher.tree.Connector;
import dev.jrun.scheduler.Host;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One job's links to other members. Owned by the job's thread. */
final class RingConnector implements Connector {
    private final EventLoop loop;
    private final Ring ring;
    private final Settings settings;
    private final TcpConnector tcp;
    private final Map<String, String> givenContacts;
    private final List<Watched> links = new ArrayList<>();
    private @Nullable Members members;

    /** {@code givenContacts} are those from the job's parent, by host name. Others are looked up in the ring. */
    RingConnector(
            EventLoop loop, Ring ring, Settings settings, CallersLimits limits, Map<String, String> givenContacts) {
        this.loop = loop;
        this.ring = ring;
        this.settings = settings;
        this.givenContacts = givenContacts;
        tcp = new TcpConnector(
                ring.network().on(loop),
                settings.lostAfterMillis(),
                WarmJobs.PARENT_NOTE + limits.text() + " " + ring.self().contact());
    }

    /** A job that sets its own patience with a silent host keeps it. */
    static boolean followsRing(Settings settings) {
        return settings.lostAfterMillis() == Settings.DEFAULT_LOST_AFTER_MILLIS;
    }

    @Override
    public String contactOf(Host host) {
        String given = givenContacts.get(host.name());
        if (given != null) {
            return given;
        }
        if (members == null) {
            members = new Members(ring);
        }
        Ring.Member member = members.find(host);
        return member == null ? "" : member.contact();
    }

    @Override
    public Stage connecting() {
        return Stage.DIALING;
    }

    @Override
    public Link connect(Host host, Link.Listener listener) {
        var link = new Watched(host.name(), contactOf(host), listener);
        links.add(link);
        if (link.contact.isEmpty()) {
            loop.execute(() -> link.fail(Failure.ofJrun(
                    "the ring has no member on " + host.name(),
                    "Run jrun ring add " + host.name() + ", or give the job --no-ring.")));
        } else {
            tcp.learn(host, link.contact);
            link.tcp = tcp.connect(host, link);
        }
        return link;
    }

    /** The ring knows sooner than a link's own heartbeats. */
    void lost(Ring.Member member) {
        for (Watched link : List.copyOf(links)) {
            if (link.contact.equals(member.contact()) && followsRing(settings)) {
                link.fail(Failure.ofJrun(
                        "lost " + link.hostName + ": it is no longer in the ring",
                        "Check that host and its network. jrun ring add " + link.hostName + " brings it back."));
            }
        }
    }

    /** A link that can be broken from outside. */
    private static final class Watched implements Link, Link.Listener {
        final String hostName;
        final String contact;
        private final Link.Listener listener;

        @Nullable
        Link tcp;

        private boolean over;

        Watched(String hostName, String contact, Link.Listener listener) {
            this.hostName = hostName;
            this.contact = contact;
            this.listener = listener;
        }

        void fail(Failure failure) {
            if (!over) {
                abort();
                listener.broken(failure);
            }
        }

        @Override
        public void send(Message.Down message) {
            Objects.requireNonNull(tcp).send(message);
        }

        @Override
        public void abort() {
            over = true;
            if (tcp != null) {
                tcp.abort();
            }
        }

        @Override
        public long unawareMillis() {
            return tcp == null ? 0 : tcp.unawareMillis();
        }

        @Override
        public void established() {
            listener.established();
        }

        @Override
        public void received(Message.Up message) {
            listener.received(message);
        }

        @Override
        public void closed() {
            over = true;
            listener.closed();
        }

        @Override
        public void broken(Failure failure) {
            fail(failure);
        }
    }
}
