package dev.jrun.pmi;

import dev.jrun.pmi.client.PmiClient;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Serves PMI-1 and PMI-2 to one world's ranks on one host. It does no I/O, and is owned by the agent's thread. */
public final class PmiServer {
    static final int MAX_HELD_GETS_PER_RANK = 64;
    private static final int MAX_WORLD_NAME_BYTES = 256;
    private static final String TOPOLOGY_KEY = "PMI_hwloc_xmlfile";

    /** PMI-1 has no attributes, so these are asked of its store. */
    private static final List<String> WORLD_KEYS = List.of(ProcessMapping.KEY);

    private final World world;
    private final StartupListener listener;
    private final int localRankCount;
    private final int hostCount;
    private final @Nullable String processMapping;
    private final KeyValueStore store;
    private final KeyValueStore hostAttributes;
    private final Map<String, List<Waiter>> awaitingAttribute = new HashMap<>();
    private final Map<Integer, Waiter> inBarrier = new LinkedHashMap<>();
    private final BitSet javaRanks = new BitSet();
    private int heldGetCount;
    private int openRequestCount;
    private int fenceCount;
    private int excusedCount;
    private boolean fencing;

    private record Waiter(PmiConnection connection, PmiCall call) {}

    public PmiServer(World world, StartupListener listener) {
        this.world = world;
        this.listener = listener;
        localRankCount = world.localRanks().cardinality();
        hostCount = world.isSpawned() ? world.hostsOf(world.allRanks()).cardinality() : StartupListener.EVERY_HOST;
        processMapping = ProcessMapping.of(world.hostOfRank());
        store = new KeyValueStore(localRankCount, world.initialValues());
        hostAttributes = new KeyValueStore(localRankCount, Map.of());
    }

    /** Call it once for each local rank that speaks. */
    public PmiConnection connect(int rank, Consumer<byte[]> toRank) {
        return new PmiConnection(this, listener, rank, toRank);
    }

    /** The rank has failed and the job goes on, so barriers no longer wait for it. Call it once for a rank. */
    public void excuse(int rank) {
        inBarrier.remove(rank);
        excusedCount++;
        fenceIfAllEntered();
    }

    /** Whether the rank speaks through {@link PmiClient}, and not through an MPI library. */
    public boolean servesJava(int rank) {
        return javaRanks.get(rank);
    }

    void serve(PmiConnection from, PmiCall call) throws BadRequestException {
        int rank = from.rank();
        switch (call.request()) {
            case PmiRequest.Init(int version) -> {
                listener.joined(rank);
                // Subversion 2 of PMI-1 would promise barriers over groups.
                from.send(call.success("pmi_version", text(version), "pmi_subversion", version == 1 ? "1" : "0"));
            }
            case PmiRequest.GetIdentity _ -> from.send(call.success(identity(rank)));
            case PmiRequest.GetLimits _ -> from.send(call.success(limits()));
            case PmiRequest.GetAppnum _ -> from.send(call.success("appnum", text(world.programOf(rank))));
            case PmiRequest.GetWorldName _ -> from.send(call.worldName(world.name()));
            case PmiRequest.GetUniverseSize _ -> from.send(call.success("size", text(world.universeSize())));
            case PmiRequest.GetWorldAttribute(String key) when key.equals(TOPOLOGY_KEY) -> sendTopology(from, call);
            case PmiRequest.Get(String key) when key.equals(TOPOLOGY_KEY) -> sendTopology(from, call);
            case PmiRequest.GetWorldAttribute(String key) -> from.send(call.value(worldAttribute(rank, key)));
            case PmiRequest.Get(String key) ->
                from.send(call.value(WORLD_KEYS.contains(key) ? worldAttribute(rank, key) : store.get(key)));
            case PmiRequest.Put(String key, String value) -> {
                store.put(key, value);
                noteFile(value);
                if (key.startsWith(PmiClient.KEY_PREFIX)) {
                    javaRanks.set(rank);
                }
                from.send(call.success());
            }
            case PmiRequest.PutHostAttribute(String key, String value) -> {
                putHostAttribute(key, value);
                from.send(call.success());
            }
            case PmiRequest.GetHostAttribute get -> getHostAttribute(get, new Waiter(from, call));
            case PmiRequest.Barrier _ -> enterBarrier(rank, new Waiter(from, call));
            case PmiRequest.Run(RankRequest rankRequest) -> run(rankRequest, from, call);
            case PmiRequest.Finalize _ -> {
                listener.finalized(rank);
                from.send(call.success());
            }
            case PmiRequest.Abort(int code, String message) -> listener.aborted(rank, code, message);
        }
    }

