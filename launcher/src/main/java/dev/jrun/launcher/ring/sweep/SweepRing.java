package dev.jrun.launcher.ring.sweep;

import dev.jrun.launcher.base.error.DirectOutput;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.cli.command.RingArguments;
import dev.jrun.launcher.cli.command.SweepArguments;
import dev.jrun.launcher.cli.options.ExcludedHosts;
import dev.jrun.launcher.cli.parse.JobWords;
import dev.jrun.launcher.cli.parse.Option;
import dev.jrun.launcher.cli.parse.Parser;
import dev.jrun.launcher.cli.placement.LocalTopology;
import dev.jrun.launcher.control.batch.HostLedger;
import dev.jrun.launcher.control.run.JobRunner;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.RingAvailability;
import dev.jrun.launcher.plan.job.RingHosts;
import dev.jrun.launcher.plan.placement.HostNames;
import dev.jrun.launcher.plan.slots.Share;
import dev.jrun.launcher.plan.slots.SlotLedger;
import dev.jrun.launcher.ring.admin.RingAdmin;
import dev.jrun.launcher.ring.admin.RingClient;
import dev.jrun.launcher.ring.member.MemberRecord;
import dev.jrun.launcher.ring.member.RpcMethod;
import dev.jrun.launcher.ring.server.RingView;
import dev.jrun.posix.RandomBytes;
import dev.jrun.posix.libc.Affinity;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Processes;
import dev.jrun.scheduler.Host;
import dev.jrun.scheduler.HostSlots;
import dev.jrun.scheduler.Schedulers;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The ring that a sweep's tasks run on: the user's, or a private one. Its calls may run the loop. */
final class SweepRing {
    /** How long a private ring's members stay without the sweep's host. */
    private static final long IDLE_MILLIS = 60_000;

    private static final long PAUSE_NANOS = 100_000_000;
    private static final int TRIES_BEFORE_NOTICE = 50;

    private final JobRunner runner;
    private final String name;

    /** Null for the user's ring. */
    private final @Nullable JobSpec start;

    private RingHosts hosts;
    private JobWords optionsOfTasks = JobWords.NONE;
    private Predicate<Host> excluded = _ -> false;
    private @Nullable HostLedger allocation;
    private @Nullable RingClient client;

    private SweepRing(JobRunner runner, String name, @Nullable JobSpec start, RingHosts hosts) {
        this.runner = runner;
        this.name = name;
        this.start = start;
        this.hosts = hosts;
    }

    /** Starts nothing. */
    static SweepRing choose(SweepArguments arguments, JobRunner runner) throws Errno {
        CallerContext caller = runner.caller();
        String named = arguments.ring() != null
                ? arguments.ring()
                : caller.environment().getOrDefault(RingAvailability.NAME_VARIABLE, "");
        String name = RingArguments.checkedName(named.isEmpty() ? RingAvailability.DEFAULT_NAME : named, "--ring");
        JobWords hostArguments = arguments.hostArguments();
        boolean movesOffRing = !hostArguments
                .keeping(option -> option != Option.EXCLUDE && option != Option.FANOUT)
                .options()
                .isEmpty();
        if (arguments.ring() != null && movesOffRing) {
            throw new LaunchException(
                    "a sweep on the ring " + name + " has that ring's hosts",
                    "Leave out --ring or " + hostArguments.words().getFirst() + ".");
        }
        if (!movesOffRing) {
            RingClient ring = arguments.ring() == null
                    ? RingClient.find(runner.process(), name)
                    : RingClient.require(runner.process(), name, ExitStatus.JRUN_FAILED);
            if (ring != null) {
                var users = new SweepRing(
                        runner, name, null, withCores(ring.memberList().view().hosts(), caller));
                users.optionsOfTasks = hostArguments;
                users.excluded = new ExcludedHosts(
                        Parser.parse(hostArguments.words(), caller).options(), caller)::contains;
                return users;
            }
        }
        String own = "sweep-" + RandomBytes.hex(6);
        JobSpec job = new RingArguments(
                        RingArguments.Verb.START,
                        own,
                        false,
                        IDLE_MILLIS,
                        "",
                        hostArguments
                                .keeping(option -> option != Option.NO_RING)
                                .words())
                .job(List.of(), caller, DirectOutput::say);
        var entries = new ArrayList<HostSlots>();
        for (int host = 0; host < job.hosts().size(); host++) {
            entries.add(new HostSlots(
                    job.hosts().get(host),
                    job.slots().get(host) == 0
                            ? HostSlots.UNSTATED
                            : job.slots().get(host)));
        }
        RingHosts hosts = withCores(new RingHosts(entries, List.of(), false, Map.of()), caller);
        // With a stated count, no task has to count the cores again.
        return new SweepRing(
                runner,
                own,
                entries.size() == 1
                        ? job.withSlots(
                                List.of(Math.max(0, hosts.living().getFirst().slots())))
                        : job,
                hosts);
    }

