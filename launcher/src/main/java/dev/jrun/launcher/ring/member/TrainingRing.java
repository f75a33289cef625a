package dev.jrun.launcher.ring.member;

import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.launcher.base.text.Json;
import dev.jrun.launcher.net.rpc.JsonLines;
import dev.jrun.launcher.net.tcp.TcpContext;
import dev.jrun.launcher.plan.job.JobSettings;
import dev.jrun.launcher.ring.server.RingView;
import dev.jrun.posix.RandomBytes;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Processes;
import dev.jrun.scheduler.Host;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * For the run that fills the AOT cache: a ring of two members in this process, on loopback. The second stands for another host.
 * A member would otherwise spend its first jobs loading classes.
 */
public final class TrainingRing {
    private static final String OTHER_HOST = "member.invalid";

    private static final long LEAVE_MILLIS = 5_000;

    private final String name;
    private final Started home;

    private record Started(String hello, MemberProcess member, EventLoop loop, Thread thread) {}

    private TrainingRing(String name, Started home) {
        this.name = name;
        this.home = home;
    }

    public String name() {
        return name;
    }

    /** Any jrun of this user's may have reached the ring, and must have its answer before this process exits. */
    public void stop() throws InterruptedException {
        home.loop().execute(home.member()::leave);
        home.thread().join(LEAVE_MILLIS);
    }

    /** Returns once the ring takes jobs. */
    public static TrainingRing start(ProcessContext process) throws Errno {
        String home = Processes.hostName();
        var config = new RingConfig(
                "training-" + RandomBytes.hex(4),
                "",
                HexFormat.of().formatHex(TcpContext.newSecret()),
                new JobSettings.Ports("lo", 0, 0),
                1,
                home,
                0);
        var members = new ArrayList<MemberRecord>();
        var started = new ArrayList<Started>();
        for (String host : List.of(home, OTHER_HOST)) {
            started.add(startMember(process, config, host.equals(home)).join());
            MemberHello hello = JsonLines.parse(started.getLast().hello(), MemberHello.class);
            members.add(MemberRecord.of(
                    new RingView.Member(new Host(host), host, 2, hello.contact(), true, hello.heapBytes(), 0),
                    members.size()));
        }
        var memberList = new MemberList(members);
        RpcClient.ask(
                config.network(process.loop()),
                memberList.living(),
                RpcMethod.JOIN,
                memberList,
                10_000,
                _ -> process.loop().stop(0));
        var _ = process.loop().run();
        return new TrainingRing(config.name(), started.getFirst());
    }

    private static CompletableFuture<Started> startMember(
            ProcessContext process, RingConfig config, boolean takesCommands) {
        var hello = new CompletableFuture<Started>();
        Thread.ofPlatform().daemon().start(() -> {
            try {
                var loop = new EventLoop();
                var context = new ProcessContext(
                        loop,
                        process.spawner().ofJob(loop, process.spawner().openFileLimit(), null),
                        process.environment(),
                        process.jrunPath(),
                        null);
                var member = new MemberProcess(
                        context,
                        JsonLines.parse(Json.write(new MemberConfig(config, config.home())), MemberConfig.class));
                member.listen(takesCommands ? "" : null);
                hello.complete(new Started(member.hello(), member, loop, Thread.currentThread()));
                var _ = loop.run();
            } catch (Errno | RuntimeException fault) {
                hello.completeExceptionally(fault);
            }
        });
        return hello;
    }
}
