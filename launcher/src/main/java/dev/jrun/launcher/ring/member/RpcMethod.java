package dev.jrun.launcher.ring.member;

import dev.jrun.launcher.control.socket.ControlClient;
import dev.jrun.launcher.control.socket.ControlRequest;

/**
 * A request that an {@link RpcClient} can send to any member. The body and the answer travel as JSON.
 *
 * @param name the service name that the caller asks for
 */
public record RpcMethod<B, A>(String name, Class<B> bodyType, Class<A> answerType) {
    /** Gives a new member its ring. The answer says why it can't serve, or is empty. */
    public static final RpcMethod<MemberList, String> JOIN = new RpcMethod<>("join", MemberList.class, String.class);

    /** Changes that a command has made. */
    public static final RpcMethod<MemberList, Nothing> LEARN =
            new RpcMethod<>("learn", MemberList.class, Nothing.class);

    /** A member never answers this: it ends its jobs, and hangs up by exiting. */
    public static final RpcMethod<Nothing, Nothing> LEAVE = new RpcMethod<>("leave", Nothing.class, Nothing.class);

    /** Comes before LEAVE when the whole ring stops. */
    public static final RpcMethod<Nothing, Nothing> CLOSE_QUEUE =
            new RpcMethod<>("close-queue", Nothing.class, Nothing.class);

    public static final RpcMethod<Nothing, MemberList> MEMBER_LIST =
            new RpcMethod<>("roster", Nothing.class, MemberList.class);
    public static final RpcMethod<Nothing, Load> LOAD = new RpcMethod<>("load", Nothing.class, Load.class);

    /** Sends a message round the ring so many times. */
    public static final RpcMethod<Integer, Trip> TRIP = new RpcMethod<>("trip", Integer.class, Trip.class);

    /** The owner's jobs that were started on the member's host, warm or cold. */
    public static final RpcMethod<Nothing, ControlClient.Jobs> JOBS =
            new RpcMethod<>("jobs", Nothing.class, ControlClient.Jobs.class);

    /** A request for one of those jobs, which the member passes on. */
    public static final RpcMethod<ControlRequest, ControlClient.Result> CONTROL =
            new RpcMethod<>("order", ControlRequest.class, ControlClient.Result.class);

    static final RpcMethod<Nothing, Nothing> ROLL_CALL = new RpcMethod<>("roll-call", Nothing.class, Nothing.class);

    /** Sent to a member that the caller has marked LOST. The two exchange their lists. */
    static final RpcMethod<Probe, MemberList> PROBE = new RpcMethod<>("probe", Probe.class, MemberList.class);

    public static final Nothing NOTHING = new Nothing();

    /** For a request or an answer that has no fields. */
    public record Nothing() {}

    /** {@code average} is the host's load over the last minute. {@code jobs} also counts this host's parts of other members' jobs. */
    public record Load(int pid, int cpus, double average, int jobs, int ranks) {}

    /** {@code memberCount} is how many the message passed on its last lap. */
    public record Trip(int memberCount, long nanos) {}

    record Probe(String callerId, MemberList memberList) {}
}
