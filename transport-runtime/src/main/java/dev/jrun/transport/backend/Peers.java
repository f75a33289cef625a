package dev.jrun.transport.backend;

import java.util.Map;

/** What a backend is told of its job, and where it reports a peer's loss. */
public interface Peers {
    int rank();

    int size();

    /** The variables of this rank. */
    Map<String, String> environment();

    /** Random bytes that only this job's ranks know. */
    byte[] secret();

    /** Such as "rank 3 on n2". */
    String name(int peer);

    /** Whether the peer shares this rank's kernel, network and host name. */
    boolean isOnThisHost(int peer);

    /** The peer's {@link Backend#address}. Not known while the backend opens. */
    byte[] address(int peer);

    /**
     * Reports that nothing more can be sent to the peer. Operations that name it are abandoned and failed later, with
     * its name and this reason, so the backend leaves them as they are. The first reason stands.
     */
    void lost(int peer, String reason);
}
