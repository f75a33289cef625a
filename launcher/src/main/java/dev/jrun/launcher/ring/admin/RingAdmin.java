package dev.jrun.launcher.ring.admin;

import dev.jrun.launcher.base.error.DirectOutput;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.control.console.Console;
import dev.jrun.launcher.control.run.JobRunner;
import dev.jrun.launcher.net.tcp.TcpContext;
import dev.jrun.launcher.plan.job.JobSettings;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.placement.HostNames;
import dev.jrun.launcher.ring.member.MemberList;
import dev.jrun.launcher.ring.member.MemberRecord;
import dev.jrun.launcher.ring.member.RingConfig;
import dev.jrun.launcher.ring.member.RingInfo;
import dev.jrun.launcher.ring.member.RpcMethod;
import dev.jrun.launcher.ring.server.RingView.Member;
import dev.jrun.posix.libc.Errno;
import dev.jrun.scheduler.Host;
import dev.jrun.scheduler.Schedulers;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Starts and ends members. Each method returns the exit status, or throws a {@link LaunchException}. */
public final class RingAdmin {
    private static final long CLOSE_QUEUE_MILLIS = 1_000;

    private final JobRunner runner;
    private final HostNames names;

    public RingAdmin(JobRunner runner) {
        this.runner = runner;
        names = new HostNames(runner.caller().hostName());
    }

    /** The job is from {@code RingArguments}. */
    public int start(String name, JobSpec job, long idleMillis) throws Errno {
        return start(name, job, idleMillis, 0);
    }

    /** {@code ownerPid} is not 0 for a private ring, which ends with that process and starts without a word. */
    public int start(String name, JobSpec job, long idleMillis, int ownerPid) throws Errno {
        RingClient running = RingClient.find(runner.process(), name);
        if (running != null) {
            throw new LaunchException(
                    "the " + running.title() + " is already running, on "
                            + hostsOf(running.memberList().living()),
                    "Change it with jrun ring add or remove, end it with jrun ring stop, or give another --name.");
        }
        var ringConfig = new RingConfig(
                name,
                Schedulers.jobOf(runner.caller().environment()),
                HexFormat.of().formatHex(TcpContext.newSecret()),
                job.settings().ports(),
                idleMillis,
                runner.caller().hostName(),
                ownerPid);
        int status = addMembers(job, ringConfig, MemberList.EMPTY, List.of());
        if (status == ExitStatus.SUCCESS && ownerPid == 0) {
            RingWarmUp.run(runner, name);
        }
        return status;
    }

    /** {@code jobOn} gives the job for the hosts, given the members that the ring has or had. */
    public int add(RingClient ring, Function<List<Member>, JobSpec> jobOn) throws Errno {
        MemberList memberList = largestView(ring);
        JobSpec job = jobOn.apply(
                memberList.listed().stream().map(MemberRecord::member).toList());
        var replaced = new ArrayList<Member>();
        job.hosts().forEach(host -> replaced.addAll(membersOn(host, memberList)));
        // A member that died a moment ago may still count as living.
        var answering = ring.ask(
                        replaced.stream().filter(memberList.living()::contains).toList(),
                        RpcMethod.LOAD,
                        RpcMethod.NOTHING,
                        RingClient.PROMPT_MILLIS)
                .byMember();
        if (answering.size() == job.hosts().size() && haveRejoined(job, memberList)) {
            return DirectOutput.print(RingReport.summary(ring.title(), memberList));
        }
        for (Member member : answering.keySet()) {
            if (member.named()) {
                throw new LaunchException(
                        member.host().name() + " is already a member of the " + ring.title(),
                        "To replace it, run jrun ring remove first.");
            }
        }
        var _ = ring.dismiss(replaced);
        List<Member> lostMembers = replaced.stream()
                .filter(member -> !member.named() && !answering.containsKey(member))
                .toList();
        return addMembers(job, ring.ringConfig(), memberList, lostMembers);
    }

    /** Whether every host came back by itself as it is asked for, so that a script which mends a ring needn't race with that. */
    private boolean haveRejoined(JobSpec job, MemberList memberList) {
        return IntStream.range(0, job.hosts().size())
                .allMatch(host -> memberList.entries().stream()
                        .anyMatch(entry -> entry.isLiving()
                                && entry.incarnation() > 0
                                && entry.member().named()
                                && entry.member().slots() == job.slots().get(host)
                                && isOn(job.hosts().get(host), entry.member())));
    }

    /** A member that was cut off has lost the others, which may well have gone on together. */
    private static MemberList largestView(RingClient ring) {
        if (!ring.memberList().isCutOff()) {
            return ring.memberList();
        }
        var views = new ArrayList<>(List.of(ring.memberList()));
        views.addAll(ring.ask(
                        ring.memberList().members(MemberRecord.State.LOST),
                        RpcMethod.MEMBER_LIST,
                        RpcMethod.NOTHING,
                        RingClient.PROMPT_MILLIS)
                .byMember()
                .values());
        return views.stream()
                .max(Comparator.comparingInt(view -> view.living().size()))
                .orElseThrow();
    }

