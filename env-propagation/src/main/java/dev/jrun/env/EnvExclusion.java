package dev.jrun.env;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Why a variable of the caller's is not forwarded. */
@SuppressWarnings("ImmutableEnumChecker") // NamePatterns never changes.
public enum EnvExclusion {
    /** Each host keeps its own value. */
    HOST_STATE(
            "belongs to one host",
            // The login.
            "HOSTNAME HOST PWD OLDPWD SHLVL _ DISPLAY XAUTHORITY SSH_* XDG_RUNTIME_DIR XDG_SESSION_*"
                    + " DBUS_SESSION_BUS_ADDRESS KRB5CCNAME TMPDIR TMP"
                    // One job may have GPU 0 on one host and GPU 1 on the next.
                    + " CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES HIP_VISIBLE_DEVICES GPU_DEVICE_ORDINAL"
                    + " ZE_AFFINITY_MASK"
                    // Slurm gives each step its own Slingshot network, and each node its own services on it.
                    + " SLINGSHOT_* FI_CXI_COLL_JOB_* FI_CXI_COLL_MCAST_TOKEN FI_CXI_COLL_FABRIC_MGR_URL"
                    + " FI_CXI_HWCOLL_ADDRS_PER_JOB FI_CXI_HWCOLL_MIN_NODES"
                    // What schedulers set on each host.
                    + " SLURMD_NODENAME SLURM_NODEID SLURM_PROCID SLURM_LOCALID SLURM_GTIDS SLURM_TASK_PID"
                    + " SLURM_CPUS_ON_NODE SLURM_GPUS_ON_NODE SLURM_SHARDS_ON_NODE SLURM_STEP* SLURM_CPU_BIND*"
                    + " SLURM_TOPOLOGY_* LSF_PM_TASKID LSB_BIND_CPU_LIST PBS_NODENUM PBS_TASKNUM PBS_VNODENUM"
                    + " SGE_BINDING SGE_JOB_SPOOL_DIR FLUX_URI FLUX_JOB_TMPDIR FLUX_TASK_*"),

    /** Such a variable would connect a rank to the job that jrun itself runs in, so no host keeps it. */
    LAUNCHER_STATE(
            "belongs to an outer launcher",
            "PMI_* PMIX_* OMPI_COMM_WORLD_* OMPI_MCA_ess* OMPI_MCA_pmix OMPI_MCA_orte_* OMPI_APP_CTX_*"
                    + " OMPI_FIRST_RANKS OMPI_PARENT_PORT OMPI_FILE_LOCATION OMPI_WORLD_* PRTE_LAUNCHED HYDRA_BSTRAP_* I_MPI_INFO_*"
                    + " I_MPI_PIN_INFO I_MPI_PIN_MAPPING MPICH_INTERFACE_HOSTNAME"
                    + " CmiMyForks CmiMyNodeSize CmiLocal"
                    // jrun sets this for its agents. With it, a rank's own srun would start one task on each node.
                    + " SLURM_EXTERNAL_LAUNCHER"
                    // Each of these two makes Intel MPI 2021 look for Slurm's PMI server, and crash.
                    + " I_MPI_PMI_LIBRARY SLURM_MPI_TYPE");

    private static final String PMIX_USER_SETTINGS = "PMIX_MCA_";

    private final String reason;
    private final NamePatterns names;

    EnvExclusion(String reason, String patterns) {
        this.reason = reason;
        this.names = new NamePatterns(patterns);
    }

    /** For a variable of the caller's, where the user may have put a {@linkplain JobKeys key} that launchers also set. */
    public static @Nullable EnvExclusion of(String name, Map<String, String> caller) {
        // Flux points Open MPI at a directory that has another name on each host.
        String fluxDirectory = caller.getOrDefault("FLUX_JOB_TMPDIR", "");
        if (name.startsWith("OMPI_MCA_")
                && !fluxDirectory.isEmpty()
                && caller.getOrDefault(name, "").startsWith(fluxDirectory)
                && of(name) == null) {
            return HOST_STATE;
        }
        if (Pods.isInPod(caller) && Pods.identifies(name)) {
            return HOST_STATE;
        }
        return JobKeys.isUsers(name, caller) ? null : of(name);
    }

    /** Null for a variable that is forwarded. */
    public static @Nullable EnvExclusion of(String name) {
        // An outer jrun makes such copies for a container.
        if (name.startsWith("APPTAINERENV_") || name.startsWith("SINGULARITYENV_")) {
            return RankEnvironment.isSetByJrun(name.substring(name.indexOf('_') + 1)) ? LAUNCHER_STATE : null;
        }
        if (name.startsWith(PMIX_USER_SETTINGS) || OpenMpiBuffering.NAMES.contains(name)) {
            return null;
        }
        if (LAUNCHER_STATE.names.matches(name) || RankEnvironment.isSetByJrun(name) || JobKeys.NAMES.contains(name)) {
            return LAUNCHER_STATE;
        }
        return HOST_STATE.names.matches(name) ? HOST_STATE : null;
    }

    /** Completes a sentence that begins with the variable's name. */
    public String reason() {
        return reason;
    }
}