    private void run(RankRequest rankRequest, PmiConnection from, PmiCall call) throws BadRequestException {
        if (openRequestCount == MAX_HELD_GETS_PER_RANK * localRankCount) {
            throw new BadRequestException("comes while " + openRequestCount + " others await their replies");
        }
        openRequestCount++;
        listener.request(from.rank(), rankRequest, reply -> {
            openRequestCount--;
            from.send(call.outcome(rankRequest, reply));
        });
    }

    private void noteFile(String value) {
        String path = SharedMemoryFiles.namedIn(value);
        if (path != null) {
            listener.madeFile(path);
        }
    }

    private String[] identity(int rank) {
        var fields = new ArrayList<>(List.of(
                "pmi-version", "2",
                "pmi-subversion", "0",
                "rank", text(rank),
                "size", text(world.size()),
                "appnum", text(world.programOf(rank)),
                "debugged", "FALSE",
                "pmiverbose", "FALSE"));
        if (world.isSpawned()) {
            fields.addAll(List.of("spawner-jobid", world.spawner()));
        }
        return fields.toArray(new String[0]);
    }

    private static String[] limits() {
        return new String[] {
            "kvsname_max", text(MAX_WORLD_NAME_BYTES),
            "keylen_max", text(KeyValueStore.MAX_KEY_BYTES),
            "vallen_max", text(KeyValueStore.MAX_VALUE_BYTES)
        };
    }

    private @Nullable String worldAttribute(int rank, String key) {
        if (key.equals(ProcessMapping.KEY)) {
            // Only an MPI library asks for this, and MPICH 5 on one host then waits in shared memory, not in a barrier.
            listener.awaitsPeers(rank);
            return processMapping;
        }

        return key.equals("universeSize") ? text(world.universeSize()) : null;
    }

    private void sendTopology(PmiConnection to, PmiCall call) {
        listener.findTopology(to.rank(), file -> to.send(call.value(file.isEmpty() ? null : file)));
    }

    private void putHostAttribute(String key, String value) throws BadRequestException {
        hostAttributes.put(key, value);
        noteFile(value);
        List<Waiter> waiters = awaitingAttribute.remove(key);
        if (waiters != null) {
            heldGetCount -= waiters.size();
            for (Waiter waiter : waiters) {
                waiter.connection().send(waiter.call().value(value));
            }
        }
    }

    private void getHostAttribute(PmiRequest.GetHostAttribute get, Waiter waiter) throws BadRequestException {
        String value = hostAttributes.get(get.key());
        // No put could ever match a key that is too long.
        if (value != null || !get.waits() || get.key().length() > KeyValueStore.MAX_KEY_BYTES) {
            waiter.connection().send(waiter.call().value(value));
            return;
        }
        if (heldGetCount == MAX_HELD_GETS_PER_RANK * localRankCount) {
            throw new BadRequestException("waits for a node attribute while " + heldGetCount + " others do");
        }
        heldGetCount++;
        awaitingAttribute.computeIfAbsent(get.key(), _ -> new ArrayList<>()).add(waiter);
    }

    private void enterBarrier(int rank, Waiter waiter) throws BadRequestException {
        if (inBarrier.putIfAbsent(rank, waiter) != null) {
            throw new BadRequestException("enters a barrier which the rank is already in");
        }
        listener.enteredBarrier(rank);
        fenceIfAllEntered();
    }

    private void fenceIfAllEntered() {
        if (!fencing && !inBarrier.isEmpty() && inBarrier.size() + excusedCount == localRankCount) {
            fencing = true;
            listener.fence(
                    "pmi." + world.name() + "." + fenceCount++, hostCount, store.takeUnshared(), this::leaveBarrier);
        }
    }

    private void leaveBarrier(byte[] shared) {
        fencing = false;
        store.merge(shared);
        var waiters = new ArrayList<>(inBarrier.values());
        inBarrier.clear();
        for (Waiter waiter : waiters) {
            waiter.connection().send(waiter.call().success());
        }
    }

    private static String text(int number) {
        return Integer.toString(number);
    }
}
