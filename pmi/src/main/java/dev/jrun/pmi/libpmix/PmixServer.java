package dev.jrun.pmi.libpmix;

import dev.jrun.pmi.StartupListener;
import dev.jrun.pmi.World;
import java.lang.foreign.Arena;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Serves PMIx to one world's ranks on this host. libpmix's server is global, so a process can start only one. It needs
 * no stopping: all it leaves behind is in its directory.
 */
public final class PmixServer {
    private final DirectModex directModex;
    private final int port;

    private PmixServer(Libpmix library, World world, String directory, StartupListener listener, Executor agentThread)
            throws PmixUnavailableException {
        var upcalls = new Upcalls(library, world, listener, agentThread);
        directModex = new DirectModex(library, world, upcalls, agentThread);
        BitSet ranks = world.localRanks();
        try (var arena = Arena.ofConfined()) {
            var registration = new Registration(arena, world, directory);
            library.init(upcalls.module(), registration.server());
            library.registerNamespace(world.name(), ranks.cardinality(), registration.world());
        }
        for (int rank = ranks.nextSetBit(0); rank >= 0; rank = ranks.nextSetBit(rank + 1)) {
            library.registerClient(new Proc(world.name(), rank));
        }
        port = library.port(new Proc(world.name(), ranks.nextSetBit(0)));
    }

    /**
     * Starts the first candidate that loads and is new enough. It blocks, so call it on a side thread.
     *
     * @param libraryCandidates names for dlopen
     * @param rankLibraries paths of the libraries that a rank has loaded, to supply any that a candidate lacks
     * @param directory private to the job, with a subdirectory named session; the caller removes it afterwards
     * @param agentThread gets every call of the listener, in order, before the rank concerned gets its reply
     */
    public static PmixServer start(
            List<String> libraryCandidates,
            List<String> rankLibraries,
            World world,
            String directory,
            StartupListener listener,
            Executor agentThread)
            throws PmixUnavailableException {
        configureLibrary();
        var attempts = new StringJoiner("; ").setEmptyValue("no library to try");
        for (String candidate : libraryCandidates) {
            Libpmix library;
            try {
                library = Libpmix.load(candidate, rankLibraries);
            } catch (PmixUnavailableException e) {
                attempts.add(candidate + ": " + e.getMessage());
                continue;
            }
            try {
                return new PmixServer(library, world, directory, listener, agentThread);
            } catch (PmixUnavailableException e) {
                // A half-started server can be neither unloaded nor started again.
                attempts.add(candidate + ": " + e.getMessage());
                break;
            }
        }
        throw new PmixUnavailableException(attempts.toString().replace('\n', ' '));
    }

    /** libpmix and its hwloc take these settings only from the environment. */
    private static void configureLibrary() {
        // The other stores make shared-memory files that no client here reads.
        Libc.setenv("PMIX_MCA_gds", "hash");
        Libc.setenv("PMIX_MCA_psec", "native");
        Libc.setenv("PMIX_SECURITY_MODE", "native");
        Libc.setenv("PMIX_MCA_pcompress_base_silence_warning", "1");
        // The server never uses the topology. Finding the real one is slow, and loads GPU drivers into the JVM.
        Libc.setenv("HWLOC_SYNTHETIC", "pu:1");
        Libc.setenv("HWLOC_PLUGINS_PATH", "");
    }

    /** On 127.0.0.1. */
    public int port() {
        return port;
    }

    /** Answers what another host passed to {@link StartupListener#ask}. Call and reply are on the agent's thread. */
    public void answer(byte[] question, Consumer<byte[]> reply) {
        directModex.answer(question, reply);
    }
}
