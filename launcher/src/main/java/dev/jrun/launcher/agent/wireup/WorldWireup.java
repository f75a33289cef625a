package dev.jrun.launcher.agent.wireup;

import dev.jrun.launcher.agent.plugin.HostSnapshot;
import dev.jrun.launcher.base.loop.FdChannel;
import dev.jrun.launcher.base.loop.Timers.Timer;
import dev.jrun.launcher.net.protocol.Message;
import dev.jrun.launcher.plan.job.AppSpec;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.SpawnInfo;
import dev.jrun.launcher.plan.job.WorldSpec;
import dev.jrun.pmi.PmiServer;
import dev.jrun.pmi.RankRequest;
import dev.jrun.pmi.StartupEnvironment;
import dev.jrun.pmi.StartupListener;
import dev.jrun.pmi.World;
import dev.jrun.pmi.libpmix.PmixServer;
import dev.jrun.pmi.libpmix.PmixWorld;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Processes.Exit;
import dev.jrun.posix.libc.Sockets;
import dev.jrun.scheduler.Host;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Offers one world's ranks on this host every start-up protocol. A server is made only when a rank speaks to it.
 * Owned by the loop's thread.
 */
public final class WorldWireup implements StartupListener {
    /** The variable with which the user chooses a libpmix. */
    public static final String PMIX_LIBRARY = "JRUN_PMIX_LIB";

    /** From here on, a private copy of the job's PMIx data would take over 2 MB in each rank. */
    private static final int SHARED_STORE_RANKS = 512;

    /** From this many ranks on a host, one scan of its hardware is quicker than one in each rank. */
    private static final int TOPOLOGY_RANKS = 4;

    /** The descriptor that follows the standard three. */
    private static final int PMI_FD = 3;
    /** Changes of progress are batched for this long, so a short job reports none. */
    private static final long PROGRESS_MILLIS = 200;

    private static final long NEVER = Long.MIN_VALUE;

    /** What concerns a rank beyond its start-up. */
    public interface Listener {
        void joined(int rank);

        void printed(int rank, byte[] text);

        void madeFile(String path);

        List<SharedOutput> outputsOf(int rank);

        /** Whether a rank here may be a wrapper, and has no terminal. */
        boolean mayHideOpenMpi();

        /** The open stdout and stderr of all ranks here, as /proc names them. */
        List<String> outputNames();

        /** The pids of the ranks that are running here. */
        List<Integer> pids();

        /** Where each of the ranks here is bound, in order. None if they aren't. */
        List<PmixWorld.Location> locations();

        /** The programs that have ranks here. */
        List<HostSnapshot.Program> programs();

        /** 0 for a rank that has not started. */
        int pidOf(int rank);

        void aborted(int rank, int code, String message);

        /** The rank is -1 if the world has none here. */
        void cannotServe(int rank, String message, String hint);
    }

    /**
     * The world on this host.
     *
     * @param oversubscribed whether the job's ranks here, of all worlds, outnumber the CPUs
     * @param pmixLibrary empty unless the user chose one
     * @param pmixStores empty unless the user chose them
     */
    public record LocalWorld(
            WorldSpec spec, List<Integer> ranks, boolean oversubscribed, String pmixLibrary, String pmixStores) {}

    final LocalWorld local;
    final World world;

    private final HostWireup shared;
    private final Listener listener;
    private final StartupProgress progress;
    private final Map<Integer, PmiSocket> pmiSockets = new HashMap<>();
    private @Nullable PmiServer pmi;
    private @Nullable Timer progressTimer;
    private long wiredNanos = NEVER;
    private boolean hasExchanged;

    public WorldWireup(HostWireup shared, LocalWorld local, Listener listener) {
        this.shared = shared;
        this.local = local;
        this.listener = listener;
        world = describeWorld();
        progress = new StartupProgress(local.ranks());
    }

    private World describeWorld() {
        WorldSpec spec = local.spec();
        JobSpec job = spec.job();
        var hostNames = new ArrayList<String>();
        for (Host host : job.hosts()) {
            hostNames.add(host.name());
        }
        var programSizes = new ArrayList<Integer>();
        for (AppSpec program : job.programs()) {
            programSizes.add(program.rankCount());
        }
        return new World(
                JobFiles.worldName(spec.id(), spec.world()),
                hostNames,
                job.placement().hostOfEachRank(),
                programSizes,
                job.universeSize(),
                shared.host,
                local.oversubscribed(),
                spec.isSpawned()
                        ? JobFiles.worldName(spec.id(), spec.spawnInfo().parentWorld())
                        : "",
                spec.spawnInfo().initialValues());
    }

