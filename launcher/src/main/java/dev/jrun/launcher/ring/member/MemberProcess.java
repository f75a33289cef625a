package dev.jrun.launcher.ring.member;

import dev.jrun.launcher.base.error.DirectOutput;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.loop.FdChannel;
import dev.jrun.launcher.base.loop.PrivateSocket;
import dev.jrun.launcher.base.loop.Signals;
import dev.jrun.launcher.base.process.DaemonLauncher;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.launcher.base.process.ProcessInfo;
import dev.jrun.launcher.base.text.Json;
import dev.jrun.launcher.net.link.FramedConnection;
import dev.jrun.launcher.net.rpc.JsonLines;
import dev.jrun.launcher.net.tcp.AuthenticatedListener;
import dev.jrun.launcher.net.tcp.Connection;
import dev.jrun.launcher.net.tcp.TcpContext;
import dev.jrun.launcher.plan.binding.HardwareReport;
import dev.jrun.launcher.ring.server.RingView.Member;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Signal;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** jrun as a ring's member, as {@link DaemonLauncher} starts it: its sockets, and its way in and out of the ring. */
public final class MemberProcess {
    private static final int MAX_CONFIG_BYTES = 4096;

    /** How often a member looks whether its scheduler's job is still there. */
    private static final long ANCHOR_MILLIS = 1_000;

    private static final long LEAVE_MILLIS = 5_000;

    private final ProcessContext context;
    private final EventLoop loop;
    private final MemberConfig config;
    private final RingConfig ringConfig;
    private final TcpContext network;

    private final RpcServer rpcServer;
    private @Nullable FdChannel socket;
    private String ownId = "";

    /** Null until this process has joined a ring. */
    private @Nullable RingMember member;

    MemberProcess(ProcessContext context, MemberConfig config) {
        this.context = context;
        this.config = config;
        ringConfig = config.ringConfig();
        loop = context.loop();
        rpcServer = new RpcServer(loop);
        network = ringConfig.network(loop);
    }

    /** Answers requests from now on. Without {@code adviceIfTaken} it takes no commands from this host. */
    void listen(@Nullable String adviceIfTaken) throws Errno {
        socket = adviceIfTaken == null ? null : openSocket(adviceIfTaken);
        ownId = AuthenticatedListener.open(network, Processes.hostName(), this::admit)
                .contact()
                .text();
        rpcServer.on(RpcMethod.JOIN, this::join);
        rpcServer.on(RpcMethod.LEAVE, (_, _) -> leave());
        rpcServer.on(RpcMethod.ROLL_CALL, (_, reply) -> reply.accept(RpcMethod.NOTHING));
    }

    /** Until the member has joined, it also leaves if its starter closes stdin. */
    private void leaveWhenTold() throws Errno {
        Signals.deliver(loop, _ -> leave(), Signal.INT, Signal.TERM, Signal.HUP);
        var starter = new FdChannel(loop, Descriptors.duplicate(Descriptors.STDIN, 0));
        starter.onReadable(() -> {
            starter.close();
            if (member == null) {
                leave();
            }
        });
    }

    private void leaveWith(@Nullable ProcessInfo anchor, boolean endsRing) {
        loop.after(ANCHOR_MILLIS, () -> {
            if (anchor != null && anchor.isAlive()) {
                leaveWith(anchor, endsRing);
            } else if (endsRing && member != null) {
                // A starter such as lsrun isn't ended with the job, and neither is its task.
                List<Member> others = member.memberList().living().stream()
                        .filter(other -> !other.contact().equals(ownId))
                        .toList();
                RpcClient.ask(network, others, RpcMethod.LEAVE, RpcMethod.NOTHING, LEAVE_MILLIS, _ -> leave());
            } else {
                leave();
            }
        });
    }

