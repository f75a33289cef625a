package dev.jrun.launcher.ring.server;

import dev.jrun.launcher.agent.main.AgentMain;
import dev.jrun.launcher.agent.ranks.InProcessConnector;
import dev.jrun.launcher.base.error.DirectOutput;
import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.loop.FdChannel;
import dev.jrun.launcher.base.loop.PrivateSocket;
import dev.jrun.launcher.base.loop.ProcessSpawner;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.launcher.base.process.RawCommandLine;
import dev.jrun.launcher.net.protocol.Message;
import dev.jrun.launcher.net.tcp.Connection;
import dev.jrun.launcher.net.tree.Connector;
import dev.jrun.launcher.net.tree.TreeNode;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Poll;
import dev.jrun.posix.libc.Processes;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes jobs from this host's clients and from other members, and gives each a thread and a loop of its own, so that
 * one job's fault or stall doesn't reach another. Owned by the member's own loop.
 */
public final class JobServer {
    /** How the handshake payload of a job's parent begins. The {@link CallersLimits} follow. */
    public static final String PARENT_PREFIX = "job ";

    /** A client tries each slot, so it needs to know nothing of rings' names or of allocations. */
    private static final int SLOTS = 32;

    private static final long CLIENT_CHECK_MILLIS = 1_000;
    /** For ranks to end in good order when the member leaves. */
    private static final long SHUTDOWN_MILLIS = 3_000;
    /** The further wait for cleanup processes. */
    private static final long CLEANUP_MILLIS = 500;

    private final ProcessContext context;
    private final RingView ring;
    private final RunningJobs running;
    private final CallerAttributes callerAttributes;
    private final HeapBudget budget = new HeapBudget();
    private final String sources =
            RawCommandLine.fromStartScript(RawCommandLine.startScriptVariables(), "JRUN_SOURCES");
    private final Set<JobThread> threads = ConcurrentHashMap.newKeySet();
    private @Nullable FdChannel listener;
    private int jobCount;
    private long lastUsedMillis;
    private boolean checksClients;
    private boolean hadClient;
    private @Nullable Runnable whenGone;
    private volatile boolean closing;

    private interface Work {
        void run(JobThread thread) throws Errno;
    }

    public JobServer(ProcessContext context, RingView ring) throws Errno {
        this.context = context;
        this.ring = ring;
        running = new RunningJobs(ring);
        callerAttributes = new CallerAttributes(context, ring);
        lastUsedMillis = context.loop().nowMillis();
    }

    /** Opens the socket at which clients find this member. */
    public void start() {
        listener = listen();
    }

    private FdChannel listen() {
        for (int slot = 0; ; slot++) {
            try {
                return PrivateSocket.listen(
                        context.loop(), "jrun/" + Processes.uid() + "/ring/" + slot, this::accepted);
            } catch (Errno taken) {
                if (slot == SLOTS - 1) {
                    throw new LaunchException(
                            "cannot open a ring's socket on " + Processes.hostName() + ": " + taken.getMessage(),
                            "A user may have " + SLOTS + " rings on a host. Stop one.");
                }
            }
        }
    }

    private void accepted(int socket) {
        hadClient = true;
        start(socket, thread -> serveClient(thread, socket));
        if (!checksClients) {
            checkClients();
        }
    }

    private void checkClients() {
        threads.forEach(JobThread::releaseStreamsOfGoneClient);
        checksClients = jobCount > 0;
        if (checksClients) {
            context.loop().after(CLIENT_CHECK_MILLIS, this::checkClients);
        }
    }

    private void serveClient(JobThread thread, int socket) throws Errno {
        var client = ClientConnection.open(thread.loop(), socket, sources, context.jrunPath());
        thread.serves(client);
        new ClientJob(thread, ring, running, budget, client).run(context, callerAttributes);
    }

