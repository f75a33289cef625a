package dev.jrun.launcher.net.protocol;

import dev.jrun.env.Rendezvous;
import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.net.stream.Chunk;
import dev.jrun.launcher.plan.binding.HardwareReport;
import dev.jrun.launcher.plan.job.WorldSpec;
import dev.jrun.pmi.RankRequest;
import dev.jrun.pmi.StartupListener;
import dev.jrun.posix.libc.Signal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What jrun's processes tell each other. Hosts are indexes into the job's list. */
@SuppressWarnings("ArrayRecordComponent")
public sealed interface Message {
    /** From a parent to its child. */
    sealed interface Down extends Message {}

    /** From a child to its parent. */
    sealed interface Up extends Message {}

    /**
     * The first message on a link.
     *
     * @param hosts the receiver's own, then those that it is to start agents on
     * @param contacts for each of those further hosts, how to reach an agent that already runs there; or empty
     * @param window the credit that each output channel starts with
     */
    record Prepare(WorldSpec spec, List<Integer> hosts, List<String> contacts, int window) implements Down {}

    /** In place of {@link Prepare}: build the tree, send each host's {@link Hardware}, and wait for {@link Planned}. */
    record Survey(Prepare prepare) implements Down {}

    /**
     * Ends a {@link Survey} or follows {@link Idle}, and begins an attempt on the same links. The receiver answers {@link SurveyOver}, and hangs up on
     * the children that lead to none of the hosts. If its own host is not among them, it only passes messages on.
     *
     * @param surveyed for each host of the {@code prepare}, its index in the survey
     */
    record Planned(Prepare prepare, List<Integer> surveyed) implements Down {}

    /** Get ready for a spawned world. Hosts without its ranks hear of it too, since theirs may connect to it. */
    record AddWorld(WorldSpec spec) implements Down {}

    /**
     * Every host of the world is ready: start its ranks, and keep them off the addresses that several machines have.
     *
     * @param rendezvous null unless they are a framework's ranks
     */
    record Start(
            int world,
            List<Integer> twinAddresses,
            @Nullable Rendezvous rendezvous) implements Down {
        public Start(int world) {
            this(world, List.of(), null);
        }
    }

    /** A spawned world's ranks have all succeeded, or will never start. */
    record DropWorld(int world) implements Down {}

    /** The outcome of a {@link Request}: a text, or null for a refusal. */
    record Reply(int host, int requestId, @Nullable String text) implements Down {}

    /** A PMIx event for the ranks of every host but the one where it was raised, which is -1 for the coordinator's own. */
    record Notification(int fromHost, byte[] event) implements Down {}

    /** A plug-in's request, which the core passes on unread. The host answers now, or once its ranks are gone. */
    record Query(int host, int requestId, String name, byte[] payload, long limitMillis, boolean afterRanks)
            implements Down {
        public static final int EVERY_HOST = -1;
    }

    /** Signal the ranks, or their whole process groups, and go on. */
    record SendSignal(Signal signal, boolean toGroups) implements Down {}

    /** Stop or continue the ranks. A suspended parent sends no heartbeats. */
    record Suspend(boolean suspended) implements Down {}

    /**
     * End every process of the job. A second Terminate can only shorten the grace.
     *
     * @param keepsAgents whether agents answer {@link Idle} in place of {@link Bye}. A later Terminate without it, or a
     *     {@link CleanUp}, dismisses them after all.
     */
    record Terminate(Signal signal, long graceMillis, boolean keepsAgents) implements Down {
        public Terminate(Signal signal, long graceMillis) {
            this(signal, graceMillis, false);
        }

        /** For ranks that have had their signal from a scheduler. CONT does nothing to a process that runs. */
        public static final Signal NO_SIGNAL = Signal.CONT;
    }

    /** Every rank succeeded: clean up, and leave detached processes alone. */
    record CleanUp() implements Down {}

    /** Others wait in vain for this rank, which has exited or, among Charm++ ranks, is late. Its host is to say so. */
    record ReportMissingRank(int world, int rank, boolean charm) implements Down {}

    /** Standard input. No bytes means its end. */
    record Input(byte[] bytes) implements Down {}

    record Credit(Chunk.Stream stream, int amount) implements Down {}

    /** A fence is complete, and this is what all its hosts gave. */
    record FenceResult(String fenceId, byte[] bytes) implements Down {}

    /** One host's answer to a {@link Query}. {@code fault} says why the payload holds no reply, or is empty. */
    record Answer(int host, int requestId, byte[] payload, String fault) implements Up {}

    /** A host's answer to a {@link Survey}. The report is null if it equals that of the host {@code sameAs}, sent earlier. */
    record Hardware(int host, @Nullable HardwareReport report, int sameAs) implements Up {}

