package dev.jrun.scheduler;

import java.util.List;
import java.util.Map;

/** The schedulers that jrun has an adapter for. */
public final class Schedulers {
    /** As {@code --launcher} takes them, in the order in which they are looked for. */
    public static final List<String> KEYS = List.of("slurm", "lsf", "pbs", "sge");

    private Schedulers() {}

    /** Spares a launch outside any batch job the adapters' classes. */
    public static boolean anyMayApply(Map<String, String> environment) {
        return environment.containsKey("SLURM_JOB_ID")
                || environment.containsKey("LSB_JOBID")
                || environment.containsKey("PBS_JOBID")
                || environment.containsKey("PE_HOSTFILE");
    }

    public static Scheduler of(String key) {
        return switch (key) {
            case "slurm" -> new Slurm();
            case "lsf" -> new Lsf();
            case "pbs" -> new Pbs();
            case "sge" -> new GridEngine();
            default -> throw new IllegalArgumentException(key);
        };
    }
}