    PmixWorld describeForPmix() {
        var programs = new ArrayList<PmixWorld.Program>();
        for (AppSpec program : local.spec().job().programs()) {
            programs.add(new PmixWorld.Program(program.command(), program.directory()));
        }

        SpawnInfo origin = local.spec().spawnInfo();
        return new PmixWorld(
                world,
                shared.topologyFile,
                origin.firstSerial(),
                origin.parentRank(),
                local.spec().settings().faultTolerant(),
                programs,
                listener.locations());
    }

    boolean wantsSharedStore() {
        String stores = local.pmixStores();
        return local.pmixLibrary().isEmpty()
                && (stores.isEmpty() ? world.size() >= SHARED_STORE_RANKS : !stores.equals(PmixServer.PRIVATE_STORE));
    }

    List<HostSnapshot.Program> programs() {
        return listener.programs();
    }

    /** As {@link ProcessTable} reads them. */
    byte[] processIds() {
        var ids = ByteBuffer.allocate(Integer.BYTES * local.ranks().size());
        for (int rank : local.ranks()) {
            ids.putInt(hasExited(rank) ? -listener.pidOf(rank) : listener.pidOf(rank));
        }
        return ids.array();
    }

    public void open(Runnable ready) {
        if (!world.isSpawned()) {
            shared.charm.open(this);
        }
        shared.pmix.add(this, ready);
    }

    /** For a spawned world that is over. */
    public void drop() {
        shared.pmix.remove(this);
    }

    /** Adds what all ranks on this host need to a program's environment. */
    public void addSharedVariables(Map<String, String> environment) {
        environment.putAll(StartupEnvironment.common(world, shared.pmix.port()));
        environment.putAll(shared.pmix.storeVariables());
        if (local.spec().settings().faultTolerant()) {
            environment.putIfAbsent("OMPI_MCA_mpi_ft_enable", "1");
        }
        StartupEnvironment.defaults().forEach(environment::putIfAbsent);
        if (environment.containsKey("SLURM_NNODES")) {
            StartupEnvironment.defaultsUnderSlurm(world).forEach(environment::putIfAbsent);
        }
        if (world.oversubscribed()) {
            StartupEnvironment.yieldHints().forEach(environment::putIfAbsent);
        }
        shared.files.redirectSharedMemory(environment);
    }

    /** A directory that containers can share as their /dev/shm, or empty. */
    public String sharedMemoryForContainers() {
        return shared.files.sharedMemoryForContainers();
    }

    public Map<String, String> variablesOf(int rank) {
        Map<String, String> variables = StartupEnvironment.ofRank(rank, PMI_FD);
        if (!world.isSpawned()) {
            StartupEnvironment.addCharm(variables, world, rank, shared.charm.port());
        }
        return variables;
    }

    /** Returns the rank's end of its PMI socket, which the caller closes once the rank has it. */
    public int connect(int rank) throws Errno {
        Descriptors.Pair ends = Sockets.pair();
        var socket = new PmiSocket(rank, new FdChannel(shared.loop, ends.reader()), this::pmiServer);
        pmiSockets.put(rank, socket);
        socket.start();
        return ends.writer();
    }

    private PmiServer pmiServer() {
        if (pmi == null) {
            pmi = new PmiServer(world, this);
            shared.notePmiUsed();
        }
        return pmi;
    }

    /** Whether the rank is in a session, after all that its PMIx server has heard so far. */
    public boolean seemsUnfinalized(int rank) {
        shared.pmix.catchUp();
        return shared.pmix.wasUsed() && progress.owesFinalize(rank);
    }

    public void afterPmixDrained(Runnable exit) {
        shared.pmix.afterDrained(exit);
    }

    /** Returns the exit as the program meant it: Charm++ sends its status in a message. */
    public Exit exited(int rank, Exit exit) {
        shared.pmix.catchUp();
        CharmRanks charm = shared.charm.ranksOf(this);
        Exit meant = charm == null ? exit : charm.exited(rank, exit);
        PmiSocket socket = pmiSockets.remove(rank);
        if (socket != null) {
            socket.finish();
        }
        progress.exited(rank);
        progressChanged();
        return meant;
    }

    /** What the rank's program must call before it exits. */
    public String finalCall(int rank) {
        CharmRanks charm = shared.charm.ranksOf(this);
        if (charm != null && charm.hasConnected(rank)) {
            return "CkExit";
        }
        return pmi != null && pmi.servesJava(rank) ? "Communicator.close()" : "MPI_Finalize";
    }

    public void jobIsEnding() {
        shared.pmix.jobIsEnding();
        CharmRanks charm = shared.charm.ranksOf(this);
        if (charm != null) {
            charm.jobIsEnding();
        }
    }

    List<Integer> pids() {
        return listener.pids();
    }

    boolean mayHideOpenMpi() {
        return listener.mayHideOpenMpi();
    }

    List<String> outputNames() {
        return listener.outputNames();
    }

