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
public final class RingRehearsal {
    public static final String OTHER_HOST = "member.invalid";

    private RingRehearsal() {}

    /** Returns the ring's name, once it takes jobs. It lasts as long as the process. */
    public static String start(ProcessContext process) throws Errno {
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
        for (String host : List.of(home, OTHER_HOST)) {
            MemberHello hello = JsonLines.parse(
                    startMember(process, config, host.equals(home)).join(), MemberHello.class);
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
        return config.name();
    }

    private static CompletableFuture<String> startMember(
            ProcessContext process, RingConfig config, boolean takesCommands) {
        var hello = new CompletableFuture<String>();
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
                hello.complete(member.hello());
                var _ = loop.run();
            } catch (Errno | RuntimeException fault) {
                hello.completeExceptionally(fault);
            }
        });
        return hello;
    }
}
