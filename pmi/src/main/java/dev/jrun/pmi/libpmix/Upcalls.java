package dev.jrun.pmi.libpmix;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.jrun.pmi.StartupListener;
import dev.jrun.pmi.World;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executor;

/**
 * What libpmix asks of its host. These run on libpmix's one thread, which must not block, so each copies its arguments
 * and posts the work to the agent's thread. libpmix itself refuses what has no function here, such as spawn.
 */
final class Upcalls {
    private final Libpmix library;
    private final World world;
    private final StartupListener listener;
    private final Executor agentThread;
    private final int firstLocalRank;
    private final Map<String, Integer> fenceCounts = new HashMap<>();

    Upcalls(Libpmix library, World world, StartupListener listener, Executor agentThread) {
        this.library = library;
        this.world = world;
        this.listener = listener;
        this.agentThread = agentThread;
        firstLocalRank = world.localRanks().nextSetBit(0);
    }

    /** A {@code pmix_server_module_t}. */
    long module() {
        long module = Native.zeroed(Arena.global(), Abi.MODULE_SIZE);
        Native.view(module, Abi.MODULE_SIZE)
                .putLong(Abi.MODULE_CONNECTED, guarded(this::connected))
                .putLong(Abi.MODULE_FINALIZED, guarded(this::finalized))
                .putLong(Abi.MODULE_ABORT, guarded(this::abort))
                .putLong(Abi.MODULE_FENCE, guarded(this::fence))
                .putLong(Abi.MODULE_DIRECT_MODEX, guarded(this::directModex))
                .putLong(Abi.MODULE_LOG, guarded(this::log));
        return module;
    }

    /** A function pointer that ends the job, not the JVM, if the callback throws. */
    long guarded(Native.Callback callback) {
        return Native.functionPointer(arguments -> {
            try {
                return callback.call(arguments);
            } catch (RuntimeException | Error e) {
                agentThread.execute(() -> listener.failed(
                        firstLocalRank, "lost its PMIx server to " + e, "Please report this as a bug in jrun."));
                return Abi.ERROR;
            }
        });
    }

    /** {@code (proc, object, callback, context)} */
    private int connected(long[] arguments) {
        int rank = Proc.at(arguments[0]).rank();
        agentThread.execute(() -> {
            listener.joined(rank);
            listener.awaitsPeers(rank);
        });
        return Abi.DONE_AT_ONCE;
    }

    /** {@code (proc, object, callback, context)} */
    private int finalized(long[] arguments) {
        int rank = Proc.at(arguments[0]).rank();
        agentThread.execute(() -> listener.finalized(rank));
        return Abi.DONE_AT_ONCE;
    }

    /** {@code (proc, object, status, message, procs, procCount, callback, context)} */
    private int abort(long[] arguments) {
        int rank = Proc.at(arguments[0]).rank();
        int code = (int) arguments[2];
        String text = Native.stringAt(arguments[3]);
        // Open MPI 4's word for no message.
        String message = text.equals("N/A") ? "" : text;
        agentThread.execute(() -> listener.aborted(rank, code, message));
        return Abi.DONE_AT_ONCE;
    }

    /** {@code (procs, procCount, infos, infoCount, data, size, callback, context)} */
    private int fence(long[] arguments) {
        var ranks = new BitSet();
        for (long i = 0; i < arguments[1]; i++) {
            Proc proc = Proc.at(arguments[0] + i * Abi.PROC_SIZE);
            if (proc.isAllOf(world)) {
                ranks.set(0, world.size());
            } else if (proc.isRankOf(world)) {
                ranks.set(proc.rank());
            } else {
                return Abi.NOT_SUPPORTED;
            }
        }
        String id = nextFenceId(ranks);
        int hostCount = world.hostCount(ranks);
        byte[] contribution = Native.bytesAt(arguments[4], arguments[5]);
        var callback = new ModexCallback(arguments[6], arguments[7]);
        agentThread.execute(
                () -> listener.fence(id, hostCount, contribution, all -> callback.complete(Abi.SUCCESS, all)));
        return Abi.SUCCESS;
    }

    /** Hosts see fences of different ranks in different orders, but those of the same ranks in one. */
    private String nextFenceId(BitSet ranks) {
        String participants = ranks.cardinality() == world.size()
                ? "all"
                : UUID.nameUUIDFromBytes(ranks.toByteArray()).toString();
        int count = fenceCounts.getOrDefault(participants, 0);
        fenceCounts.put(participants, count + 1);
        return "pmix." + participants + "." + count;
    }

    /** {@code (proc, infos, infoCount, callback, context)} */
    private int directModex(long[] arguments) {
        Proc proc = Proc.at(arguments[0]);
        if (!proc.isRankOf(world)) {
            return Abi.NOT_FOUND;
        }
        int host = world.hostOfRank()[proc.rank()];
        var callback = new ModexCallback(arguments[3], arguments[4]);
        agentThread.execute(() ->
                listener.ask(host, DirectModex.question(proc.rank()), answer -> DirectModex.deliver(answer, callback)));
        return Abi.SUCCESS;
    }

    /** {@code (proc, entries, entryCount, directives, directiveCount, callback, context)}, with no result */
    private int log(long[] arguments) {
        // libpmix's own messages, such as a count of repeats, come from no rank.
        boolean fromRank = arguments[0] != 0 && Proc.at(arguments[0]).isRankOf(world);
        int rank = fromRank ? Proc.at(arguments[0]).rank() : firstLocalRank;
        byte[] text = lines(arguments[1], arguments[2]);
        if (text.length > 0) {
            agentThread.execute(() -> listener.printed(rank, text));
        }
        // The callback takes a lock that libpmix holds now, and is not safe on any other thread.
        if (arguments[5] != 0) {
            library.completeLater(arguments[5], arguments[6]);
        }
        return Abi.SUCCESS;
    }

    private static byte[] lines(long entries, long count) {
        var lines = new StringBuilder();
        for (long i = 0; i < count; i++) {
            ByteBuffer entry = Native.view(entries + i * Abi.INFO_SIZE, Abi.INFO_SIZE);
            if (entry.getShort(Abi.INFO_TYPE) == Abi.TYPE_STRING) {
                String text = Native.stringAt(entry.getLong(Abi.INFO_DATA));
                lines.append(text).append(text.endsWith("\n") ? "" : "\n");
            }
        }
        return lines.toString().getBytes(ISO_8859_1);
    }
}
