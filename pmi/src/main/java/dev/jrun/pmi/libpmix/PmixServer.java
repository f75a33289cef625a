package dev.jrun.pmi.libpmix;

import dev.jrun.pmi.StartupListener;
import dev.jrun.pmi.World;
import dev.jrun.posix.libc.CFunctions;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Memory;
import dev.jrun.posix.libc.NativeEnvironment;
import dev.jrun.posix.libc.PrivateListener;
import java.lang.foreign.Arena;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Serves PMIx to the ranks on this host, of one job at a time. libpmix's server is global, so a process can start only
 * one. It needs no stopping: only the ranks make files, in their job's directory.
 */
public final class PmixServer {
    /** The store that every release has, and that keeps a copy of all data in each rank. */
    public static final String PRIVATE_STORE = "hash";

    /** How the ids of the fences begin that ranks make through PMIx. */
    public static final String FENCE_PREFIX = "pmix.";

    private static volatile boolean spent;

    private final Libpmix library;
    private final Namespaces worlds;
    private final DirectModex directModex;
    private final PmixEvents events;
    private final Contact contact;
    private String directory;

    /**
     * Which libpmix to load.
     *
     * @param candidates names for dlopen, the best first
     * @param ofRank paths of the libraries that a rank has loaded, to supply any that a candidate lacks
     * @param stores the data stores to offer, as {@code PMIX_MCA_gds} names them
     */
    public record Libraries(List<String> candidates, List<String> ofRank, String stores) {}

    /**
     * How clients reach a server that has started.
     *
     * @param socketPath for {@link PrivateListener#connect}
     * @param version libpmix's, such as 5.0.8
     * @param storeVariables what a rank needs to read the server's stores
     */
    public record Contact(String socketPath, String version, Map<String, String> storeVariables) {}

    private PmixServer(
            Libpmix library,
            String stores,
            PmixWorld first,
            String directory,
            String socketDirectory,
            StartupListener listener,
            Executor agentThread)
            throws PmixUnavailableException {
        this.library = library;
        this.directory = directory;
        worlds = new Namespaces(first, listener);
        var threads = new Threads(
                library,
                agentThread,
                bug -> worlds.first()
                        .listener()
                        .failed(
                                Proc.firstLocal(worlds.first().world()).rank(),
                                "lost its PMIx server to " + bug,
                                "Please report this as a bug in jrun."));
        directModex = new DirectModex(library, worlds, threads);
        events = new PmixEvents(library, worlds, threads);
        var upcalls = new Upcalls(worlds, threads);
        try (var arena = Arena.ofConfined()) {
            library.init(
                    upcalls.module(directModex, events, new PackedInfos(library)),
                    new Registration(arena, first, directory).server());
        }
        // libpmix believes the uid that a client states, so its port must be gone before it knows a job.
        contact = closePort(clientVariables(stores), socketDirectory);
        upcalls.admitTools();
        add(first, listener);
    }

    private Map<String, String> clientVariables(String stores) throws PmixUnavailableException {
        if (stores.equals(PRIVATE_STORE)) {
            return library.variablesFor(worlds.server());
        }
        // A shared store has files that go with the job.
        worlds.noteLastingMark();
        // It tells their place only to a client whose world it knows.
        var probe = new Proc(worlds.server().namespace() + "-probe", 0);
        try (var arena = Arena.ofConfined()) {
            library.registerNamespace(probe.namespace(), 1, new InfoArray(arena).uint32("pmix.job.size", 1));
        }
        return library.variablesFor(probe);
    }

    private static Contact closePort(Map<String, String> variables, String socketDirectory)
            throws PmixUnavailableException {
        String uri = variables.getOrDefault("PMIX_SERVER_URI3", "");
        if (!uri.contains(";tcp4://127.0.0.1:")) {
            throw new PmixUnavailableException("does not listen on 127.0.0.1");
        }
        var storeVariables = new HashMap<String, String>();
        for (Map.Entry<String, String> variable : variables.entrySet()) {
            if (variable.getKey().equals("PMIX_GDS_MODULE") || variable.getKey().startsWith("PMIX_DSTORE_")) {
                storeVariables.put(variable.getKey(), variable.getValue());
            }
        }
        try {
            String path =
                    PrivateListener.replace(Integer.parseInt(uri.substring(uri.lastIndexOf(':') + 1)), socketDirectory);
            return new Contact(path, variables.getOrDefault("PMIX_VERSION", ""), storeVariables);
        } catch (Errno error) {
            throw new PmixUnavailableException("could not be closed to other users (" + error.getMessage() + ")");
        }
    }

    /** For the run that fills the AOT cache, on a host that may have no libpmix: one call to C and back. */
    public static void rehearse() {
        try (var arena = Arena.ofConfined()) {
            Memory.stringAt(Memory.string(arena, ""));
            CFunctions.call(CFunctions.pointerTo(_ -> PmixAbi.SUCCESS));
        }
    }

    /** Where a world's ranks keep their files. The caller makes it, and one inside for each rank, named by its number. */
    public static String sessionDirectory(String directory, World world) {
        return directory + "/session" + world.name().substring(world.jobName().length());
    }

