package dev.jrun.launcher.control.socket;

import dev.jrun.launcher.control.load.RankUsage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job as {@code jrun ps} shows it. Of a job that can't answer, only the names, state, pid and host are known.
 *
 * @param alias the job's name from -a, if anything
 * @param slurmJob the id of the Slurm job that it runs in, if any
 * @param startedOn the host of its jrun
 * @param pid the pid of its jrun
 * @param size how many ranks it started with
 * @param ranks empty unless it is running
 * @param verdicts what holds it back just now
 * @param notes what is unknown, and why
 */
public record JobStatus(
        String id,
        @Nullable String alias,
        @Nullable String slurmJob,
        String state,
        @Nullable String startedOn,
        int pid,
        @Nullable Long elapsedSeconds,
        @Nullable Integer size,
        List<String> hosts,
        List<String> command,
        List<RankUsage> ranks,
        List<String> verdicts,
        List<String> notes) {

    public JobNames names() {
        return new JobNames(id, alias, slurmJob);
    }

    public static JobStatus unanswered(JobNames names, String state, String startedOn, int pid) {
        return new JobStatus(
                names.id(),
                names.alias(),
                names.slurmJob(),
                state,
                startedOn,
                pid,
                null,
                null,
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of());
    }
}
