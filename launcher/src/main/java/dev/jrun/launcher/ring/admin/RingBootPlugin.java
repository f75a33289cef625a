package dev.jrun.launcher.ring.admin;

import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.loop.PrivateSocket;
import dev.jrun.launcher.base.process.DaemonLauncher;
import dev.jrun.launcher.base.text.Json;
import dev.jrun.launcher.control.coordinator.JobPlugin;
import dev.jrun.launcher.control.run.JobRunner;
import dev.jrun.launcher.net.rpc.JsonLines;
import dev.jrun.launcher.net.tcp.ListenerAddress;
import dev.jrun.launcher.net.tcp.TcpContext;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.ring.member.MemberConfig;
import dev.jrun.launcher.ring.member.MemberHello;
import dev.jrun.launcher.ring.member.MemberList;
import dev.jrun.launcher.ring.member.RingConfig;
import dev.jrun.launcher.ring.member.RpcClient;
import dev.jrun.launcher.ring.member.RpcMethod;
import dev.jrun.launcher.ring.server.RingView.Member;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.scheduler.Host;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Follows the job that brings new members to their hosts. Once its agents are ready each starts a member, and when all
 * of those have joined, the ranks run, and do nothing. Owned by the loop's thread.
 */
final class RingBootPlugin implements JobPlugin {
    private static final long START_MILLIS = 60_000;
    private static final long JOIN_MILLIS = 30_000;

    private final JobRunner runner;
    private final JobSpec job;
    private final RingConfig ringConfig;
    private final TcpContext network;
    private final boolean needsOwnHost;
    private final Function<List<Member>, MemberList> withNewMembers;
    private final List<Member> newMembers = new ArrayList<>();
    private MemberList memberList = MemberList.EMPTY;
    private @Nullable Failure failure;
    private boolean ending;

    /** {@code withNewMembers} gives the member list once the new members are added. */
    RingBootPlugin(
            JobRunner runner,
            JobSpec job,
            RingConfig ringConfig,
            boolean needsOwnHost,
            Function<List<Member>, MemberList> withNewMembers) {
        this.runner = runner;
        this.job = job;
        this.ringConfig = ringConfig;
        this.needsOwnHost = needsOwnHost;
        this.withNewMembers = withNewMembers;
        network = ringConfig.network(runner.process().loop());
        runner.startsRing();
    }

    /** The new members that have started, whether or not they joined. */
    List<Member> newMembers() {
        return newMembers;
    }

    MemberList memberList() {
        return memberList;
    }

    @Override
    public void ready(JobContext context, Runnable go) {
        String memberConfig =
                Json.write(new MemberConfig(ringConfig, runner.caller().hostName()));
        context.queries().ask(new StartMemberQuery(memberConfig, ringConfig.allocation()), START_MILLIS, answers -> {
            for (int host = 0; host < job.hosts().size(); host++) {
                String said = answers.byHost().getOrDefault(host, answers.faultOf(host));
                take(job.hosts().get(host), job.slots().get(host), true, said);
            }
            if (needsOwnHost && failure == null && !ending && !isOwnHostTaken()) {
                DaemonLauncher.start(runner.process(), memberConfig, ringConfig.allocation(), false, said -> {
                    take(new Host(runner.caller().hostName()), 0, false, said);
                    join(context, go);
                });
            } else {
                join(context, go);
            }
        });
    }

    /** Only the socket can tell, since a list may name this host by any alias or address. */
    private boolean isOwnHostTaken() {
        try {
            Descriptors.close(PrivateSocket.connect(RingConfig.socketName(ringConfig.name(), ringConfig.allocation())));
            return newMembers.stream()
                    .anyMatch(member -> member.hostName().equals(runner.caller().hostName()));
        } catch (Errno nobody) {
            return false;
        }
    }

    private void take(Host host, int slots, boolean named, String said) {
        List<String> lines = said.lines().filter(line -> !line.isEmpty()).toList();
        if (!lines.isEmpty() && lines.getLast().startsWith(DaemonLauncher.READY)) {
            MemberHello newMember =
                    JsonLines.parse(lines.getLast().substring(DaemonLauncher.READY.length()), MemberHello.class);
            newMembers.add(new Member(
                    host,
                    newMember.hostName(),
                    slots,
                    newMember.contact(),
                    named,
                    newMember.heapBytes(),
                    newMember.gpuCount()));
        } else if (failure == null) {
            String problem = "cannot start a member on " + host.name();
            failure = lines.size() == 2
                    ? Failure.ofJrun(problem + ": " + lines.getFirst(), lines.getLast())
                    : new Failure(ExitStatus.JRUN_FAILED, problem, lines, "");
        }
    }

    private void join(JobContext context, Runnable go) {
        if (failure != null) {
            context.fail(failure);
        }
        if (ending) {
            return;
        }
        memberList = withNewMembers.apply(newMembers);
        RpcClient.ask(network, newMembers, RpcMethod.JOIN, memberList, JOIN_MILLIS, answers -> {
            for (Member member : newMembers) {
                String refusal = answers.byMember().get(member);
                if (refusal == null) {
                    context.fail(
                            Failure.ofJrun(
                                    "cannot reach the member on "
                                            + member.host().name() + ", at "
                                            + ListenerAddress.parse(member.contact())
                                                    .describe(),
                                    "Choose the network with --iface. If a firewall is in the way, give its open ports with --port-range."));
                    return;
                } else if (!refusal.isEmpty()) {
                    context.fail(Failure.ofJrun("the member on " + member.host().name() + " failed: " + refusal, ""));
                    return;
                }
            }
            if (!ending) {
                runner.keepStarters();
                go.run();
            }
        });
    }

    @Override
    public void ending(JobContext context, @Nullable Failure cause) {
        ending = true;
    }
}