    /** Runs this host's agent for another member's job, whose handshake's payload begins with {@link #PARENT_PREFIX}. */
    public void serveParent(Connection parent, String payload) {
        int socket = parent.channel().detach();
        start(socket, thread -> {
            var limits = new CallersLimits(payload.substring(PARENT_PREFIX.length()));
            ProcessSpawner spawner = callerAttributes.applyRemote(limits, thread.loop(), () -> {
                if (Poll.isHungUp(socket)) {
                    throw new ClientConnection.Gone();
                }
            });
            var jobContext =
                    new ProcessContext(thread.loop(), spawner, context.environment(), context.jrunPath(), context);
            var link = new Connection(new FdChannel(thread.loop(), socket), parent.cipher());
            var agent = new AgentMain(
                    thread.loop(),
                    link,
                    (prepare, up) -> {
                        // An agent that only relays for others never connects to its own host.
                        thread.runs(0);
                        Connector own = (host, listener) -> {
                            thread.runs(prepare.spec()
                                    .job()
                                    .placement()
                                    .ranksOn(prepare.hosts().getFirst())
                                    .size());
                            return new InProcessConnector(jobContext).connect(host, listener);
                        };
                        Connector others = thread.connector(prepare.spec(), limits, addressesIn(prepare));
                        Consumer<Message.Up> parentOfNode = message -> {
                            // The thread outlasts its ranks if the parent is lost.
                            if (message instanceof Message.Bye) {
                                thread.runs(0);
                            }
                            up.accept(message);
                        };
                        return new TreeNode(prepare, thread.loop(), parentOfNode, own, others);
                    },
                    thread.loop()::stop);
            thread.onDismissal(() -> agent.failJob(
                    host -> Failure.ofJrun("the ring's member on " + host + " was stopped", "Start the job again.")));
            agent.start();
            var _ = thread.loop().run();
        });
    }

    /** The listeners of the hosts below this one, by the hosts' names. */
    private static Map<String, String> addressesIn(Message.Prepare prepare) {
        var addresses = new HashMap<String, String>();
        for (int i = 0; i < prepare.contacts().size(); i++) {
            addresses.put(
                    prepare.spec().job().hostName(prepare.hosts().get(i + 1)),
                    prepare.contacts().get(i));
        }
        return addresses;
    }

    /** The work's loop takes over the socket. */
    private void start(int socket, Work work) {
        jobCount++;
        boolean started = context.loop().tryStartSideThread("job", () -> {
            try {
                run(socket, work);
            } finally {
                context.loop().execute(this::ended);
            }
        });
        if (!started) {
            Descriptors.close(socket);
            ended();
        }
    }

    private void run(int socket, Work work) {
        JobThread thread;
        try {
            thread = new JobThread(ring);
        } catch (Errno noDescriptor) {
            Descriptors.close(socket);
            return;
        }
        threads.add(thread);
        if (closing) {
            thread.dismiss();
        }
        try {
            work.run(thread);
        } catch (Errno | ClientConnection.Gone gone) {
            // The other end has left.
        } catch (RuntimeException | Error bug) {
            // The parent reports this host as lost, and the other jobs go on.
            DirectOutput.sayBug(Descriptors.STDERR, bug);
        } finally {
            threads.remove(thread);
            thread.loop().close();
        }
    }

    private void ended() {
        lastUsedMillis = context.loop().nowMillis();
        if (--jobCount == 0) {
            leaveIfClosing();
        }
    }

    /** Counts the ranks of all jobs on this host. */
    public int rankCount() {
        return threads.stream().mapToInt(JobThread::rankCount).sum();
    }

    /** Counts the jobs that were started here, and the parts of other members' jobs. */
    public int jobCount() {
        return jobCount;
    }

    /** Whether the user has ever brought a command line from this host. */
    public boolean hadClient() {
        return hadClient;
    }

    /** When a job last ran here, on the loop's clock. */
    public long lastUsedMillis() {
        return jobCount > 0 ? context.loop().nowMillis() : lastUsedMillis;
    }

    /** Takes no more jobs, and ends those that are here. */
    public void close(Runnable then) {
        closing = true;
        whenGone = then;
        if (listener != null) {
            listener.close();
        }
        threads.forEach(JobThread::dismiss);
        context.loop().after(SHUTDOWN_MILLIS, () -> {
            if (whenGone != null) {
                whenGone = null;
                threads.forEach(JobThread::abandon);
                context.loop().after(CLEANUP_MILLIS, then);
            }
        });
        if (jobCount == 0) {
            leaveIfClosing();
        }
    }

    private void leaveIfClosing() {
        Runnable then = whenGone;
        whenGone = null;
        if (then != null) {
            context.loop().execute(then);
        }
    }
}
