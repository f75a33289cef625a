package dev.jrun.scheduler;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The user's running Slurm jobs, as seen from outside them, and the way to run a command in one. */
public final class SlurmJobs {
    private static final Duration QUEUE_LIMIT = Duration.ofSeconds(5);

    /**
     * One that is running.
     *
     * @param arrayId such as 12_3 for an array's task, and otherwise the id
     * @param host where its script runs
     */
    public record Job(String id, String arrayId, String host) {}

    private final String srun;
    private final Map<String, String> environment = new HashMap<>();

    /** Leaves out the variables that Slurm's commands take for options, such as those of a job that the caller is in. */
    public SlurmJobs(String srun, Map<String, String> callersEnvironment) {
        this.srun = srun;
        var slurm = new Slurm();
        callersEnvironment.forEach((name, value) -> {
            if (!name.matches("(SLURM|SRUN|SQUEUE)_.*|LD_PRELOAD")
                    || (slurm.starterReads(name) && !name.equals("SLURM_JOB_ID"))) {
                environment.put(name, value);
            }
        });
        environment.put("SLURM_OVERLAP", "1");
    }

    public Map<String, String> environment() {
        return environment;
    }

    /** Blocks. Null if Slurm doesn't answer, which its heading tells from an empty list. */
    public @Nullable List<Job> running() {
        try {
            List<String> command =
                    HelperCommand.beside(srun, "squeue", "--states=RUNNING", "--me", "--sort=-S", "--format=%A %i %B");
            return HelperCommand.outputOf(command, environment, QUEUE_LIMIT)
                    .lines()
                    .map(line -> line.strip().split(" ", -1))
                    .filter(fields -> fields.length == 3 && fields[0].matches("[0-9]+"))
                    .map(fields -> new Job(fields[0], fields[1], fields[2]))
                    .toList();
        } catch (IOException unanswered) {
            return null;
        }
    }

    /** Runs beside the job's script, and shares its CPUs and memory. */
    public List<String> commandIn(Job job, boolean withTerminal, List<String> command) {
        var line = new ArrayList<>(List.of(srun, "--jobid=" + job.id(), "--nodelist=" + job.host()));
        line.addAll(List.of(
                "--nodes=1",
                "--ntasks=1",
                "--mem=0",
                "--mpi=none",
                "--cpu-bind=none",
                "--export=ALL",
                "--chdir=/",
                "--quiet",
                "--job-name=jrun"));
        if (withTerminal) {
            line.add("--pty");
        }
        line.addAll(command);
        return line;
    }
}
