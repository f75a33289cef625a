package dev.jrun.transport;

import dev.jrun.transport.backend.Backend;
import dev.jrun.transport.backend.Peers;
import dev.jrun.transport.backend.UnavailableException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One rank's try of one transport: it opens it, and trades a message with the rank before and the rank after. That ring
 * crosses into and out of every host, and costs each rank two connections.
 */
final class Trial implements Peers {
    private static final int PROBE_TAG = -100;

    private final String transport;
    private final Membership membership;
    private final Roster roster;
    private final Losses losses;
    private @Nullable Backend backend;
    private @Nullable Engine engine;

    Trial(String transport, Membership membership) {
        this.transport = transport;
        this.membership = membership;
        roster = membership.roster();
        losses = new Losses(roster, membership.watch());
    }

    /** All ranks call it. */
    Finding run() {
        Finding finding = Finding.WORKS;
        try {
            backend = Transports.open(transport, this, membership.switchboard());
            engine = new Engine(backend, roster, losses);
            roster.put(transport + "-address", "open", Base64.getEncoder().encodeToString(backend.address()));
        } catch (UnavailableException fault) {
            finding = Finding.unavailable(fault);
            roster.put(transport + "-address", "", "");
        }
        roster.fence();
        if (backend != null && engine != null) {
            String fault = probe(engine);
            finding = fault.isEmpty() ? finding : Finding.unreachable(fault, backend.inventory());
        }
        return finding;
    }

    private String probe(Engine probed) {
        var transfers = new ArrayList<Transfer>();
        IntStream.of(rank() + 1, rank() + size() - 1)
                .map(neighbour -> neighbour % size())
                .distinct()
                .filter(peer ->
                        !roster.get(peer, transport + "-address").getFirst().isEmpty())
                .forEach(peer -> {
                    transfers.add(new Transfer(probed).start(false, peer, PROBE_TAG, MemorySegment.NULL));
                    transfers.add(new Transfer(probed).start(true, peer, PROBE_TAG, MemorySegment.NULL));
                });
        int limitSeconds = membership.settings().limitSeconds();
        // In slices, so that time in which the job was suspended counts as one.
        int slicesLeft = 10 * limitSeconds + 5;
        for (Transfer transfer : transfers) {
            try {
                while (!transfer.await(Duration.ofMillis(100))) {
                    if (--slicesLeft == 0) {
                        return "%s had no answer from %s in %d s"
                                .formatted(name(rank()), name(transfer.operation.peer()), limitSeconds);
                    }
                }
            } catch (TransportException fault) {
                return name(rank()) + " cannot reach " + transfer.operation.failure();
            }
        }
        return "";
    }

    /** Null if the transport didn't open. */
    @Nullable
    Engine engine() {
        return engine;
    }

    String description() {
        return backend == null ? "" : backend.description();
    }

    @Override
    public int rank() {
        return roster.rank();
    }

    @Override
    public int size() {
        return roster.size();
    }

    @Override
    public Map<String, String> environment() {
        return membership.settings().environment();
    }

    @Override
    public byte[] secret() {
        return roster.secret();
    }

    @Override
    public String name(int peer) {
        return roster.name(peer);
    }

    @Override
    public boolean isOnThisHost(int peer) {
        return roster.isOnThisHost(peer);
    }

    @Override
    public byte[] address(int peer) {
        return Base64.getDecoder()
                .decode(roster.get(peer, transport + "-address").getLast());
    }

    @Override
    public void lost(int peer, String reason) {
        losses.add(peer, reason);
    }
}
