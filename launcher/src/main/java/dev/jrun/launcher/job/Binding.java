package dev.jrun.launcher.job;

import java.util.List;
import java.util.Map;

/**
 * Which CPUs and GPUs the user wants each rank to have. Every host works this out for itself, from its own topology and
 * inside the CPU mask that jrun was given there.
 *
 * <p>A <i>list</i> is written as {@code 0-2,5}. A <i>processor</i> is a core, or a hardware thread with {@code
 * countHwthreads}. As in Open MPI, processors and sockets are numbered from 0 in topological order.
 *
 * <p>The launcher can't see other hosts' topology. So under {@code ppr:N:object} each host has N slots for every such
 * object of the launcher's own host, and a host that has too few objects for its ranks refuses them.
 *
 * @param mapBy the objects that a host's ranks are dealt to in turn; {@code NONE}, for {@code slot} and {@code node},
 *     deals them to the objects of {@code bindTo}
 * @param ranksPerObject the N of {@code ppr:N:object}: each object of {@code mapBy} gets N ranks in a row; or 0
 * @param bindTo what a rank is confined to. Without {@code --bind-to} it is {@code CORE} if {@code processorsPerRank}
 *     is given, and otherwise {@code mapBy}.
 * @param objectsPerRank how many objects of {@code bindTo} a rank gets, as in Hydra's {@code core:2}; usually 1
 * @param processorsPerRank the n of {@code PE=n}, or {@link #EVEN_SHARE}, or 0. A rank is bound to that many, unless
 *     {@code bindTo} is {@code NONE}. Intel MPI's domains {@code n} and {@code omp} are this with {@code countHwthreads}.
 * @param processorSet a list of the only processors to use, as in {@code --cpu-set}; or empty. It confines the ranks
 *     even if {@code bindTo} is {@code NONE}.
 * @param overloadAllowed whether more ranks may be bound to an object than it has processors. Hydra and Intel MPI always
 *     allow it, and Open MPI when asked to overload or oversubscribe.
 * @param slots by rank, what follows {@code slot=} in a rank file: see {@link #isSlot}. It overrides mapping and binding.
 * @param cpuLists lists of the kernel's CPU numbers, given to each host's ranks in turn; or none. Hydra's {@code
 *     user:0+2,1+4} is {@code ["0,2", "1,4"]}. They override mapping and binding.
 * @param report whether each host's map is shown
 * @param gpusPerRank how many GPUs each rank sees, or 0 to leave them alone
 */
public record Binding(
        Level mapBy,
        int ranksPerObject,
        Level bindTo,
        int objectsPerRank,
        int processorsPerRank,
        String processorSet,
        boolean countHwthreads,
        boolean overloadAllowed,
        Map<Integer, String> slots,
        List<String> cpuLists,
        boolean report,
        int gpusPerRank) {

    public static final Binding NONE =
            new Binding(Level.NONE, 0, Level.NONE, 1, 0, "", false, false, Map.of(), List.of(), false, 0);

    /** The host's processors divided by its ranks: Intel MPI's domain {@code auto}. */
    public static final int EVEN_SHARE = -1;

    private static final String RANGE = "\\d{1,5}+(?:-\\d{1,5}+)?+";
    private static final String LIST = RANGE + "(?:," + RANGE + ")*+";
    private static final String SLOT_PART = "(?:" + LIST + ":)?+(?:\\*|" + LIST + ")";

    /** A kind of object in a host's topology. */
    public enum Level {
        NONE,
        HWTHREAD,
        CORE,
        L1CACHE,
        L2CACHE,
        L3CACHE,
        NUMA,
        SOCKET
    }

    public Binding {
        slots = Map.copyOf(slots);
        cpuLists = List.copyOf(cpuLists);
    }

    public static boolean isList(String text) {
        return text.matches(LIST);
    }

    /** Such as {@code 0-2} (processors), {@code 1:0-2} (of socket 1), {@code 1:*} or {@code 0:1;1:0}. */
    public static boolean isSlot(String text) {
        return text.matches(SLOT_PART + "(?:;" + SLOT_PART + ")*+");
    }

    /** Whether ranks get other CPUs than jrun's own. */
    public boolean confinesRanks() {
        return bindTo != Level.NONE || !processorSet.isEmpty() || !slots.isEmpty() || !cpuLists.isEmpty();
    }
}
