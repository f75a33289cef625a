package dev.jrun.pmi;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a start-up protocol tells its host's agent, and asks of it. Called on the agent's one thread. */
public interface StartupListener {
    /** In place of a count of hosts: all that the job's first world runs on. The tree joins such fences as they rise. */
    int EVERY_HOST = 0;

    /** The rank opened a session, and from now on must finalize before it exits. This can repeat. */
    void joined(int rank);

    /** The rank began a start-up that only ends once every other rank has joined too. */
    void awaitsPeers(int rank);

    /** The rank entered a barrier of the whole world. Only PMI-1 and PMI-2 show this per rank. */
    void enteredBarrier(int rank);

    void finalized(int rank);

    /** The rank asks to end the job. The message may be empty. */
    void aborted(int rank, int code, String message);

    /**
     * Text that belongs on the rank's stderr, ending in a newline. Open MPI 5 hands its error messages to the PMIx
     * server and does not print them itself.
     */
    void printed(int rank, byte[] text);

    /** {@code then} gets a file with this host's topology in hwloc's XML, which spares the rank its discovery, or empty. */
    default void findTopology(int rank, Consumer<String> then) {
        then.accept("");
    }

    /** A rank made a shared-memory file, which stays behind if the ranks are killed in start-up. */
    void madeFile(String path);

    /**
     * The rank can't be served, so the job must end. {@code message} follows the words "rank 3 on host a". The rank is -1
     * if the fault is the whole host's, and this world has none there.
     */
    void failed(int rank, String message, String hint);

    /**
     * Joins this host's bytes with those of the other hosts that call with the same id, in no set order, and gives
     * the result to each.
     *
     * @param id equal on all the hosts, and not used again before its release
     * @param hostCount how many hosts take part, or {@link #EVERY_HOST}
     */
    void fence(String id, int hostCount, byte[] contribution, Consumer<byte[]> released);

    /** Asks another host's PMIx server a question, which arrives there as a call of its {@code answer} method. */
    void ask(int host, byte[] question, Consumer<byte[]> answered);

    void request(int rank, RankRequest rankRequest, Consumer<@Nullable String> reply);
}
