package dev.jrun.launcher.net.tree;

import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.net.protocol.HostState;
import dev.jrun.launcher.net.protocol.Message;
import dev.jrun.launcher.net.protocol.Message.InputTaken;
import dev.jrun.launcher.net.stream.OutputMergers;
import dev.jrun.launcher.plan.job.JobSettings;
import dev.jrun.launcher.plan.job.WorldSpec;
import dev.jrun.scheduler.Host;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The downward side of one node in the tree, the coordinator's or an agent's. Owned by the loop's thread.
 *
 * <ol>
 *   <li>A node splits its hosts into at most {@code --fanout} even groups, and connects to the first host of each. That
 *       child gets its group in {@link Message.Prepare}, and does the same with the rest. The node's own host is one
 *       more child.
 *   <li>An agent that can't log in to a child gives the whole group back, as {@link Message.Unreachable}. The
 *       coordinator then connects to each of those hosts itself, as it does to the hosts that a spawn adds.
 *   <li>A message from above goes to every child, or only toward the host that it names. Output from below is merged
 *       under credit ({@link Uplink}), fences are joined ({@link Fences}), and the rest goes to the listener.
 *   <li>A broken link loses its whole group. The tree is not repaired: the agents behind the break end their own ranks.
 *   <li>After {@link Message.Terminate} or {@link Message.CleanUp}, the node is closed once every child has said
 *       {@link Message.Bye} or is lost.
 *   <li>A {@link Message.Survey} builds its tree in the same way. The job's links then {@link #takeOver} that tree.
 *   <li>If a restart may follow, children say {@link Message.Idle} in place of Bye, and the next attempt takes them over.
 * </ol>
 */
public final class ChildLinks {
    /** What the children of one node may have queued here for an output channel, all together. */
    private static final int OUTPUT_BUDGET = 8 << 20;

    private static final int MIN_WINDOW = 16 << 10;
    private static final int OWN_WINDOW = 1 << 20;

    /** As large as ssh's own window. With less, a flood leaves the link idle while credit is on its way. */
    private static final int MAX_WINDOW = 2 << 20;

    /** The node that owns these links. */
    public interface Listener {
        /** Output goes to the mergers instead, and {@link Message.Bye} to {@link #closed}. */
        void received(Message.Up message);

        /** This node itself couldn't log in to the first of these hosts. */
        void loginFailed(Message.Unreachable message);

        /** No child is left, after Terminate or CleanUp. */
        void closed();
    }

    private final boolean root;
    private final OutputMergers mergers;
    private final Connector remote;
    private final Listener listener;
    private final Set<Child> children = new LinkedHashSet<>();
    private final Set<Child> idle = new LinkedHashSet<>();
    private final Map<Integer, Child> childOfHost = new HashMap<>();
    private final ArrayDeque<List<Integer>> awaitingLogin = new ArrayDeque<>();
    private final Set<Child> loggingIn = new HashSet<>();
    /** The spawned worlds that are under way. A host that joins late is sent these too. */
    private final Map<Integer, Message.AddWorld> spawned = new LinkedHashMap<>();

    private WorldSpec world;
    private @Nullable Fences fences;
    private @Nullable Child own;
    private long inputTaken;
    private boolean suspended;
    private boolean closing;
    private boolean keepsAgents;
    private boolean agentLeft;
    private boolean surveying;

    public ChildLinks(WorldSpec world, boolean root, OutputMergers mergers, Connector remote, Listener listener) {
        this.world = world;
        this.root = root;
        this.mergers = mergers;
        this.remote = remote;
        this.listener = listener;
    }

    /** Makes hosts known that a spawn has added to the end of the job's list. */
    public void extend(WorldSpec withMoreHosts) {
        world = withMoreHosts;
    }

    /** From now on, children are asked for their hardware and get no job. */
    public void survey() {
        surveying = true;
    }

    /**
     * Takes over the survey's links that lead to any of these hosts, and drops its others.
     *
     * @param hostOfSurveyed the job's index of each host, by its index in the survey
     * @return the hosts that the links lead to
     */
    public Set<Integer> takeOver(ChildLinks survey, Map<Integer, Integer> hostOfSurveyed) {
        var reached = new HashSet<Integer>();
        survey.wakeIdle();
        int window = windowAmong(Math.max(1, survey.children.size()));
        for (Child earlier : List.copyOf(survey.children)) {
            List<Integer> surveyed =
                    earlier.hosts.stream().filter(hostOfSurveyed::containsKey).toList();
            if (earlier.established && !surveyed.isEmpty()) {
                List<Integer> hosts = surveyed.stream().map(hostOfSurveyed::get).toList();
                survey.children.remove(earlier);
                Child child = add(hosts, window);
                child.succeed(earlier);
                child.link().send(new Message.Planned(new Message.Prepare(world, hosts, List.of(), window), surveyed));
                reached.addAll(hosts);
            }
        }
        survey.abort();
        return reached;
    }

