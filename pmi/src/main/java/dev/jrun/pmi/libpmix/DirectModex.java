package dev.jrun.pmi.libpmix;

import dev.jrun.pmi.World;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Fetches one rank's data for another host, when no fence carried it there. Owned by the agent's thread.
 *
 * <p>A question is the rank, in four bytes. An answer is four bytes of PMIx status, then the data.
 */
final class DirectModex {
    private final Libpmix library;
    private final World world;
    private final Executor agentThread;
    private final long fetchedPointer;
    private final Map<Long, Consumer<byte[]>> replies = new HashMap<>();
    private long nextTicket;

    DirectModex(Libpmix library, World world, Upcalls upcalls, Executor agentThread) {
        this.library = library;
        this.world = world;
        this.agentThread = agentThread;
        fetchedPointer = upcalls.guarded(this::fetched);
    }

    static byte[] question(int rank) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(rank).array();
    }

    static void deliver(byte[] answer, ModexCallback callback) {
        callback.complete(ByteBuffer.wrap(answer).getInt(), Arrays.copyOfRange(answer, Integer.BYTES, answer.length));
    }

    void answer(byte[] question, Consumer<byte[]> reply) {
        long ticket = nextTicket++;
        var rank = new Proc(world.name(), ByteBuffer.wrap(question).getInt());
        int status = library.requestModex(rank, fetchedPointer, ticket);
        if (status == Abi.SUCCESS) {
            replies.put(ticket, reply);
        } else {
            reply.accept(encodeAnswer(status, new byte[0]));
        }
    }

    /** {@code (status, data, size, ticket)}, on libpmix's thread */
    private int fetched(long[] arguments) {
        byte[] answer = encodeAnswer((int) arguments[0], Native.bytesAt(arguments[1], arguments[2]));
        long ticket = arguments[3];
        agentThread.execute(() -> Objects.requireNonNull(replies.remove(ticket)).accept(answer));
        return Abi.SUCCESS;
    }

    private static byte[] encodeAnswer(int status, byte[] data) {
        return ByteBuffer.allocate(Integer.BYTES + data.length)
                .putInt(status)
                .put(data)
                .array();
    }
}