    /**
     * A host's IPv4 addresses, which it sends before it is {@link HostState#READY}. The only host of a job sends them
     * before its first {@link Request}, since that may add another.
     *
     * @param machine the same for hosts that share their interfaces
     */
    record HostAddresses(String machine, List<Integer> addresses) implements Up {}

    /** The messages that follow count hosts as {@link Planned} does. */
    record SurveyOver() implements Up {}

    record StateChanged(int host, HostState stage) implements Up {}

    /** A host with ranks of a spawned world is {@link HostState#READY} for them, or they are {@link HostState#DONE}. */
    record WorldStateChanged(int world, int host, HostState stage) implements Up {}

    /**
     * A host can't get ready for a spawned world, which fails the spawn and not the job. Or, for the first world, it
     * lacks the job's fabric: it then goes on to be {@link HostState#READY}, so that all such hosts are reported together.
     */
    record PrepareFailed(int world, int host, Failure failure) implements Up {}

    record Request(int host, int requestId, int world, int rank, RankRequest request) implements Up {}

    /** The sender couldn't log in to the first of these hosts, and gives them all back. */
    record Unreachable(List<Integer> hosts, Failure failure) implements Up {}

    /** A rank failed on this host, or the host can't go on. */
    record Failed(int host, Failure failure) implements Up {}

    /** In a fault-tolerant job, in place of {@link Failed}: a rank of the first world ended between MPI_Init and MPI_Finalize. */
    record RankDied(int host, int rank, Failure failure) implements Up {}

    /** A scheduler, it seems, sent this signal to every process of the job on that host. */
    record Signalled(int host, Signal signal) implements Up {}

    /**
     * The first host's link broke. It and those that were reached through it end their own ranks.
     *
     * @param unawareMillis how long it may be until they notice
     */
    record Lost(List<Integer> hosts, long unawareMillis, Failure failure) implements Up {}

    /** Something that the user should know, though the job goes on. An essential notice is shown however many come. */
    record Notice(String text, boolean essential) implements Up {
        public Notice(String text) {
            this(text, false);
        }
    }

    /** {@code rankCount} ranks were alive at {@link Terminate}, and {@code killedCount} of them needed SIGKILL. */
    record Ended(int rankCount, int killedCount) implements Up {}

    /**
     * Where a host's ranks stand in start-up, so that the coordinator can tell a wait that will never end. A step is
     * {@link #NOT_JOINED}, 0 for a rank that has joined, or the number of barriers that it has entered.
     *
     * @param waitingStep the highest step that a running rank needs all others to reach
     * @param leftRank the rank that exited at the lowest step, or -1 if none has exited
     * @param unjoined the first few of the {@code unjoinedCount} running ranks that haven't joined
     * @param charm whether a rank there has spoken charmrun's protocol
     */
    record WireupProgress(
            int world,
            int host,
            int waitingStep,
            int leftRank,
            int leftStep,
            int unjoinedCount,
            List<Integer> unjoined,
            boolean charm)
            implements Up {
        public static final int NOT_JOINED = -1;
    }

    record Output(Chunk chunk) implements Up {}

    /** The pipes of the ranks below have taken this much of the input, or {@link #ALL} if they will take no more. */
    record InputTaken(long byteCount) implements Up {
        public static final long ALL = Long.MAX_VALUE;
    }

    /** A rank has read this much of the input out of its pipe. */
    record InputConsumed(long byteCount) implements Up {
        /** Reads up to this offset are reported while the rank runs. Later reads are reported once it has exited. */
        public static final int WATCHED_BYTES = 64 << 10;
    }

    /** What {@code arrived} of a fence's hosts gave. {@code hostCount} may be {@link StartupListener#EVERY_HOST}. */
    record Fence(String id, int hostCount, int arrived, byte[] bytes) implements Up {
        /** The most that all of a fence's hosts together may give. That is over 500 bytes for each of a million ranks. */
        public static final int MAX_BYTES = 600 << 20;
    }

    /** The ranks below are gone, some by a failure that the job outlives. Fences of all hosts go on without them. */
    record LeftFences() implements Up {}

    /** As {@link Bye}, but the agents stay for the {@link Planned} of the job's next attempt. */
    record Idle() implements Up {}

    /** The last message on a link: all below is over, and all its output has been sent. */
    record Bye() implements Up {}

    /** A question from one host's PMIx server to another's, or the answer. It travels either way. */
    record Modex(int toHost, int fromHost, int requestId, boolean isAnswer, byte[] bytes) implements Up, Down {}

    /** JSON between a ring's members and commands, or on a job's control socket. The tree never carries it. */
    record JsonText(String text) implements Message {}

    /** That many bytes follow this frame as they are, so that the kernel can move them. They begin the next {@link Output}'s chunk. */
    record Piped(int byteCount) implements Message {}
}
