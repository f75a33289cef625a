package dev.jrun.launcher.coordinator;

import dev.jrun.launcher.job.Failure;
import dev.jrun.launcher.job.Launch;
import dev.jrun.launcher.job.Launches;
import dev.jrun.launcher.link.Link;
import dev.jrun.launcher.link.MemoryLink;
import dev.jrun.launcher.link.Message;
import dev.jrun.launcher.link.Stage;
import dev.jrun.launcher.loop.ManualTimers;
import dev.jrun.launcher.stream.Chunk;
import dev.jrun.launcher.stream.LineMerger;
import dev.jrun.launcher.stream.Sink;
import dev.jrun.launcher.tree.Connector;
import dev.jrun.launcher.tree.Relay;
import dev.jrun.launcher.tree.Uplink;
import dev.jrun.posix.ByteText;
import dev.jrun.scheduler.Host;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The real coordinator and relays over links in memory. A test plays the hosts' ranks and the user's streams. */
final class Simulation implements Streams {
    static final int LAUNCHER = -1;
    static final long LOGIN_MILLIS = 100;

    final ManualTimers timers = new ManualTimers();
    final Map<Integer, Leaf> leaves = new HashMap<>();
    final Map<Integer, Integer> parents = new HashMap<>();
    final Map<Integer, Link.Listener> linkListeners = new HashMap<>();
    final List<Launch> spawned = new ArrayList<>();
    final Set<Integer> hangingHosts = new HashSet<>();
    final Map<Integer, Failure> shortfalls = new HashMap<>();
    final StringBuilder stdout = new StringBuilder();
    final StringBuilder stderr = new StringBuilder();
    BiPredicate<Integer, Integer> canLogIn = (_, _) -> true;
    Summoner summoner;
    Coordinator coordinator;
    Integer status;
    boolean readerTrickles;
    long allowedInput;
    int mostLoginsAtOnce;

    final Launch launch;
    private final List<Chunk> unread = new ArrayList<>();
    private Listener listener;
    private boolean readerStalled;
    private int loginsFromLauncher;

    /** One host's ranks. It ends when told to, unless it is stubborn. */
    final class Leaf implements Consumer<Message.Down> {
        final List<Message.Down> orders = new ArrayList<>();
        final int host;
        final Uplink uplink;
        final LineMerger.Source output;
        boolean stubborn;

        Leaf(Message.Prepare order, Consumer<Message.Up> parent) {
            host = order.hosts().getFirst();
            uplink = new Uplink(order, timers, parent);
            output = uplink.lanes().of(Chunk.Stream.STDOUT).addSource(4096, _ -> {});
            leaves.put(host, this);
            if (shortfalls.containsKey(host)) {
                uplink.send(new Message.Refused(0, host, shortfalls.get(host)));
            }
            uplink.send(new Message.Reached(host, Stage.READY));
        }

        @Override
        public void accept(Message.Down order) {
            if (order instanceof Message.Credit credit) {
                uplink.add(credit);
                return;
            }
            orders.add(order);
            if (!stubborn && (order instanceof Message.End || order instanceof Message.Finish)) {
                uplink.send(new Message.Ended(order instanceof Message.End ? 1 : 0, 0));
                uplink.send(new Message.Reached(host, Stage.CLEAN));
                uplink.close();
            }
        }

        void send(Message.Up message) {
            uplink.send(message);
            timers.settle();
        }

        void print(String text) {
            output.offer(new Chunk(host, Chunk.Stream.STDOUT, ByteText.bytes(text), !text.endsWith("\n")));
            timers.settle();
        }
    }

    /** One rank on each of the hosts h0, h1 and so on. */
    Simulation(int hostCount, String options) {
        String hosts = IntStream.range(0, hostCount).mapToObj(i -> "h" + i).collect(Collectors.joining(","));
        launch = Launches.of((options + " -host " + hosts + " app").trim());
    }

    final List<Aide> aides = new ArrayList<>();

    Simulation start() {
        coordinator = new Coordinator(
                launch,
                Launches.CALLER,
                timers,
                this,
                new Connectors(this::connectOwn, from(LAUNCHER), summoner),
                aides,
                code -> status = code);
        timers.advance(4_000);
        return this;
    }

    void finishRanks() {
        leaves.values().forEach(leaf -> leaf.send(new Message.Reached(leaf.host, Stage.DONE)));
    }

    void stallReader() {
        readerStalled = true;
    }

    void resumeReader() {
        readerStalled = false;
        unread.forEach(chunk -> stdout.append(ByteText.of(chunk.bytes())));
        unread.clear();
        listener.written();
        timers.settle();
    }

    private Link connectOwn(Host host, Link.Listener parent) {
        return new MemoryLink(timers, parent, up -> afterPrepare(order -> new Leaf(order, up)));
    }

    private Connector from(int parentHost) {
        return (login, parent) -> {
            int host = Integer.parseInt(login.name().substring(1));
            var link = new SlowLogin();
            loginsFromLauncher += parentHost == LAUNCHER ? 1 : 0;
            mostLoginsAtOnce = Math.max(mostLoginsAtOnce, loginsFromLauncher);
            timers.after(hangingHosts.contains(host) ? Integer.MAX_VALUE : LOGIN_MILLIS, () -> {
                loginsFromLauncher -= parentHost == LAUNCHER ? 1 : 0;
                if (!link.aborted && canLogIn.test(parentHost, host)) {
                    parents.put(host, parentHost);
                    linkListeners.put(host, parent);
                    link.established = new MemoryLink(timers, parent, up -> relay(host, up));
                } else if (!link.aborted) {
                    parent.broken(Failure.ofJrun("cannot log in to h" + host, ""));
                }
            });
            return link;
        };
    }

    private Consumer<Message.Down> relay(int host, Consumer<Message.Up> up) {
        return afterPrepare(order -> new Relay(order, timers, up, this::connectOwn, from(host))::fromParent);
    }

    private static Consumer<Message.Down> afterPrepare(Function<Message.Prepare, Consumer<Message.Down>> make) {
        var made = new ArrayList<Consumer<Message.Down>>();
        return order -> {
            if (made.isEmpty()) {
                made.add(make.apply((Message.Prepare) order));
            } else {
                made.getFirst().accept(order);
            }
        };
    }

    private static final class SlowLogin implements Link {
        Link established;
        boolean aborted;

        @Override
        public void send(Message.Down message) {
            established.send(message);
        }

        @Override
        public void abort() {
            aborted = true;
        }
    }

    @Override
    public void setListener(Listener listener) {
        this.listener = listener;
    }

    @Override
    public void addWorld(Launch world) {
        spawned.add(world);
    }

    @Override
    public Sink sink(Chunk.Stream lane) {
        return new Sink() {
            @Override
            public boolean hasRoom() {
                return lane == Chunk.Stream.STDERR || unread.isEmpty();
            }

            @Override
            public void accept(Chunk chunk) {
                if (lane == Chunk.Stream.STDOUT && readerStalled) {
                    unread.add(chunk);
                } else {
                    (lane == Chunk.Stream.STDOUT ? stdout : stderr).append(ByteText.of(chunk.bytes()));
                }
            }
        };
    }

    @Override
    public boolean isWritten() {
        return unread.isEmpty();
    }

    @Override
    public boolean hasMoved() {
        return readerTrickles;
    }

    @Override
    public void allowInput(long byteCount) {
        allowedInput = byteCount;
    }
}
