package dev.jrun.transport.libibverbs;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.jrun.posix.libc.Memory;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * Posts work and polls for its completion, for one thread, without allocating. These verbs are inline functions of the
 * header, so they are called as it calls them: through the table in the device's context.
 */
final class DataPath {
    @SuppressWarnings("restricted")
    private static final MethodHandle HANDLE =
            Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG));

    private final MemorySegment pollCq;
    private final MemorySegment reqNotifyCq;
    private final MemorySegment postSend;
    private final MemorySegment postRecv;
    private final MemorySegment postSrqRecv;
    private final long piece;
    private final long send;
    private final long receive;
    private final long refused;

    DataPath(Device device) {
        pollCq = device.operation(Abi.CONTEXT_POLL_CQ);
        reqNotifyCq = device.operation(Abi.CONTEXT_REQ_NOTIFY_CQ);
        postSend = device.operation(Abi.CONTEXT_POST_SEND);
        postRecv = device.operation(Abi.CONTEXT_POST_RECV);
        postSrqRecv = device.operation(Abi.CONTEXT_POST_SRQ_RECV);
        piece = device.allocate(Abi.SGE_SIZE);
        send = device.allocate(Abi.SEND_SIZE);
        receive = device.allocate(Abi.RECV_SIZE);
        refused = device.allocate(Long.BYTES);
        Memory.putLong(send + Abi.SEND_SG_LIST, piece);
        Memory.putInt(send + Abi.SEND_NUM_SGE, 1);
        Memory.putLong(receive + Abi.RECV_SG_LIST, piece);
        Memory.putInt(receive + Abi.RECV_NUM_SGE, 1);
    }

    /** Chooses the local memory of the next request, which lies in a registered region. */
    DataPath with(long region, long address, int length) {
        Memory.putLong(piece + Abi.SGE_ADDR, address);
        Memory.putInt(piece + Abi.SGE_LENGTH, length);
        Memory.putInt(piece + Abi.SGE_LKEY, Memory.intAt(region + Abi.MR_LKEY));
        return this;
    }

    void send(long queuePair, long id, boolean inline) throws VerbsException {
        post(queuePair, id, Abi.IBV_WR_SEND, inline ? Abi.IBV_SEND_INLINE : 0);
    }

    void read(long queuePair, long id, long remoteAddress, int remoteKey) throws VerbsException {
        Memory.putLong(send + Abi.SEND_REMOTE_ADDR, remoteAddress);
        Memory.putInt(send + Abi.SEND_RKEY, remoteKey);
        post(queuePair, id, Abi.IBV_WR_RDMA_READ, 0);
    }

    void sendDatagram(long queuePair, long addressHandle, int remoteNumber, int queueKey) throws VerbsException {
        Memory.putLong(send + Abi.SEND_AH, addressHandle);
        Memory.putInt(send + Abi.SEND_REMOTE_QPN, remoteNumber);
        Memory.putInt(send + Abi.SEND_REMOTE_QKEY, queueKey);
        post(queuePair, 0, Abi.IBV_WR_SEND, 0);
    }

    void receive(long queuePair, long id) throws VerbsException {
        Memory.putLong(receive + Abi.RECV_WR_ID, id);
        check("ibv_post_recv", call(postRecv, queuePair, receive, refused));
    }

    void receiveShared(long sharedQueue, long id) throws VerbsException {
        Memory.putLong(receive + Abi.RECV_WR_ID, id);
        check("ibv_post_srq_recv", call(postSrqRecv, sharedQueue, receive, refused));
    }

    /** Returns how many completions it wrote. */
    int poll(long completionQueue, int most, long completions) throws VerbsException {
        int count = call(pollCq, completionQueue, most, completions);
        if (count < 0) {
            throw new VerbsException("ibv_poll_cq fails with " + count);
        }
        return count;
    }

    /** Asks for one event on the queue's channel, at its next completion. */
    void requestEvent(long completionQueue) throws VerbsException {
        check("ibv_req_notify_cq", call(reqNotifyCq, completionQueue, 0, 0));
    }

    private void post(long queuePair, long id, int opcode, int flags) throws VerbsException {
        Memory.putLong(send + Abi.SEND_WR_ID, id);
        Memory.putInt(send + Abi.SEND_OPCODE, opcode);
        Memory.putInt(send + Abi.SEND_SEND_FLAGS, flags);
        check("ibv_post_send", call(postSend, queuePair, send, refused));
    }

    private static void check(String function, int result) throws VerbsException {
        if (result != 0) {
            throw Verb.failure(function, Math.abs(result));
        }
    }

    private static int call(MemorySegment function, long a, long b, long c) {
        try {
            return (int) HANDLE.invokeExact(function, a, b, c);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException("calling libibverbs", e);
        }
    }
}