    private int addMembers(JobSpec job, RingConfig ringConfig, MemberList before, List<Member> lostMembers)
            throws Errno {
        checkEndsWithAllocation(job, ringConfig);
        var boot = new RingBootPlugin(
                runner,
                job,
                ringConfig,
                before.entries().isEmpty(),
                newMembers -> withNewMembers(
                        before,
                        newMembers.stream()
                                .map(member -> inOldRole(member, lostMembers))
                                .toList()));
        var console = new Console(
                runner.process().loop(), job, runner.client(), runner.caller().environment());
        int status = runner.run(job, console, List.of(boot));
        var ring = new RingClient(runner.process().loop(), new RingInfo(ringConfig, "", boot.memberList()));
        if (status != ExitStatus.SUCCESS) {
            var _ = ring.dismiss(boot.newMembers());
            return status;
        }
        List<Member> living = boot.memberList().living();
        tell(ring, living.stream().filter(before.living()::contains).toList(), boot.memberList());
        return ringConfig.ownerPid() != 0
                ? ExitStatus.SUCCESS
                : DirectOutput.print(RingReport.summary(ring.title(), boot.memberList()));
    }

    private static void checkEndsWithAllocation(JobSpec job, RingConfig ringConfig) {
        JobSettings settings = job.settings();
        boolean logsIn = job.hosts().size() > (job.launcherHost() < 0 ? 0 : 1);
        if (!ringConfig.allocation().isEmpty() && settings.scheduler().isEmpty() && logsIn) {
            throw new LaunchException(
                    "members that a login starts would outlive the job " + ringConfig.allocation(),
                    "Let the scheduler start them: run this from the job's script or shell, without --launcher.");
        }
    }

    /** A host that only started the ring is often a login host. Unless it is given slots, no job spreads onto it now either. */
    private Member inOldRole(Member member, List<Member> lostMembers) {
        boolean entrance = member.slots() == 0 && lostMembers.stream().anyMatch(lost -> isOn(member.host(), lost));
        return entrance
                ? new Member(
                        member.host(),
                        member.hostName(),
                        0,
                        member.contact(),
                        false,
                        member.heapBytes(),
                        member.gpuCount())
                : member;
    }

    /** A host that comes back has its old place. */
    private MemberList withNewMembers(MemberList before, List<Member> newMembers) {
        var news = new ArrayList<MemberRecord>();
        int next = before.entries().isEmpty() ? 0 : before.entries().getLast().position() + 1;
        for (Member member : newMembers) {
            List<MemberRecord> former = before.listed().stream()
                    .filter(entry -> isOn(member.host(), entry.member()))
                    .toList();
            former.forEach(entry -> news.add(entry.gone(MemberRecord.State.LEFT)));
            news.add(MemberRecord.of(
                    member, former.isEmpty() ? next++ : former.getFirst().position()));
        }
        return before.with(news);
    }

    public int remove(RingClient ring, List<Host> hosts) {
        var leavers = new ArrayList<Member>();
        for (Host host : hosts) {
            List<Member> found = membersOn(host, ring.memberList());
            if (found.isEmpty()) {
                throw new LaunchException(
                        host.name() + " is not a member of the " + ring.title(), "jrun ring status lists them.");
            }
            found.stream().filter(member -> !leavers.contains(member)).forEach(leavers::add);
        }
        List<Member> unreached = ring.dismiss(leavers);
        MemberList after = ring.memberList()
                .with(leavers.stream()
                        .map(member ->
                                ring.memberList().entryOf(member.contact()).gone(MemberRecord.State.LEFT))
                        .toList());
        tell(ring, after.living(), after);
        mention(ring, unreached);
        return DirectOutput.print(RingReport.summary(ring.title(), after));
    }

    public int stop(RingClient ring) {
        List<Member> members = largestView(ring).with(ring.memberList().entries()).listed().stream()
                .map(MemberRecord::member)
                .toList();
        var _ = ring.ask(ring.memberList().living(), RpcMethod.CLOSE_QUEUE, RpcMethod.NOTHING, CLOSE_QUEUE_MILLIS);
        mention(ring, ring.dismiss(members));
        return ExitStatus.SUCCESS;
    }

    /** The links would spread it too, but a moment after the command has returned. */
    private static void tell(RingClient ring, List<Member> members, MemberList memberList) {
        var news = new MemberList(memberList.entries().stream()
                .filter(entry -> entry.state() != MemberRecord.State.LOST)
                .toList());
        var _ = ring.ask(members, RpcMethod.LEARN, news, RingClient.PROMPT_MILLIS);
    }

    private static void mention(RingClient ring, List<Member> unreached) {
        if (!unreached.isEmpty()) {
            boolean mayGoOn = 2 * unreached.size() > ring.memberList().listed().size();
            DirectOutput.say(List.of("could not reach a member on " + hostsOf(unreached)
                    + (mayGoOn
                            ? "; if they go on as a ring without this host, run jrun ring stop on one of them"
                            : "; one that still runs there ends when it has been cut off and idle for "
                                    + Format.seconds(ring.ringConfig().idleMillis())
                                    + (ring.ringConfig().allocation().isEmpty()
                                            ? ", but where you have used jrun it needs jrun ring stop"
                                            : ""))));
        }
    }

    private List<Member> membersOn(Host host, MemberList memberList) {
        return memberList.listed().stream()
                .map(MemberRecord::member)
                .filter(member -> isOn(host, member))
                .toList();
    }

    /** By the name that it was given, or else by its own. */
    private boolean isOn(Host host, Member member) {
        String key = names.machineKey(host);
        return key.equals(names.machineKey(member.host()))
                || key.equals(names.machineKey(new Host(member.hostName())))
                || key.equalsIgnoreCase(HostNames.firstLabel(member.hostName()));
    }

    private static String hostsOf(List<Member> members) {
        return Format.some(members.stream().map(member -> member.host().name()).toList());
    }
}
