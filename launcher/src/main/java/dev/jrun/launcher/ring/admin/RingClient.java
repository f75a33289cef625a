package dev.jrun.launcher.ring.admin;

import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.loop.FdChannel;
import dev.jrun.launcher.base.loop.PrivateSocket;
import dev.jrun.launcher.base.loop.Timers;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.launcher.base.text.Json;
import dev.jrun.launcher.cli.command.RingArguments;
import dev.jrun.launcher.net.link.FramedConnection;
import dev.jrun.launcher.net.rpc.JsonLines;
import dev.jrun.launcher.net.tcp.TcpContext;
import dev.jrun.launcher.plan.job.RingHosts;
import dev.jrun.launcher.plan.slots.SlotLedger;
import dev.jrun.launcher.ring.ledger.RingLedger;
import dev.jrun.launcher.ring.member.MemberList;
import dev.jrun.launcher.ring.member.RingConfig;
import dev.jrun.launcher.ring.member.RingInfo;
import dev.jrun.launcher.ring.member.RpcClient;
import dev.jrun.launcher.ring.member.RpcMethod;
import dev.jrun.launcher.ring.server.RingView.Member;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Sockets;
import dev.jrun.scheduler.Schedulers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A command's connection to a running ring, through this host's member. Its calls run the loop until they are done. */
public final class RingClient {
    /** For a question that a member answers at once. */
    public static final long PROMPT_MILLIS = 4_000;

    /** Ranks have their grace, and then some may be slow to die. */
    private static final long LEAVE_MILLIS = 45_000;

    private static final long INFO_MILLIS = 10_000;

    private final RingInfo info;
    private final TcpContext network;

    RingClient(EventLoop loop, RingInfo info) {
        this.info = info;
        network = info.ringConfig().network(loop);
    }

    /** Null if this host has no member of that ring, in the caller's allocation. */
    public static @Nullable RingClient find(ProcessContext process, String name) {
        EventLoop loop = process.loop();
        String allocation = Schedulers.jobOf(process.environment());
        String title = RingConfig.title(name, allocation);
        int fd;
        try {
            fd = PrivateSocket.connect(RingConfig.socketName(name, allocation));
        } catch (Errno refusal) {
            if (refusal.code() == Errno.ECONNREFUSED) {
                return null;
            }
            throw new LaunchException("cannot reach the " + title + ": " + refusal.getMessage(), "");
        }
        int pid = Sockets.peerPid(fd);
        var channel = new FdChannel(loop, fd);
        String line = await(loop, then -> {
            Timers.Timer limit = loop.after(INFO_MILLIS, () -> {
                throw new LaunchException(
                        "this host's member of the " + title + " does not answer",
                        "If it is stopped, continue it: kill -CONT " + pid + ". Or end it: kill -KILL " + pid
                                + ", and then run jrun ring add " + Processes.hostName()
                                + " on another of the ring's hosts. Until then, jobs here run without the ring.");
            });
            Consumer<String> end = said -> {
                limit.cancel();
                channel.close();
                then.accept(said);
            };
            new FramedConnection(
                            channel, channel, null, new JsonLines(end, hungUp -> end.accept(hungUp ? "" : "garbled")))
                    .start();
        });
        if (line.isEmpty()) {
            return null;
        }
        RingInfo info;
        try {
            info = Json.readComplete(line, RingInfo.class);
        } catch (IOException unreadable) {
            throw new LaunchException(
                    "the " + title + " runs another version of jrun",
                    "Stop it with that version, or give a job --no-ring. Its member here has the pid " + pid + ".");
        }
        if (info.memberList().entries().isEmpty()) {
            throw new LaunchException("the " + title + " is still starting", "Wait for the command that starts it.");
        }
        return new RingClient(loop, info);
    }

    /** For a job that names no host and launches cold. Null if this host has no member of that ring. */
    public static @Nullable RingHosts hostsOf(ProcessContext process, String name) {
        RingClient ring = name.length() > RingArguments.MAX_NAME ? null : find(process, name);
        return ring == null ? null : ring.memberList().view().hosts();
    }

    /** For a job on the ring's hosts that launches cold. */
    public static SlotLedger ledgerOf(ProcessContext process, String name) {
        RingClient ring = require(process, name, ExitStatus.JRUN_FAILED);
        String keeperId = ring.memberList().keeperId(ring.ringConfig().home());
        return new RingLedger(ring.network, ring.info.ownId(), () -> keeperId, null);
    }

    /** Throws a {@link LaunchException} with this status if there is none. */
    public static RingClient require(ProcessContext process, String name, int status) {
        RingClient ring = find(process, name);
        if (ring == null) {
            throw new LaunchException(status, absence(process, name), "Start one with jrun ring start.");
        }
        return ring;
    }

    public static String absence(ProcessContext process, String name) {
        return "you have no " + RingConfig.title(name, Schedulers.jobOf(process.environment())) + " on "
                + Processes.hostName();
    }

    public RingConfig ringConfig() {
        return info.ringConfig();
    }

    /** The ring's members, as this host's member listed them when this client connected. */
    public MemberList memberList() {
        return info.memberList();
    }

    public Member own() {
        return memberList().entryOf(info.ownId()).member();
    }

    public String title() {
        return RingConfig.title(ringConfig().name(), ringConfig().allocation());
    }

    public <B, A> RpcClient.Answers<A> ask(List<Member> members, RpcMethod<B, A> method, B body, long limitMillis) {
        return await(network.loop(), then -> RpcClient.ask(network, members, method, body, limitMillis, then));
    }

    /** The network, for calls that run side by side. */
    public TcpContext network() {
        return network;
    }

    /** Tells these members to end their jobs and exit. Returns the members whose exit was not seen. */
    public List<Member> dismiss(List<Member> members) {
        var hungUp =
                ask(members, RpcMethod.LEAVE, RpcMethod.NOTHING, LEAVE_MILLIS).hungUp();
        return members.stream().filter(member -> !hungUp.contains(member)).toList();
    }

    /** Null if the message didn't come back. */
    public RpcMethod.@Nullable Trip sendRound(int laps, long limitMillis) {
        return ask(List.of(own()), RpcMethod.TRIP, laps, limitMillis).byMember().get(own());
    }

    public static <T> T await(EventLoop loop, Consumer<Consumer<T>> work) {
        var result = new ArrayList<T>();
        loop.execute(() -> work.accept(value -> {
            result.add(value);
            loop.stop(0);
        }));
        while (result.isEmpty()) {
            loop.run();
        }
        return result.getFirst();
    }
}
