package dev.jrun.it.differential;

import dev.jrun.it.differential.Excuse.Kind;
import dev.jrun.it.differential.Outcome.Rank;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What jrun does differently from every launcher. An excuse for one of jrun's rules checks that jrun kept the rule. */
final class CommonExcuses {
    private static final Pattern CHOOSES_BINDING =
            Pattern.compile("(?i)-bind|binding_policy|HYDRA_BINDING|I_MPI_PIN|:pe[=-]|ordered|-rf |rankfile");

    static final List<Excuse> ALL = List.of(
            Excuse.variables(Kind.LAUNCHERS_VARIABLE, "jrun's own, and the start-up protocols'", """
                    JRUN_.* PMIX_(?!MCA_|RANK$).* PMI_(?!RANK$|SIZE$).* OMPI_MCA_schizo OMPI_MCA_orte_bound_at_launch
                    NETSTART NETMAGIC CmiMyNode CmiNumNodes
                    OMPI_MCA_orte_precondition_transports I_MPI_HYDRA_UUID FI_PSM3_UUID FI_OPX_UUID
                    """, (_, _) -> true),
            Excuse.variables(
                    Kind.LAUNCHERS_VARIABLE,
                    "those that jrun sets for every MPI library",
                    """
                    OMPI_(COMM_)?WORLD_.* OMPI_UNIVERSE_SIZE OMPI_NUM_APP_CTX PMIX_RANK PMI_RANK PMI_SIZE
                    MPI_LOCALRANKID MPI_LOCALNRANKS GFORTRAN_UNBUFFERED_PRECONNECTED PYTHONUNBUFFERED
                    I_MPI_NODEMAP_ALGORITHM MPIR_CVAR_PMI_VERSION OMPI_MCA_.*_backing_directory UCX_POSIX_DIR
                    OMPI_MCA_(ess_base|ompi)_stream_buffering
                    """,
                    (_, variable) -> variable.onlyJrunHasIt()),
            Excuse.variables(
                    Kind.LAUNCHERS_VARIABLE,
                    "those of the shell or the login that started the launcher's daemon",
                    "_ SHLVL PWD OLDPWD SSH_CLIENT SSH_CONNECTION HOSTNAME USER LOGNAME MAIL SHELL TMPDIR",
                    (_, _) -> true),
            Excuse.variables(
                    Kind.LAUNCHERS_VARIABLE,
                    "those of Slurm's step that holds the launcher's daemons",
                    """
                    SLURM_STEP.* SLURM_SRUN_.* SRUN_DEBUG SLURM_LAUNCH_NODE_IPADDR SLURM_CPU_BIND.* SLURM_DISTRIBUTION
                    SLURM_TASK_PID SLURM_GTIDS SLURM_NODEID SLURM_NNODES SLURM_N?TASKS_PER_NODE SLURM_CPUS_ON_NODE
                    SLURM_JOB_CPUS_PER_NODE_PACK_GROUP_0 SLURM_UMASK SLURM_PRIO_PROCESS SLURM_OVERLAP
                    SLURM_EXTERNAL_LAUNCHER SLURMD_NODENAME SLURM_TOPOLOGY_ADDR
                    """,
                    (line, _) -> line.line().inSlurm()),
            Excuse.variables(
                    Kind.LAUNCHERS_VARIABLE,
                    "jrun's step has the job's GPUs, where the peer's has none",
                    "(CUDA|ROCR)_VISIBLE_DEVICES GPU_DEVICE_ORDINAL ZE_AFFINITY_MASK SLURM_GPUS_ON_NODE",
                    (line, variable) -> line.line().inSlurm() && variable.onlyJrunHasIt()),
            Excuse.variables(
                    Kind.UNDER_EVERY_NAME,
                    "in Slurm each rank has its own numbers",
                    "SLURM_PROCID SLURM_LOCALID SLURM_NTASKS SLURM_NPROCS",
                    CommonExcuses::isRanksOwnNumber),
            Excuse.of(
                    Kind.OMP_NUM_THREADS,
                    "a rank has a core for each thread",
                    Difference.Cpus.class,
                    (line, cpus) -> hasCoresForThreads(line, cpus.jrun().host())),
            Excuse.of(
                    Kind.UNDER_EVERY_NAME,
                    "pinned threads never pile up",
                    Difference.Cpus.class,
                    (line, cpus) -> keepsPinnedThreadsApart(line, cpus.jrun())));

    private CommonExcuses() {}

    private static boolean isRanksOwnNumber(Comparison line, Difference.Variable variable) {
        Rank rank = variable.jrun();
        int expected =
                switch (variable.name()) {
                    case "SLURM_PROCID" -> rank.number();
                    case "SLURM_LOCALID" -> line.jrun().ranksOn(rank.host()).indexOf(rank);
                    default -> line.jrun().ranks().size();
                };
        return line.line().inSlurm() && rank.variable(variable.name()).equals(Integer.toString(expected));
    }

    /** The peer gave a rank of the host too few cores. jrun gave each rank enough, and shared none to do so. */
    private static boolean hasCoresForThreads(Comparison line, String host) {
        List<Rank> ours = line.jrun().ranksOn(host);
        return line.peer().ranksOn(host).stream().anyMatch(rank -> cores(line, rank) < threads(ours, rank))
                && ours.stream().allMatch(rank -> cores(line, rank) >= threads(ours, rank))
                && areApart(ours);
    }

    /** As jrun's rank of that number has it, since the peer may not have forwarded the variable. */
    private static int threads(List<Rank> ours, Rank rank) {
        return ours.stream()
                .filter(own -> own.number() == rank.number())
                .map(own -> own.variable("OMP_NUM_THREADS"))
                .filter(value -> value.matches("\\d+(,\\d+)*"))
                .mapToInt(value -> Stream.of(value.split(",", -1))
                        .mapToInt(Integer::parseInt)
                        .reduce(1, Math::multiplyExact))
                .sum();
    }

    private static long cores(Comparison line, Rank rank) {
        return line.hardware().objects(rank.host(), "Core").stream()
                .filter(rank.cpus()::intersects)
                .count();
    }

    private static boolean keepsPinnedThreadsApart(Comparison line, Rank rank) {
        return Stream.of("OMP_PLACES", "OMP_PROC_BIND", "KMP_AFFINITY", "GOMP_CPU_AFFINITY")
                        .anyMatch(name -> !rank.variable(name).matches("(?i)|false|none|disabled"))
                && !CHOOSES_BINDING
                        .matcher(line.line().toString().replace("OMP_PROC_BIND", ""))
                        .find()
                && (!areApart(line.peer().ranksOn(rank.host())) || isAloneWithItsThreadsCores(line, rank))
                && areApart(line.jrun().ranksOn(rank.host()));
    }

    /** The rule sizes a host's only rank too, which leaves the other CPUs to ranks that it spawns. */
    private static boolean isAloneWithItsThreadsCores(Comparison line, Rank rank) {
        return line.jrun().ranksOn(rank.host()).size() == 1
                && cores(line, rank) == threads(List.of(rank), rank)
                && line.peer().ranksOn(rank.host()).stream()
                        .allMatch(theirs -> theirs.cpus().equals(OpenMpiExcuses.mask(line, rank.host())));
    }

    static boolean areApart(List<Rank> ranks) {
        var all = new BitSet();
        ranks.forEach(rank -> all.or(rank.cpus()));
        return all.cardinality()
                == ranks.stream().mapToInt(rank -> rank.cpus().cardinality()).sum();
    }
}
