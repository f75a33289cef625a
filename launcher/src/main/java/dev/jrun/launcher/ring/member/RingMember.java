package dev.jrun.launcher.ring.member;

import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.loop.Timers;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.launcher.control.socket.ControlClient;
import dev.jrun.launcher.net.tcp.Connection;
import dev.jrun.launcher.net.tcp.TcpContext;
import dev.jrun.launcher.plan.slots.SlotLedger;
import dev.jrun.launcher.ring.ledger.LedgerKeeper;
import dev.jrun.launcher.ring.ledger.RingLedger;
import dev.jrun.launcher.ring.server.JobServer;
import dev.jrun.launcher.ring.server.RingView;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Processes;
import dev.jrun.scheduler.Schedulers;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A member that has joined: it ties its membership to its links and its jobs. Owned by the loop's thread, but see {@link RingView}. */
final class RingMember implements RingView, Membership.Peers, NeighborLinks.Listener {
    /** Claims are sent after this delay, so a shorter job costs the ring no traffic. */
    private static final long CLAIM_DELAY_MILLIS = 100;

    private static final long ABANDONED_CALL_MILLIS = 1_500;

    /** The command that closed the queue may be interrupted before it stops the ring. */
    private static final long CLOSED_QUEUE_MILLIS = 5_000;

    private final EventLoop loop;
    private final RingConfig ringConfig;
    private final boolean hasOwnLogin;
    private final TcpContext network;
    private final Member self;
    private final Membership membership;
    private final NeighborLinks links;
    private final RingPing ping;
    private final JobServer jobs;
    private final LedgerKeeper ledger = new LedgerKeeper(id -> !memberList().holdsGone(id));
    private final AtomicReference<@Nullable List<Claim>> unsentClaims = new AtomicReference<>();
    private Timers.@Nullable Timer idleTimer;
    private boolean leaving;
    private boolean hadCommand;

    RingMember(ProcessContext context, MemberConfig config, TcpContext network, String ownId, MemberList memberList)
            throws Errno {
        ringConfig = config.ringConfig();
        hasOwnLogin = ringConfig.allocation().isEmpty() && !config.commandHost().equals(Processes.hostName());
        this.network = network;
        loop = context.loop();
        self = memberList.entryOf(ownId).member();
        hadCommand = !self.named() || config.commandHost().equals(Processes.hostName());
        membership = new Membership(ownId, loop, this);
        links = new NeighborLinks(network, ownId, membership::memberList, this);
        ping = new RingPing(loop, ownId, membership::memberList, links::pass);
        jobs = new JobServer(context, this);
    }

    void serveClients() {
        jobs.start();
    }

    /** Links this member into the ring, and answers the ring's requests from now on. */
    void join(MemberList memberList, RpcServer rpcServer) {
        membership.join(memberList.entries());
        rpcServer.on(RpcMethod.PROBE, (probe, reply) -> {
            membership.heard(probe.callerId(), probe.memberList().entries());
            reply.accept(memberList());
        });
        rpcServer.on(RpcMethod.MEMBER_LIST, (_, reply) -> reply.accept(memberList()));
        rpcServer.on(RpcMethod.LOAD, (_, reply) -> reply.accept(load()));
        rpcServer.on(RpcMethod.JOBS, (_, reply) -> reply.accept(ControlClient.jobs()));
        rpcServer.on(RpcMethod.CONTROL, (request, reply) -> ControlClient.call(loop, request, reply));
        rpcServer.on(RpcMethod.TRIP, ping::start);
        rpcServer.on(RpcMethod.CLOSE_QUEUE, (_, reply) -> {
            ledger.setQueueClosed(true);
            loop.after(CLOSED_QUEUE_MILLIS, () -> ledger.setQueueClosed(leaving));
            reply.accept(RpcMethod.NOTHING);
        });
        rpcServer.on(RpcMethod.LEARN, (news, reply) -> {
            membership.learn(news.entries());
            reply.accept(RpcMethod.NOTHING);
        });
        watchIdleness();
    }

    MemberList memberList() {
        return membership.memberList();
    }

    /** Takes a job's link, its connection to the ledger, or a neighbor's link. False for any other service, which is then an RPC. */
    boolean takes(Connection caller, String service) {
        if (service.startsWith(JobServer.PARENT_PREFIX)) {
            jobs.serveParent(caller, service);
        } else if (service.startsWith(LedgerKeeper.SERVICE)) {
            ledger.serve(caller, service);
        } else if (service.startsWith(NeighborLinks.SERVICE)) {
            links.admit(caller, service);
        } else {
            return false;
        }
        return true;
    }

    /** A command or a cold launch on this host has asked about the ring. */
    void noteCommand() {
        hadCommand = true;
    }

    void leave() {
        if (!leaving) {
            leaving = true;
            membership.leave();
            jobs.close(() -> loop.stop(ExitStatus.SUCCESS));
        }
    }