    /**
     * Takes over an earlier attempt's links, and returns the hosts that they lead to. A link that also leads to a host that
     * is lost or replaced is dropped, so that no such host passes messages on.
     */
    public Set<Integer> takeOverIdle(ChildLinks earlier) {
        var staying = new HashMap<Integer, Integer>();
        for (Child child : earlier.idle) {
            if (child.hosts.stream()
                    .allMatch(host -> host < world.hostCount()
                            && host(host).equals(earlier.host(host))
                            && earlier.childOfHost.containsKey(host))) {
                child.hosts.forEach(host -> staying.put(host, host));
            }
        }
        return takeOver(earlier, staying);
    }

    /** Whether the agents below stay when their ranks are gone. */
    public boolean keepsAgents() {
        return keepsAgents;
    }

    private void wakeIdle() {
        keepsAgents = false;
        children.addAll(idle);
        idle.clear();
    }

    /** Whether this message ends the job, and the agents with it. */
    static boolean dismisses(Message.Down message) {
        return message instanceof Message.CleanUp || (message instanceof Message.Terminate end && !end.keepsAgents());
    }

    public void startOwnHost(int host, Connector connector) {
        own = add(List.of(host), OWN_WINDOW);
        own.connect(connector);
    }

    /** Splits the hosts evenly among at most a fan-out of children, each of which starts the rest of its share. */
    public void startTree(List<Integer> hosts) {
        startGroups(hosts, Math.min(hosts.size(), world.settings().fanout()));
    }

    public void startFlat(List<Integer> hosts) {
        startGroups(hosts, hosts.size());
    }

    private void startGroups(List<Integer> hosts, int groupCount) {
        for (long group = 0; group < groupCount && !closing; group++) {
            int from = (int) (group * hosts.size() / groupCount);
            int to = (int) ((group + 1) * hosts.size() / groupCount);
            awaitingLogin.add(hosts.subList(from, to));
        }
        startLogins();
    }

    private void startLogins() {
        while (!awaitingLogin.isEmpty() && loggingIn.size() < world.settings().fanout()) {
            int window = windowAmong(children.size() + awaitingLogin.size());
            List<Integer> hosts = awaitingLogin.remove();
            Child child = add(hosts, window);
            child.connect(remote);
            loggingIn.add(child);
            listener.received(new Message.StateChanged(hosts.getFirst(), remote.connecting()));
        }
    }

    private static int windowAmong(int childCount) {
        return Math.clamp(OUTPUT_BUDGET / childCount, MIN_WINDOW, MAX_WINDOW);
    }

    private Child add(List<Integer> hosts, int window) {
        var child = new Child(this, new ArrayList<>(hosts), window, mergers);
        children.add(child);
        for (int host : hosts) {
            childOfHost.put(host, child);
        }
        return child;
    }

    Host host(int index) {
        return world.job().hosts().get(index);
    }

    /** Passes a message to the children that it concerns. */
    public void send(Message.Down message) {
        switch (message) {
            case Message.Start start -> {
                if (start.world() == 0) {
                    fences = new Fences(root, children, listener::received);
                    findReadersOfInput();
                }
                broadcast(message);
            }
            case Message.AddWorld added -> {
                spawned.put(added.spec().world(), added);
                broadcast(message);
            }
            case Message.DropWorld dropped -> {
                spawned.remove(dropped.world());
                broadcast(message);
            }
            case Message.Reply reply -> deliver(reply.host(), reply);
            case Message.SendSignal _, Message.ReportMissingRank _, Message.Notification _ -> broadcast(message);
            case Message.Query query when query.host() == Message.Query.EVERY_HOST -> broadcast(message);
            case Message.Query query -> deliver(query.host(), query);
            case Message.Suspend suspend -> {
                suspended = suspend.suspended();
                idle.forEach(child -> child.link().send(message));
                broadcast(message);
            }
            case Message.Terminate _, Message.CleanUp _ -> close(message);
            case Message.Input _ -> {
                for (Child child : children) {
                    if (child.inputTaken != InputTaken.ALL) {
                        child.link().send(message);
                    }
                }
            }
            case Message.FenceResult result -> fences().release(result);
            case Message.Modex modex -> deliver(modex.toHost(), modex);
            case Message.Prepare _, Message.Survey _, Message.Planned _, Message.Credit _ ->
                throw new IllegalArgumentException("meant for one link only");
        }
    }

    private void broadcast(Message.Down message) {
        for (Child child : children) {
            if (child.established) {
                child.link().send(message);
            }
        }
    }