    /** Every host must know a spawned world, also one that has none of its ranks. This waits for libpmix's thread. */
    public void add(PmixWorld described, StartupListener listener) throws PmixUnavailableException {
        worlds.add(described, listener);
        World world = described.world();
        BitSet ranks = world.localRanks();
        try (var arena = Arena.ofConfined()) {
            library.registerNamespace(
                    world.name(),
                    ranks.cardinality(),
                    new Registration(arena, described, directory).world(worlds.localProcs()));
        }
        for (int rank = ranks.nextSetBit(0); rank >= 0; rank = ranks.nextSetBit(rank + 1)) {
            library.registerClient(new Proc(world.name(), rank));
        }
    }

    /** For a spawned world whose ranks have all exited. This waits for libpmix's thread. */
    public void remove(String world) {
        worlds.remove(world);
        library.deregisterNamespace(world);
    }

    /**
     * Forgets a job whose connections have all closed. This waits for libpmix's thread.
     *
     * @return whether another job may follow, since libpmix has kept nothing that it would notice
     */
    public boolean endJob() {
        worlds.names().forEach(this::remove);
        return !worlds.leftMarks() && !directModex.owesAnswers();
    }

    /** After {@link #endJob}, for a job that calls this host by the same name. This waits for libpmix's thread. */
    public void beginNextJob(PmixWorld world, String directory, StartupListener listener)
            throws PmixUnavailableException {
        this.directory = directory;
        worlds.beginJob(world, listener);
        add(world, listener);
    }

    /**
     * Starts the first candidate that loads and is new enough. It blocks, so call it on a side thread.
     *
     * @param world the job's first
     * @param directory private to the job; the caller removes it afterwards
     * @param socketDirectory private to the job too, with a short path, on a file system that can hold a socket
     * @param agentThread gets every call of the listener, in order, before the rank concerned gets its reply
     */
    public static PmixServer start(
            Libraries libraries,
            PmixWorld world,
            String directory,
            String socketDirectory,
            StartupListener listener,
            Executor agentThread)
            throws PmixUnavailableException {
        spent = true;
        configureLibrary(libraries.stores());
        if (world.faultTolerant()) {
            // libpmix would otherwise keep the fences of a job on one host to itself.
            NativeEnvironment.set("PMIX_MCA_pmix_server_fence_localonly_opt", "0");
        }
        var attempts = new StringJoiner("; ").setEmptyValue("no library to try");
        for (String candidate : libraries.candidates()) {
            Libpmix library;
            try {
                library = Libpmix.load(candidate, libraries.ofRank());
            } catch (PmixUnavailableException e) {
                attempts.add(candidate + ": " + e.getMessage());
                continue;
            }
            if (library.release() == 3) {
                // Its other transport would listen on a socket that jrun doesn't guard.
                NativeEnvironment.set("PMIX_MCA_ptl", "tcp");
            }
            if (!pluginsBeside(candidate).isEmpty()) {
                NativeEnvironment.set("PMIX_MCA_mca_base_component_path", pluginsBeside(candidate));
            }
            try {
                return new PmixServer(
                        library, libraries.stores(), world, directory, socketDirectory, listener, agentThread);
            } catch (PmixUnavailableException e) {
                // A half-started server can be neither unloaded nor started again.
                attempts.add(candidate + ": " + e.getMessage());
                break;
            }
        }
        throw new PmixUnavailableException(attempts.toString().replace('\n', ' '));
    }

    /** Whether this process has had its one server. */
    public static boolean isSpent() {
        return spent;
    }

    /** libpmix, its libevent and its hwloc take these settings only from the environment. */
    private static void configureLibrary(String stores) {
        NativeEnvironment.set("PMIX_MCA_gds", stores);
        NativeEnvironment.set("PMIX_MCA_psec", "native");
        NativeEnvironment.set("PMIX_SECURITY_MODE", "native");
        NativeEnvironment.set("PMIX_MCA_pcompress_base_silence_warning", "1");
        // With poll, release 5 follows its listener's descriptor to the socket that replaces it.
        NativeEnvironment.set("EVENT_NOEPOLL", "1");
        // The server never uses the topology. Finding the real one is slow, and loads GPU drivers into the JVM.
        NativeEnvironment.set("HWLOC_SYNTHETIC", "pu:1");
        NativeEnvironment.set("HWLOC_PLUGINS_PATH", "");
    }

    /**
     * The directory of a libpmix's plug-ins, or empty. libpmix itself looks where it was built to be installed, but HPC-X is
     * unpacked anywhere, and a container's is copied.
     */
    public static String pluginsBeside(String library) {
        String directory = library.substring(0, library.lastIndexOf('/') + 1);
        if (directory.isEmpty()) {
            return "";
        } else if (FileSystem.isDirectory(directory + "pmix")) {
            return directory + "pmix";
        }
        return FileSystem.exists(directory + "../pmix/mca_gds_hash.so") ? directory + "../pmix" : "";
    }

    public Contact contact() {
        return contact;
    }

    /** Hands this host's ranks an event that was raised elsewhere. On the agent's thread. */
    public void deliver(byte[] event) {
        events.deliver(event);
    }

    /** Answers what another host passed to {@link StartupListener#ask}. Call and reply are on the agent's thread. */
    public void answer(byte[] question, Consumer<byte[]> reply) {
        directModex.answer(question, reply);
    }
}