    /**
     * Whether a new ring of the same name may have this host. That takes a member without jobs, which is cut off, or whose
     * ring has no member left on a host where it had one, and from which the new ring is being started.
     */
    void checkAbandoned(String commandHost, Consumer<Boolean> then) {
        List<Member> there = memberList().listed().stream()
                .map(MemberRecord::member)
                .filter(member -> member.hostName().equals(commandHost))
                .toList();
        RpcClient.ask(network, there, RpcMethod.LOAD, RpcMethod.NOTHING, ABANDONED_CALL_MILLIS, answers -> {
            boolean orphaned = !there.isEmpty() && answers.byMember().isEmpty();
            then.accept(jobs.jobCount() == 0 && (orphaned || memberList().isCutOff()));
        });
    }

    private RpcMethod.Load load() {
        String average = FileSystem.readOrEmpty("/proc/loadavg").split(" ", 2)[0];
        return new RpcMethod.Load(
                Processes.pid(),
                Processes.cpuCount(),
                average.isEmpty() ? 0 : Double.parseDouble(average),
                jobs.jobCount(),
                jobs.rankCount());
    }

    @Override
    public void changed(List<MemberRecord> news) {
        links.tell(news);
        // The scheduler ends the members that it started, but doesn't know of a member on a login host.
        boolean allocationIsOver = !ringConfig.allocation().isEmpty()
                && !links.fellSilent()
                && memberList().living().stream().noneMatch(Member::named);
        if (allocationIsOver || !membership.own().isLiving()) {
            loop.execute(this::leave);
        }
        watchIdleness();
    }

    private void watchIdleness() {
        // A private ring is of no use without the host of its owner.
        boolean cutOff = memberList().isCutOff()
                || (ringConfig.ownerPid() != 0
                        && memberList().living().stream()
                                .noneMatch(member -> member.hostName().equals(ringConfig.home())));
        if (cutOff && idleTimer == null) {
            idleTimer = loop.after(ringConfig.idleMillis(), this::leaveIfIdle);
        } else if (!cutOff && idleTimer != null) {
            idleTimer.cancel();
            idleTimer = null;
        }
    }

    /**
     * Where the user starts jobs, a member stays: without it they would silently run on this host alone. Jobs in an
     * allocation have that allocation's hosts anyway, and no command could reach the member once it is over.
     */
    private void leaveIfIdle() {
        boolean isUsedHere = ringConfig.ownerPid() == 0
                ? hadCommand || jobs.hadClient()
                : self.hostName().equals(ringConfig.home());
        if (isUsedHere && ringConfig.allocation().isEmpty()) {
            return;
        }
        long idleMillis = loop.nowMillis() - jobs.lastUsedMillis();
        if (idleMillis >= ringConfig.idleMillis()) {
            leave();
        } else {
            idleTimer = loop.after(ringConfig.idleMillis() - idleMillis, this::leaveIfIdle);
        }
    }

    @Override
    public void link(@Nullable Member successor) {
        links.link(successor);
    }

    @Override
    public void callRoll(List<Member> members, long limitMillis, Consumer<Set<Member>> then) {
        RpcClient.ask(
                network,
                members,
                RpcMethod.ROLL_CALL,
                RpcMethod.NOTHING,
                limitMillis,
                answers -> then.accept(answers.byMember().keySet()));
    }

    @Override
    public void probe(Member member, MemberList memberList, long limitMillis, Consumer<MemberList> then) {
        RpcClient.ask(
                network,
                List.of(member),
                RpcMethod.PROBE,
                new RpcMethod.Probe(self.contact(), memberList),
                limitMillis,
                answers -> then.accept(answers.byMember().getOrDefault(member, MemberList.EMPTY)));
    }

    @Override
    public void heard(String senderId, List<MemberRecord> entries) {
        membership.heard(senderId, entries);
    }

    @Override
    public void passed(RingPing.Token token) {
        ping.passed(token);
    }

    @Override
    public void broke(boolean hungUp) {
        membership.linkBroke(hungUp);
    }

    @Override
    public String name() {
        return ringConfig.name();
    }

    @Override
    public String allocation() {
        return ringConfig.allocation();
    }

    @Override
    public @Nullable String refusalOf(Map<String, String> environment) {
        String callers = Schedulers.jobOf(environment);
        return callers.equals(ringConfig.allocation())
                ? null
                : "the ring was started " + where(ringConfig.allocation()) + ", and jrun runs " + where(callers);
    }

    private static String where(String allocation) {
        return allocation.isEmpty() ? "outside any scheduler's job" : "in the job " + allocation;
    }

    @Override
    public boolean hasOwnLogin() {
        return hasOwnLogin;
    }

    @Override
    public View view() {
        return memberList().view();
    }

    @Override
    public Member self() {
        return self;
    }

    @Override
    public TcpContext network() {
        return network;
    }

    @Override
    public SlotLedger ledgerOn(EventLoop jobsLoop) {
        return new RingLedger(
                network.on(jobsLoop), self.contact(), () -> memberList().keeperId(ringConfig.home()), ledger);
    }

    @Override
    public void announce(List<Claim> claims) {
        if (unsentClaims.getAndSet(List.copyOf(claims)) == null) {
            loop.execute(() -> loop.after(
                    CLAIM_DELAY_MILLIS, () -> membership.claim(Objects.requireNonNull(unsentClaims.getAndSet(null)))));
        }
    }
}