    private void findReadersOfInput() {
        int rank = world.settings().stdinRank();
        Child reader = rank < 0 ? null : childOfHost.get(world.job().placement().hostOf(rank));
        for (Child child : children) {
            if (rank == JobSettings.STDIN_ALL || child.equals(reader)) {
                child.inputTaken = 0;
            }
        }
    }

    private void close(Message.Down message) {
        if (keepsAgents && dismisses(message)) {
            wakeIdle();
            broadcast(message);
            reportIfClosed();
            return;
        }
        broadcast(message);
        if (!closing) {
            closing = true;
            keepsAgents = !dismisses(message);
            awaitingLogin.clear();
            for (Child child : List.copyOf(children)) {
                if (!child.established) {
                    child.link().abort();
                    children.remove(child);
                }
            }
            reportIfClosed();
        }
    }

    /** Gives up on the children that are left. */
    public void abort() {
        wakeIdle();
        closing = true;
        awaitingLogin.clear();
        for (Child child : children) {
            child.link().abort();
        }
        children.clear();
    }

    private boolean deliver(int host, Message.Down message) {
        Child child = childOfHost.get(host);
        if (child != null) {
            child.link().send(message);
        }
        return child != null;
    }

    void established(Child child) {
        var contacts = new ArrayList<String>();
        for (int host : child.hosts.subList(1, child.hosts.size())) {
            contacts.add(remote.contactOf(host(host)));
        }
        var prepare = new Message.Prepare(world, List.copyOf(child.hosts), contacts, child.window);
        child.link().send(surveying ? new Message.Survey(prepare) : prepare);
        if (suspended) {
            child.link().send(new Message.Suspend(true));
        }
        if (fences != null) {
            child.link().send(new Message.Start(0));
            spawned.values().forEach(child.link()::send);
        }
        if (loggingIn.remove(child)) {
            listener.received(new Message.StateChanged(
                    child.hosts.getFirst(), surveying ? HostState.SURVEYING : HostState.PREPARING));
            startLogins();
        }
    }

    void received(Child child, Message.Up message) {
        switch (message) {
            case Message.Output output -> child.merge(output.chunk());
            case InputTaken taken -> inputTaken(child, taken.byteCount());
            case Message.Fence fence -> fences().add(child, fence);
            case Message.LeftFences _ -> fences().leave(child);
            case Message.Modex modex -> {
                if (!deliver(modex.toHost(), modex)) {
                    listener.received(modex);
                }
            }
            case Message.Unreachable unreachable -> {
                child.hosts.removeAll(new HashSet<>(unreachable.hosts()));
                unreachable.hosts().forEach(childOfHost::remove);
                listener.received(message);
            }
            case Message.Lost lost -> {
                lost.hosts().forEach(childOfHost::remove);
                listener.received(message);
            }
            case Message.Idle _ -> {
                if (keepsAgents && children.remove(child)) {
                    idle.add(child);
                    reportIfClosed();
                }
            }
            case Message.Bye _, Message.SurveyOver _ -> {}
            case Message.StateChanged _,
                    Message.Signalled _,
                    Message.WorldStateChanged _,
                    Message.PrepareFailed _,
                    Message.Request _,
                    Message.Failed _,
                    Message.RankDied _,
                    Message.Notice _,
                    Message.Answer _,
                    Message.Hardware _,
                    Message.HostAddresses _,
                    Message.Ended _,
                    Message.InputConsumed _,
                    Message.WireupProgress _ -> listener.received(message);
        }
    }

    /** Input moves at the pace of its slowest reader. */
    private void inputTaken(Child child, long byteCount) {
        child.inputTaken = byteCount;
        long least = InputTaken.ALL;
        for (Child each : children) {
            least = Math.min(least, each.inputTaken);
        }
        if (least > inputTaken) {
            inputTaken = least;
            listener.received(new InputTaken(least));
        }
    }

    private Fences fences() {
        return Objects.requireNonNull(fences, "no rank has started");
    }

    void closed(Child child) {
        agentLeft |= !child.equals(own);
        children.remove(child);
        reportIfClosed();
    }

    void broken(Child child, Failure failure) {
        idle.remove(child);
        children.remove(child);
        child.hosts.forEach(childOfHost::remove);
        boolean wasClosing = closing;
        if (loggingIn.remove(child)) {
            listener.loginFailed(new Message.Unreachable(child.hosts, failure));
            startLogins();
        } else {
            listener.received(new Message.Lost(child.hosts, child.link().unawareMillis(), failure));
            if (fences != null && world.settings().faultTolerant() && !closing) {
                fences.leave(child);
            }
        }
        if (wasClosing) {
            reportIfClosed();
        }
    }

    private void reportIfClosed() {
        if (!closing || !children.isEmpty()) {
            return;
        }
        if (keepsAgents && agentLeft && !root) {
            // The root would take this branch for whole.
            close(new Message.CleanUp());
        } else {
            listener.closed();
        }
    }
}
