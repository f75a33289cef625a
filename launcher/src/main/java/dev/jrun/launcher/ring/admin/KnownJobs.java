package dev.jrun.launcher.ring.admin;

import dev.jrun.launcher.base.error.DirectOutput;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.loop.PrivateSocket;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.control.socket.ControlClient;
import dev.jrun.launcher.control.socket.ControlClient.End;
import dev.jrun.launcher.control.socket.ControlReply;
import dev.jrun.launcher.control.socket.ControlRequest;
import dev.jrun.launcher.control.socket.ControlRequest.Verb;
import dev.jrun.launcher.control.socket.ControlSocket;
import dev.jrun.launcher.control.socket.JobNames;
import dev.jrun.launcher.control.socket.JobStatus;
import dev.jrun.launcher.control.terminal.DebugQuery;
import dev.jrun.launcher.ring.member.RingConfig;
import dev.jrun.launcher.ring.member.RpcClient;
import dev.jrun.launcher.ring.member.RpcMethod;
import dev.jrun.launcher.ring.server.RingView.Member;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Signal;
import dev.jrun.scheduler.Schedulers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that a command can reach: this host's by their sockets, and those of a ring's other hosts by way of the
 * members there. Its calls run the loop until they are done.
 */
public final class KnownJobs {
    /** A member gives up on a silent job by itself. This is for one that falls silent too. */
    private static final long DESCRIPTION_MILLIS = 10_000;

    /** A kill lasts as long as the job's grace. */
    private static final long REQUEST_MILLIS = 600_000;

    /** The member on the host where a job was started. */
    public record Relay(RingClient ring, Member member) {}

    /** {@code relay} is null for one of this host's. */
    public record Job(JobNames names, @Nullable Relay relay) {
        public String id() {
            return names.id();
        }

        String hostName() {
            return relay == null ? Processes.hostName() : relay.member().hostName();
        }
    }

    /** What came of a request. */
    public record Answer(Job job, ControlClient.Result result) {
        public boolean isGone() {
            return result.end() == End.GONE;
        }

        public JobStatus status() {
            JobStatus status = result.reply() == null ? null : result.reply().status();
            String state = result.end() == End.STOPPED ? "stopped" : "unresponsive";
            return status != null ? status : JobStatus.unanswered(job.names(), state, job.hostName(), result.pid());
        }

        /** Throws a {@link LaunchException} unless the request was carried out. */
        public ControlReply replyOrThrow() {
            ControlReply reply = result.reply();
            if (reply == null) {
                throw failure();
            }
            if (!reply.refusal().isEmpty()) {
                throw new LaunchException("job " + job.id() + " can't do that: " + reply.refusal(), "");
            }
            return reply;
        }

        private LaunchException failure() {
            String name = "job " + job.id();
            String process = result.pid() + (job.relay() == null ? "" : " on " + job.hostName());
            return switch (result.end()) {
                case GONE -> new LaunchException(name + " ended before it could answer", "");
                case STOPPED ->
                    new LaunchException(name + " is stopped", "Continue it with fg, or kill -CONT " + process + ".");
                case SILENT ->
                    new LaunchException(
                            name + " does not answer", result.pid() > 0 ? "Its jrun is pid " + process + "." : "");
                case GARBLED, ANSWERED ->
                    new LaunchException("cannot read the answer of " + name, "Use the jrun that started it.");
            };
        }
    }

    private final EventLoop loop;
    private final Supplier<List<RingClient>> rings;
    private boolean askedOthers;

    private KnownJobs(EventLoop loop, Supplier<List<RingClient>> rings) {
        this.loop = loop;
        this.rings = rings;
    }

    public static KnownJobs in(RingClient ring) {
        return new KnownJobs(ring.network().loop(), () -> List.of(ring));
    }

    /** Every ring of the caller's allocation that has a member here, whatever its name. */
    static KnownJobs inEveryRing(ProcessContext process) {
        return new KnownJobs(process.loop(), () -> ringsHere(process));
    }

