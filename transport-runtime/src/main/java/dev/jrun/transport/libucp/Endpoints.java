package dev.jrun.transport.libucp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.jrun.posix.libc.Memory;
import dev.jrun.transport.backend.Peers;
import java.lang.foreign.Arena;
import java.util.BitSet;

/** A worker's connection to each peer, made on first use. */
final class Endpoints {
    private final Peers peers;
    private final long worker;
    private final long[] endpoints;
    private final long[] flushes;
    private final BitSet severed = new BitSet();

    Endpoints(Peers peers, long worker) {
        this.peers = peers;
        this.worker = worker;
        endpoints = new long[peers.size()];
        flushes = new long[peers.size()];
    }

    /** Returns 0 for a peer that is lost, which has then been reported. */
    long to(int peer) {
        long endpoint = endpoints[peer];
        return endpoint != 0 ? endpoint : connect(peer);
    }

    private long connect(int peer) {
        if (severed.get(peer)) {
            return 0;
        }
        try (var arena = Arena.ofConfined()) {
            // A rank can't outlive itself, and UCX 1.13's transport "self" takes no part in handling errors.
            int errorFields = peer == peers.rank() ? 0 : Abi.ENDPOINT_HAS_ERROR_MODE | Abi.ENDPOINT_HAS_ERROR_HANDLER;
            long parameters = Library.structure(arena, Abi.ENDPOINT_HAS_ADDRESS | errorFields);
            long address = arena.allocateFrom(JAVA_BYTE, peers.address(peer)).address();
            Memory.putLong(parameters + Abi.ENDPOINT_ADDRESS, address);
            // Without a handler UCX aborts when a peer dies. It need do nothing, since each request tells its failure.
            Memory.putInt(parameters + Abi.ENDPOINT_ERROR_MODE, Abi.ERROR_MODE_PEER);
            Memory.putLong(
                    parameters + Abi.ENDPOINT_ERROR_HANDLER,
                    Library.function("ucs_empty_function").address());
            long result = arena.allocate(JAVA_LONG).address();
            int status = (byte) Library.ucx("ucp_ep_create", worker, parameters, result);
            if (status == Abi.OK) {
                endpoints[peer] = Memory.longAt(result);
            } else {
                severed.set(peer);
                reportLost(peer, status);
            }
            return endpoints[peer];
        }
    }

    void reportLost(int peer, int status) {
        if (status == Abi.UNREACHABLE) {
            peers.lost(peer, "UCX finds no transport between them");
        } else {
            peers.lost(peer, "UCX reports \"" + Library.describe(status) + "\"");
        }
    }

    boolean flushed(int peer) {
        if (endpoints[peer] == 0) {
            return true;
        }
        long flush = flushes[peer];
        if (flush == 0) {
            try (var arena = Arena.ofConfined()) {
                flush = Library.ucx("ucp_ep_flush_nbx", endpoints[peer], Library.structure(arena, 0));
            }
        }
        if (Ucp.isRequest(flush)) {
            if (Ucp.status(flush) == Abi.IN_PROGRESS) {
                flushes[peer] = flush;
                return false;
            }
            // If it failed, the peer has gone, and waits for nothing.
            Ucp.free(flush);
        }
        flushes[peer] = 0;
        return true;
    }

    /** Breaks the connection for good, which makes UCX fail what is under way on it. */
    void sever(int peer) {
        // A connection that the peer made has no handle until this side asks for one.
        if (peer == peers.rank() || to(peer) == 0) {
            return;
        }
        try (var arena = Arena.ofConfined()) {
            long parameters = Library.structure(arena, 0);
            Memory.putInt(parameters, Abi.REQUEST_HAS_FLAGS);
            Memory.putInt(parameters + Abi.REQUEST_FLAGS, Abi.CLOSE_FORCE);
            long closing = Library.ucx("ucp_ep_close_nbx", endpoints[peer], parameters);
            if (Ucp.isRequest(closing)) {
                Ucp.free(closing);
            }
        }
        if (flushes[peer] != 0) {
            Ucp.free(flushes[peer]);
            flushes[peer] = 0;
        }
        endpoints[peer] = 0;
        severed.set(peer);
    }

    void severAll() {
        for (int peer = 0; peer < endpoints.length; peer++) {
            if (endpoints[peer] != 0) {
                sever(peer);
            }
        }
    }
}