    boolean hasExited(int rank) {
        return progress.hasExited(rank);
    }

    List<SharedOutput> outputsOf(int rank) {
        return listener.outputsOf(rank);
    }

    /** The rank has exited with a failure that the job outlives, so the others' MPI_Finalize must not wait for it. */
    public void excludeFromFences(int rank) {
        if (progress.hasJoined(rank)) {
            progress.excuse(rank);
            pmiServer().excuse(rank);
        }
    }

    /** Called once, when the host's last rank has exited. */
    public void leaveFencesIfExcluded() {
        if (progress.anyExcused()) {
            shared.send(new Message.LeftFences());
        }
    }

    public boolean hasJoined(int rank) {
        return progress.hasJoined(rank);
    }

    /** Nanoseconds from {@code startNanos} until a rank last joined, or the first fence with data ended. 0 if neither has happened. */
    public long wiredAfter(long startNanos) {
        return wiredNanos == NEVER ? 0 : wiredNanos - startNanos;
    }

    public boolean owesFinalize(int rank) {
        return progress.owesFinalize(rank);
    }

    /** In a fault-tolerant job: whether the rank is in a session whose addresses the other ranks have. */
    public boolean isWiredUp(int rank) {
        return progress.isFenced(rank);
    }

    /** Sends what has changed without the usual delay. */
    public void reportProgress() {
        if (progressTimer != null) {
            progressTimer.cancel();
            progressTimer = null;
            CharmRanks charm = shared.charm.ranksOf(this);
            shared.send(progress.summary(local.spec().world(), shared.host, charm != null && charm.wasUsed()));
        }
    }

    @Override
    public void joined(int rank) {
        if (!progress.hasJoined(rank)) {
            wiredNanos = System.nanoTime();
            listener.joined(rank);
        }
        progress.joined(rank);
        progressChanged();
    }

    @Override
    public void awaitsPeers(int rank) {
        progress.awaitsPeers(rank);
        progressChanged();
    }

    @Override
    public void enteredBarrier(int rank) {
        progress.enteredBarrier(rank);
        progressChanged();
    }

    @Override
    public void finalized(int rank) {
        progress.finalized(rank);
        progressChanged();
    }

    @Override
    public void printed(int rank, byte[] text) {
        if (!shared.isClosed()) {
            listener.printed(rank, text);
        }
    }

    @Override
    public void findTopology(int rank, Consumer<String> then) {
        findTopologyFor(List.of(listener.pidOf(rank)), then);
    }

    /** Some of the processes may not have loaded their libraries yet. */
    void findTopologyFor(List<Integer> pids, Consumer<String> then) {
        HwlocFiles.find(pids, local.ranks().size() >= TOPOLOGY_RANKS, shared.context, file -> {
            shared.topologyFile = file;
            if (!shared.isClosed()) {
                then.accept(file);
            }
        });
    }

    @Override
    public void madeFile(String path) {
        listener.madeFile(path);
    }

    @Override
    public void aborted(int rank, int code, String message) {
        listener.aborted(rank, code, message);
    }

    @Override
    public void failed(int rank, String message, String hint) {
        listener.cannotServe(rank, message, hint);
    }

    @Override
    public void fence(String id, int hostCount, byte[] contribution, Consumer<byte[]> released) {
        Consumer<byte[]> noted = hasExchanged ? released : new FirstFences(released);
        shared.fence(
                id, hostCount, contribution, local.spec().settings().faultTolerant() ? notingSessions(noted) : noted);
    }

    /** libpmix ends a fence without a client that has hung up, and that rank's exit may be seen much later. */
    private Consumer<byte[]> notingSessions(Consumer<byte[]> released) {
        return result -> {
            if (progress.sessionCount() <= shared.pmix.clientCount()) {
                progress.fenced();
            }
            released.accept(result);
        };
    }

    /** Notes when the ranks first have each other's data. */
    private final class FirstFences implements Consumer<byte[]> {
        private final Consumer<byte[]> released;

        FirstFences(Consumer<byte[]> released) {
            this.released = released;
        }

        @Override
        public void accept(byte[] result) {
            if (!hasExchanged && result.length > 0) {
                hasExchanged = true;
                wiredNanos = System.nanoTime();
            }
            released.accept(result);
        }
    }

    @Override
    public void ask(int host, byte[] question, Consumer<byte[]> answered) {
        shared.ask(host, question, answered);
    }

    @Override
    public void request(int rank, RankRequest rankRequest, Consumer<@Nullable String> reply) {
        shared.request(local.spec().world(), rank, rankRequest, reply);
    }

    private void progressChanged() {
        if (progressTimer == null) {
            progressTimer = shared.loop.after(PROGRESS_MILLIS, this::reportProgress);
        }
    }
}