    /** A ring that is out of order must not keep the user from this host's jobs. */
    private static List<RingClient> ringsHere(ProcessContext process) {
        var rings = new ArrayList<RingClient>();
        for (String name :
                PrivateSocket.namesAfter(RingConfig.socketName("", Schedulers.jobOf(process.environment())))) {
            try {
                RingClient ring = RingClient.find(process, name);
                if (ring != null) {
                    rings.add(ring);
                }
            } catch (LaunchException fault) {
                DirectOutput.say(List.of(fault.message() + ", so the jobs of its other hosts are left out"));
            }
        }
        return rings;
    }

    /** Where jobs were looked for. */
    String scope() {
        return Processes.hostName() + (askedOthers ? " or its ring" : "");
    }

    public List<Job> all() {
        return beginningWith("");
    }

    /** In the order of their ids. No ring is asked about the whole id of a job that is here. */
    public List<Job> beginningWith(String prefix) {
        var byId = new TreeMap<String, Job>();
        ControlClient.jobs().jobs().forEach(names -> byId.put(names.id(), new Job(names, null)));
        if (!byId.containsKey(prefix)) {
            rings.get().forEach(ring -> addOthers(ring, byId));
        }
        return byId.values().stream().filter(job -> job.id().startsWith(prefix)).toList();
    }

    private void addOthers(RingClient ring, Map<String, Job> byId) {
        askedOthers = true;
        List<Member> others = ring.memberList().living().stream()
                .filter(member -> !member.equals(ring.own()))
                .toList();
        Map<Member, ControlClient.Jobs> answers = ring.ask(
                        others, RpcMethod.JOBS, RpcMethod.NOTHING, RingClient.PROMPT_MILLIS)
                .byMember();
        var silent = new ArrayList<String>();
        for (Member member : others) {
            ControlClient.Jobs answer = answers.get(member);
            if (answer == null) {
                silent.add(member.host().name());
            } else {
                answer.jobs().forEach(names -> byId.putIfAbsent(names.id(), new Job(names, new Relay(ring, member))));
            }
        }
        if (!silent.isEmpty()) {
            DirectOutput.say(List.of("no answer from " + Format.some(silent) + ", so jobs started there are left out"));
        }
    }

    /** All at once, so that jobs which don't answer cost one wait. The answers are in the order of the jobs. */
    public List<Answer> call(Verb verb, List<Job> jobs, @Nullable Signal signal) {
        if (jobs.isEmpty()) {
            return List.of();
        }
        var answers = new TreeMap<Integer, Answer>();
        return RingClient.await(loop, done -> {
            for (int i = 0; i < jobs.size(); i++) {
                int place = i;
                give(verb, jobs.get(place), signal, null, result -> {
                    answers.put(place, new Answer(jobs.get(place), result));
                    if (answers.size() == jobs.size()) {
                        done.accept(List.copyOf(answers.values()));
                    }
                });
            }
        });
    }

    /** As {@link #call}, for a caller that runs the loop itself. */
    void ask(Verb verb, Job job, @Nullable DebugQuery debug, Consumer<Answer> then) {
        give(verb, job, null, debug, result -> then.accept(new Answer(job, result)));
    }

    private void give(
            Verb verb,
            Job job,
            @Nullable Signal signal,
            @Nullable DebugQuery debug,
            Consumer<ControlClient.Result> then) {
        Relay relay = job.relay();
        if (relay == null) {
            ControlClient.call(loop, new ControlRequest(verb, job.id(), signal, null, debug), then);
            return;
        }
        String sender =
                "user " + ControlSocket.ownerName() + " (pid " + Processes.pid() + " on " + Processes.hostName() + ")";
        var silence = new ControlClient.Result(job.id(), End.SILENT, 0, null);
        RpcClient.ask(
                relay.ring().network(),
                List.of(relay.member()),
                RpcMethod.CONTROL,
                new ControlRequest(verb, job.id(), signal, sender, debug),
                verb == Verb.PS || verb == Verb.TOP ? DESCRIPTION_MILLIS : REQUEST_MILLIS,
                answers -> then.accept(answers.byMember().getOrDefault(relay.member(), silence)));
    }
}
