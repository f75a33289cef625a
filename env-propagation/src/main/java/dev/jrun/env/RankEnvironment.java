package dev.jrun.env;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * The environment of one program's ranks on one host. It has the five layers of docs/environment.md, and a later layer
 * wins:
 *
 * <ol>
 *   <li>the host's own variables;
 *   <li>the caller's variables;
 *   <li>defaults;
 *   <li>options, such as {@code -x};
 *   <li>what jrun sets: for the agent, for the start-up protocols, and for each rank.
 * </ol>
 *
 * <p>The launcher builds layers 2 and 4 in {@link JobEnvironment}. The host's agent stacks all five here: {@link #common}
 * has the first four, and the constructor and {@link #ofRank} add the fifth. Owned by the thread that starts the ranks.
 */
public final class RankEnvironment {
    /** Marks a job's processes, so that their agent can find them when it cleans up. */
    public static final String AGENT_MARK = "JRUN_AGENT";

    public static final String JOB_ID = "JRUN_JOB_ID";

    /** Counts a job's starts from 1. */
    public static final String ATTEMPT = "JRUN_ATTEMPT";

    /** A program that is given this variable, as under the name mpirun_rsh, gets all of that launcher's. */
    public static final String MVAPICH_SIZE = "MV2_COMM_WORLD_SIZE";

    static final String PBS_THREADS = "NCPUS";

    /** The names that {@link #identity} sets, which are the same for any rank. */
    public static final List<String> IDENTITY_NAMES =
            List.copyOf(identity(RankIdentity.ANY).keySet());

    /** The identity's names, and the variables by which a rank finds its agent, which the start-up protocols set. */
    private static final NamePatterns SET_BY_JRUN = new NamePatterns(String.join(" ", IDENTITY_NAMES) + " " + AGENT_MARK
            + " " + ATTEMPT + " " + "PMI_FD PMI_RANK PMI_SIZE PMIX_NAMESPACE PMIX_RANK PMIX_SERVER_URI*"
            + " PMIX_HOSTNAME PMIX_GDS_MODULE PMIX_SECURITY_MODE OMPI_MCA_schizo OMPI_MCA_orte_bound_at_launch"
            + " NETSTART NETMAGIC CmiNumNodes CmiMyNode");

    private final Map<String, String> hostOwn;
    private final Map<String, String> forwarded;
    private final Map<String, String> options;
    private final Map<String, String> shared;
    private final boolean hasMvapichNames;
    /** {@link #shared} as NAME=value, made once for all ranks when the first rank starts. */
    private final List<String> sharedEntries = new ArrayList<>();

    /** The first four parameters are those of {@link #common}. */
    public RankEnvironment(
            Map<String, String> hostOwn,
            Map<String, String> forwarded,
            Map<String, String> options,
            String directory,
            String agentMark) {
        this.hostOwn = hostOwn;
        this.forwarded = forwarded;
        this.options = options;
        shared = common(hostOwn, forwarded, options, directory);
        hasMvapichNames = shared.containsKey(MVAPICH_SIZE);
        shared.put(AGENT_MARK, agentMark);
        // A restart forwards its number in layer 2.
        shared.putIfAbsent(ATTEMPT, "1");
    }

    /**
     * Layers 1 to 4, as a fresh map.
     *
     * @param hostOwn the remote login's environment, or on the launcher's host the caller's
     */
    public static Map<String, String> common(
            Map<String, String> hostOwn, Map<String, String> forwarded, Map<String, String> options, String directory) {
        var environment = new LinkedHashMap<String, String>();
        addHostOwn(environment, hostOwn);
        environment.putAll(forwarded);
        keepPbsChunksThreads(environment, hostOwn);
        addDefaults(environment, directory);
        environment.putAll(options);
        return environment;
    }

    private static void addHostOwn(Map<String, String> environment, Map<String, String> hostOwn) {
        for (var variable : hostOwn.entrySet()) {
            if (EnvExclusion.of(variable.getKey()) != EnvExclusion.LAUNCHER_STATE) {
                environment.put(variable.getKey(), variable.getValue());
            }
        }
    }

    /** PBS sets both variables to the threads of the host's own chunk. If they differ, the user has changed one. */
    private static void keepPbsChunksThreads(Map<String, String> environment, Map<String, String> hostOwn) {
        String own = hostOwn.containsKey("PBS_TASKNUM") ? hostOwn.get(PBS_THREADS) : null;
        if (own != null && Objects.equals(environment.get(PBS_THREADS), environment.get("OMP_NUM_THREADS"))) {
            environment.put(PBS_THREADS, own);
            environment.put("OMP_NUM_THREADS", own);
        }
    }

    private static void addDefaults(Map<String, String> environment, String directory) {
        environment.put("PWD", directory);
        // Without this, gfortran buffers output to a pipe until exit. Hydra sets the same variable.
        environment.putIfAbsent("GFORTRAN_UNBUFFERED_PRECONNECTED", "y");
        // Python buffers too, and loses the buffer when a signal ends the rank.
        environment.putIfAbsent("PYTHONUNBUFFERED", "1");
    }

    /** A live view of what the program's ranks share. It gains the protocols' variables when the first rank starts. */
    public Map<String, String> shared() {
        return Collections.unmodifiableMap(shared);
    }

    /** Whether a rank has this variable from layer 1 or 2 alone. Ask only once the first rank has its environment. */
    public boolean isInherited(String name) {
        String value = shared.get(name);
        return value != null
                && !options.containsKey(name)
                && !isSetByJrun(name)
                && value.equals(forwarded.getOrDefault(name, hostOwn.get(name)));
    }

    /** Adds to the fifth layer of all ranks. It must come before the first rank starts. */
    public void addShared(Map<String, String> variables) {
        shared.putAll(variables);
    }

    /**
     * One rank's whole environment, as NAME=value for exec.
     *
     * @param addProtocols adds the start-up protocols' variables that all ranks share; called for the first rank only
     * @param protocols the start-up protocols' variables for this rank, such as PMI_RANK
     * @param binding this rank's GPUs, and the hints for ranks that share a CPU
     */
    public List<String> ofRank(
            RankIdentity identity,
            Consumer<Map<String, String>> addProtocols,
            Map<String, String> protocols,
            Map<String, String> binding) {
        Map<String, String> own = ownIdentity(identity);
        if (hasMvapichNames) {
            // MVAPICH 3 renamed MV2 to MVP.
            put(own, identity.rank(), "MV2_COMM_WORLD_RANK", "MVP_COMM_WORLD_RANK");
            put(own, identity.size(), MVAPICH_SIZE, "MVP_COMM_WORLD_SIZE");
            put(own, identity.localRank(), "MV2_COMM_WORLD_LOCAL_RANK", "MVP_COMM_WORLD_LOCAL_RANK");
            put(own, identity.localSize(), "MV2_COMM_WORLD_LOCAL_SIZE", "MVP_COMM_WORLD_LOCAL_SIZE");
        }
        own.putAll(protocols);
        own.putAll(binding);
        if (sharedEntries.isEmpty()) {
            addProtocols.accept(shared);
            Map<String, String> alike = sharedIdentity(identity);
            alike.keySet().removeAll(own.keySet());
            shared.keySet().removeAll(alike.keySet());

            // Every rank has the same names of its own, and exec must get each name once.
            shared.keySet().removeAll(own.keySet());
            addEntries(sharedEntries, shared);
            addEntries(sharedEntries, alike);
        }
        var entries = new ArrayList<>(sharedEntries);
        addEntries(entries, own);
        return entries;
    }

    private static void addEntries(List<String> entries, Map<String, String> variables) {
        for (var variable : variables.entrySet()) {
            entries.add(variable.getKey().concat("=").concat(variable.getValue()));
        }
    }

    /**
     * What {@link #common} lays over any host's own environment, sorted by name.
     *
     * @param origins the option that set each of {@code options}
     */
    public static List<Variable> explain(
            Map<String, String> forwarded, Map<String, String> options, Map<String, String> origins, String directory) {
        var variables = new ArrayList<Variable>();
        new TreeMap<>(common(Map.of(), forwarded, options, directory)).forEach((name, value) -> {
            String inherited = value.equals(forwarded.get(name)) ? EnvForwarding.ORIGIN : "set by jrun";
            variables.add(new Variable(
                    name, value, options.containsKey(name) ? origins.getOrDefault(name, "an option") : inherited));
        });
        return variables;
    }

    /** Tells a rank who it is, in jrun's names and in those that wrapper scripts for other launchers read. */
    static Map<String, String> identity(RankIdentity identity) {
        Map<String, String> variables = sharedIdentity(identity);
        variables.putAll(ownIdentity(identity));
        return variables;
    }

    private static Map<String, String> ownIdentity(RankIdentity identity) {
        var variables = new LinkedHashMap<String, String>();
        put(variables, identity.rank(), "JRUN_RANK", "OMPI_COMM_WORLD_RANK");
        put(
                variables,
                identity.localRank(),
                "JRUN_LOCAL_RANK",
                "OMPI_COMM_WORLD_LOCAL_RANK",
                "OMPI_COMM_WORLD_NODE_RANK",
                "MPI_LOCALRANKID");
        return variables;
    }

    /** The part that is the same for all of a program's ranks on a host. */
    private static Map<String, String> sharedIdentity(RankIdentity identity) {
        var variables = new LinkedHashMap<String, String>();
        variables.put(JOB_ID, identity.jobId());
        variables.put("JRUN_HOST", identity.hostName());
        put(variables, identity.hosts().index(), "JRUN_HOST_INDEX");
        put(variables, identity.hosts().count(), "JRUN_HOST_COUNT");
        variables.put("JRUN_FIRST_HOST", identity.hosts().first());
        put(variables, identity.size(), "JRUN_SIZE", "OMPI_COMM_WORLD_SIZE", "OMPI_WORLD_SIZE");
        put(
                variables,
                identity.localSize(),
                "JRUN_LOCAL_SIZE",
                "OMPI_COMM_WORLD_LOCAL_SIZE",
                "OMPI_WORLD_LOCAL_SIZE",
                "MPI_LOCALNRANKS");
        put(variables, identity.program(), "JRUN_PROGRAM");
        put(variables, identity.programCount(), "OMPI_NUM_APP_CTX");
        put(variables, identity.universeSize(), "OMPI_UNIVERSE_SIZE");
        return variables;
    }

    static void put(Map<String, String> variables, int value, String... names) {
        String text = Integer.toString(value);
        for (String name : names) {
            variables.put(name, text);
        }
    }

    /** Whether jrun decides this variable for each rank, so that no option can set it. */
    public static boolean isSetByJrun(String name) {
        return SET_BY_JRUN.matches(name);
    }
}