    /** This host alone has a slot for each core. */
    private static RingHosts withCores(RingHosts hosts, CallerContext caller) {
        if (!hosts.isOnly(new HostNames(caller.hostName())::isLauncherHost)) {
            return hosts;
        }
        Host own = hosts.living().getFirst().host();
        int cores = new LocalTopology(caller, Map.of(), List.of()).processorCount(own, false);
        return new RingHosts(List.of(new HostSlots(own, cores)), List.of(), false, hosts.gpus());
    }

    String name() {
        return name;
    }

    /** On the user's ring, options such as --exclude go to each task. */
    JobWords optionsOfTasks() {
        return optionsOfTasks;
    }

    /** The ring, as a member would show it to a task. */
    RingAvailability asSeenByTasks() {
        var names = new HostNames(runner.caller().hostName());
        Set<String> keys = hosts.living().stream()
                .map(entry -> names.machineKey(entry.host()))
                .collect(Collectors.toSet());
        return new RingAvailability.Warm(name, hosts, host -> keys.contains(names.machineKey(host)));
    }

    List<String> lostHosts() {
        return hosts.lost().stream().map(entry -> entry.host().name()).toList();
    }

    /** What each host that the tasks may use had at the last refresh. */
    Map<String, Share> room() {
        var room = new HashMap<String, Share>();
        for (HostSlots host : hosts.living()) {
            String hostName = host.host().name();
            if (!excluded.test(host.host())) {
                room.merge(
                        hostName,
                        new Share(Math.max(1, host.slots()), hosts.gpus().getOrDefault(hostName, 0)),
                        Share::plus);
            }
        }
        return room;
    }

    /** Returns the exit status, which is 0 if the ring is up. */
    int start() throws Errno {
        if (start == null) {
            return ExitStatus.SUCCESS;
        }
        awaitSlots();
        // Starting a member on this host changes both, and the tasks must have the caller's.
        BitSet cpus = Affinity.of(0);
        int status = new RingAdmin(runner).start(name, start, IDLE_MILLIS, Processes.pid());
        Affinity.setForThisThread(cpus);
        FileSystem.changeDirectory(runner.caller().absolute("."));
        return status;
    }

    /** In an allocation a private ring takes all of its slots, as one job with --wait would. A sweep that a rank has started is inside such a job. */
    private void awaitSlots() {
        Map<String, String> environment = runner.caller().environment();
        String job = Schedulers.jobOf(environment);
        if (job.isEmpty() || environment.containsKey("JRUN_JOB_ID")) {
            return;
        }
        var claim = new HashMap<String, Share>();
        hosts.living().forEach(host -> claim.put(host.host().name(), new Share(Math.max(1, host.slots()), 0)));
        var ledger = new HostLedger(job);
        allocation = ledger;
        for (int tries = 1; ; tries++) {
            SlotLedger.Reply reply =
                    ledger.ask(new SlotLedger.Request(claim, claim, false, SlotLedger.Otherwise.QUEUE));
            if (reply != null && reply.granted()) {
                return;
            }
            if (tries == TRIES_BEFORE_NOTICE) {
                DirectOutput.say(List.of("waiting for the allocation's other jobs to free its slots"));
            }
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }

    /** Asks this host's member who is in the ring now, and returns their ids. Throws a {@link LaunchException} if no task can run. */
    Set<String> refresh() {
        client = RingClient.find(runner.process(), name);
        if (client == null) {
            throw new LaunchException("the ring's member on " + runner.caller().hostName() + " has ended", "");
        }
        hosts = withCores(client.memberList().view().hosts(), runner.caller());
        return client.memberList().living().stream()
                .map(RingView.Member::contact)
                .collect(Collectors.toUnmodifiableSet());
    }

    /** Whether every member that counted as living at the last refresh answers. */
    boolean allAnswer() {
        RingClient ring = Objects.requireNonNull(client);
        List<RingView.Member> living = ring.memberList().living();
        return ring.ask(living, RpcMethod.LOAD, RpcMethod.NOTHING, RingClient.PROMPT_MILLIS)
                        .byMember()
                        .size()
                == living.size();
    }

    /** Ends a private ring. */
    void stop() {
        RingClient ring = start == null ? null : RingClient.find(runner.process(), name);
        ring = ring == null && start != null ? client : ring;
        if (ring != null) {
            // A member that is out of reach ends by itself.
            var _ = ring.dismiss(ring.memberList().listed().stream()
                    .map(MemberRecord::member)
                    .toList());
        }
        if (allocation != null) {
            allocation.close();
        }
    }
}
