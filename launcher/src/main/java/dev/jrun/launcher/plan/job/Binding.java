package dev.jrun.launcher.plan.job;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which CPUs and GPUs the user wants each rank to have. Every host works this out for itself, from its own topology and
 * inside the CPU mask that jrun was given there.
 *
 * <p>A <i>processor</i> is a core, or a hardware thread with {@code countHwthreads}. As in Open MPI, processors and
 * sockets are numbered from 0 in topological order. A <i>CPU</i> is a hardware thread, by the kernel's number.
 *
 * @param rule how ranks get their CPUs, or null to give each all of them
 * @param processorSet the only processors to use, such as {@code 0-2,5}; or empty
 * @param excludedCpus a list of CPUs that no rank gets; or empty
 * @param report whether each host's map is shown
 * @param gpusPerRank how many GPUs each rank sees, or 0 to leave them alone
 * @param ranksPerGpu how many ranks in a row see the same GPUs
 */
public record Binding(
        @Nullable Rule rule,
        Origin origin,
        String processorSet,
        String excludedCpus,
        boolean countHwthreads,
        Overload overload,
        boolean report,
        int gpusPerRank,
        int ranksPerGpu) {

    public static final Binding NONE = new Binding(null, Origin.IMPLIED, "", "", false, Overload.WARN, false, 0, 1);

    /** Where a rule, or the lack of one, comes from. Only a rule that nobody chose is fitted to the ranks' threads. */
    public enum Origin {
        /** The user or the scheduler chose it, be it "none". */
        CHOSEN,
        /** jrun's own default: no rule, or the one that {@code --map-by} implies. */
        IMPLIED,
        /** The default of the launcher that jrun stands in for. */
        DIALECT
    }

    /** A kind of object in a host's topology. */
    public enum Level {
        HWTHREAD("hardware thread"),
        CORE("core"),
        L1CACHE("L1 cache"),
        L2CACHE("L2 cache"),
        L3CACHE("L3 cache"),
        NUMA("NUMA node"),
        SOCKET("socket"),
        HOST("host");

        private final String noun;

        Level(String noun) {
            this.noun = noun;
        }

        public String noun() {
            return noun;
        }
    }

    /** What happens when a host has too few processors for its ranks. */
    public enum Overload {
        ALLOW,
        WARN,
        REFUSE
    }

    /** The objects of a level, taken {@code count} at a time, as in Hydra's {@code core:2}. */
    public record Group(Level level, int count) {
        public Group(Level level) {
            this(level, 1);
        }
    }

    /** A way to give ranks their CPUs. */
    public sealed interface Rule {}

    /**
     * Maps a host's ranks to the objects of {@code mapBy} in turn, and binds each to the least used object of {@code
     * bindTo} there.
     *
     * @param ranksPerObject the N of {@code ppr:N:object}, or 0
     * @param processorsPerRank the n of {@code PE=n}, or {@link #EVEN_SHARE}, or 0. It overrides {@code bindTo}.
     * @param rankBy the objects over which ranks are numbered in turn; {@code HOST} keeps the order of mapping
     * @param optional whether a host that doesn't describe these objects runs its ranks unbound
     */
    public record Policy(
            Group mapBy, int ranksPerObject, Group bindTo, int processorsPerRank, Level rankBy, boolean optional)
            implements Rule {
        /** The host's processors divided by its ranks: Intel MPI's domain {@code auto}. */
        public static final int EVEN_SHARE = -1;
    }

    /**
     * Open MPI's way: a host's processes are mapped to objects, then bound, and then numbered.
     *
     * @param prrte whether to follow Open MPI 5, and not 4
     * @param ranksPerObject the N of {@code ppr:N:object}, or 0
     * @param rankBy the objects over which ranks are numbered in turn; {@code HOST} keeps the order of mapping
     * @param fills whether all ranks of one such object are numbered before those of the next
     * @param processorsPerRank the n of {@code PE=n}, or 0
     * @param yields whether a host with too few processors runs its ranks unbound
     * @param optional whether a host that doesn't describe the objects of {@code bindTo} does so too
     */
    public record Mapped(
            boolean prrte,
            Level mapBy,
            int ranksPerObject,
            boolean bySlot,
            Level rankBy,
            boolean fills,
            Level bindTo,
            int processorsPerRank,
            boolean yields,
            boolean optional)
            implements Rule {}

    /** For each rank of the job, what follows {@code slot=} in the rank file. */
    public record Slots(List<String> byRank) implements Rule {}

    /** Lists of CPUs, given to each host's ranks in turn. With no lists, each CPU is one. */
    public record CpuLists(List<String> inTurn) implements Rule {}

    /** Cray PALS's depth: each of a host's ranks takes the next {@code cpus}, in the order of the kernel's numbers. */
    public record Depth(int cpus) implements Rule {}

    /** Hydra's {@code -bind-to user:}. A host's ranks take the lists in order, and any that are left are not bound. */
    public record HydraLists(List<String> inOrder) implements Rule {}

    /** Hydra's {@code -bind-to} and {@code -map-by} with objects. */
    public record HydraGroups(Group bindTo, Group mapBy) implements Rule {}

    /**
     * Intel MPI's pinning: each rank gets a domain of {@code size} units.
     *
     * @param unit null for the largest objects of which the host has enough
     * @param size or {@link #EVEN_SHARE}
     * @param firstThreads whether a domain keeps only the first CPU that it has of each core
     * @param cpus the only CPUs to use, or empty
     * @param excludedCpus those not to use, or empty
     * @param ignoresMask whether the user asked to pin outside the CPU mask, which a host that has one refuses
     */
    public record IntelDomains(
            @Nullable Level unit,
            int size,
            Order order,
            boolean firstThreads,
            String cpus,
            String excludedCpus,
            boolean ignoresMask)
            implements Rule {
        public static final int EVEN_SHARE = 0;

        /** The values of {@code I_MPI_PIN_ORDER}. */
        public enum Order {
            BUNCH,
            COMPACT,
            SPREAD,
            SCATTER
        }
    }

    /** Rules that differ between hosts. {@code ruleOfHost} has an index into {@code rules} for each of the job's hosts. */
    public record PerHost(List<Rule> rules, List<Integer> ruleOfHost) implements Rule {
        /** A host that a spawn has added takes the first rule. */
        public Rule of(int host) {
            return rules.get(host < ruleOfHost.size() ? ruleOfHost.get(host) : 0);
        }
    }

    /** The CPUs that a scheduler set aside for each rank of the job. They may lie outside the agent's own mask. */
    public record Granted(List<String> byRank) implements Rule {}

    /** This binding, with the CPUs that a scheduler granted. An empty list changes nothing. */
    public Binding withGranted(List<String> cpusByRank) {
        return cpusByRank.isEmpty() ? this : with(new Granted(cpusByRank), Origin.CHOSEN);
    }

    /** This binding, marked as one that a dialect supplied since the user chose none. */
    public Binding asDefault() {
        return with(rule, Origin.DIALECT);
    }

    public Binding with(@Nullable Rule otherRule, Origin otherOrigin) {
        return new Binding(
                otherRule,
                otherOrigin,
                processorSet,
                excludedCpus,
                countHwthreads,
                overload,
                report,
                gpusPerRank,
                ranksPerGpu);
    }

    public Binding refusingOverload() {
        return new Binding(
                rule,
                origin,
                processorSet,
                excludedCpus,
                countHwthreads,
                Overload.REFUSE,
                report,
                gpusPerRank,
                ranksPerGpu);
    }

    /** Whether the user or the scheduler has chosen CPUs by their numbers. */
    public boolean namesCpus() {
        return !processorSet.isEmpty()
                || isByRank()
                || (rule instanceof IntelDomains domains && !domains.cpus().isEmpty());
    }

    private boolean isByRank() {
        return rule instanceof Slots
                || rule instanceof Granted
                || rule instanceof CpuLists
                || rule instanceof HydraLists
                || rule instanceof PerHost;
    }

    public Level processor() {
        return countHwthreads ? Level.HWTHREAD : Level.CORE;
    }

    /** Whether ranks may get other CPUs than jrun's own. */
    public boolean confinesRanks() {
        return rule != null || !processorSet.isEmpty();
    }

    /** Whether ranks with these variables may have to be parted for their threads' sake. Most jobs have none of them. */
    public boolean mayFitThreads(Map<String, String> environment) {
        return origin != Origin.CHOSEN
                && (environment.containsKey("OMP_PLACES")
                        || environment.containsKey("OMP_PROC_BIND")
                        || environment.containsKey("KMP_AFFINITY")
                        || environment.containsKey("GOMP_CPU_AFFINITY"));
    }

    /** Whether ranks get the CPUs near their GPUs, where a host says which those are. That replaces only a default. */
    public boolean followsGpus() {
        return gpusPerRank > 0 && origin == (rule == null ? Origin.IMPLIED : Origin.DIALECT);
    }

    /**
     * The binding of a world that this one spawns. A rule that names each rank's CPUs says nothing of further ranks, and
     * ranks that find no free CPUs stay unbound.
     */
    public Binding forSpawned() {
        boolean byRank = isByRank();
        return new Binding(
                byRank ? null : rule,
                byRank ? Origin.IMPLIED : origin,
                processorSet,
                excludedCpus,
                countHwthreads,
                rule == null || byRank ? Overload.ALLOW : Overload.REFUSE,
                report,
                gpusPerRank,
                ranksPerGpu);
    }

    /** Whether hosts have any binding work to do. */
    public boolean isRequested() {
        return confinesRanks() || overload == Overload.REFUSE || report || gpusPerRank > 0;
    }
}