    /** Returns the exit status. */
    public static int run(ProcessContext context, List<String> arguments) throws Errno {
        try {
            FileSystem.changeDirectory("/");
            MemberConfig config = readConfig();
            String adviceIfTaken = MemberTakeover.request(context.loop(), config);
            var process = new MemberProcess(context, config);
            process.listen(adviceIfTaken);
            process.leaveWhenTold();
            if (arguments.size() > 2) {
                process.leaveWith(
                        ProcessInfo.of(Integer.parseInt(arguments.get(2))),
                        arguments.get(1).equals(DaemonLauncher.SCRIPT));
            }
            if (config.ringConfig().ownerPid() != 0
                    && config.ringConfig().home().equals(Processes.hostName())) {
                process.leaveWith(ProcessInfo.of(config.ringConfig().ownerPid()), true);
            }
            DirectOutput.print(DaemonLauncher.READY + process.hello() + "\n");
        } catch (LaunchException fault) {
            DirectOutput.print(fault.message() + "\n" + fault.hint() + "\n");
            return fault.status();
        }
        // This copy stays open and unused, so that whoever holds its other end sees the member's exit.
        var _ = Descriptors.duplicate(Descriptors.STDOUT, 0);
        int nothing = FileSystem.openNull();
        for (int fd = Descriptors.STDIN; fd <= Descriptors.STDERR; fd++) {
            Descriptors.redirect(fd, nothing);
        }
        Descriptors.close(nothing);
        return context.loop().run();
    }

    String hello() {
        return Json.write(new MemberHello(
                Processes.hostName(),
                ownId,
                Runtime.getRuntime().maxMemory(),
                HardwareReport.countGpus(context.environment())));
    }

    private static MemberConfig readConfig() throws Errno {
        String line = ByteText.of(Descriptors.readBlocking(Descriptors.STDIN, MAX_CONFIG_BYTES));
        try {
            return Json.readComplete(line, MemberConfig.class);
        } catch (IOException garbled) {
            throw new LaunchException(DaemonLauncher.FLAG + " is for jrun's own use", "Run jrun ring start.");
        }
    }

    /** Binding the socket's name also keeps out a second member of this ring on this host. */
    private FdChannel openSocket(String adviceIfTaken) throws Errno {
        try {
            return PrivateSocket.listen(
                    loop, RingConfig.socketName(ringConfig.name(), ringConfig.allocation()), this::acceptLocal);
        } catch (Errno refusal) {
            if (refusal.code() != Errno.EADDRINUSE) {
                throw refusal;
            }
            throw new LaunchException(
                    Processes.hostName() + " already has a member of a "
                            + RingConfig.title(ringConfig.name(), ringConfig.allocation()),
                    adviceIfTaken);
        }
    }

    private void acceptLocal(int fd) {
        new LocalConnection(new FdChannel(loop, fd)).start();
    }

    /** A connection to the member's Unix socket. A command only reads, and only a {@link MemberTakeover} writes. */
    private final class LocalConnection {
        private final FramedConnection connection;
        private boolean isTakeover;

        LocalConnection(FdChannel channel) {
            connection = new FramedConnection(channel, channel, null, new JsonLines(this::asked, _ -> ended()));
        }

        void start() {
            connection
                    .start()
                    .send(JsonLines.of(
                            new RingInfo(ringConfig, ownId, member == null ? MemberList.EMPTY : member.memberList())));
        }

        private void ended() {
            if (!isTakeover && member != null) {
                member.noteCommand();
            }
        }

        private void asked(String line) {
            isTakeover = true;
            MemberConfig newMember = JsonLines.parse(line, MemberConfig.class);
            if (member == null || newMember.ringConfig().equals(ringConfig)) {
                answer(false);
            } else {
                member.checkAbandoned(newMember.commandHost(), this::answer);
            }
        }

        private void answer(boolean givesWay) {
            if (givesWay) {
                leave();
            } else {
                connection.send(JsonLines.of(RpcMethod.NOTHING));
            }
        }
    }

    private void admit(Connection caller, String service) {
        if (member == null || !member.takes(caller, service)) {
            rpcServer.serve(caller, service);
        }
    }

    private void join(MemberList memberList, Consumer<String> reply) {
        try {
            if (member == null) {
                var joining = new RingMember(context, config, network, ownId, memberList);
                if (socket != null) {
                    joining.serveClients();
                }
                member = joining;
                joining.join(memberList, rpcServer);
            }
            reply.accept("");
        } catch (LaunchException | Errno fault) {
            reply.accept(String.valueOf(fault.getMessage()));
        }
    }

    /** Closes the socket first, so that its name is free before anyone sees this process exit. */
    void leave() {
        Objects.requireNonNull(socket).close();
        if (member == null) {
            loop.stop(ExitStatus.SUCCESS);
        } else {
            member.leave();
        }
    }
}
