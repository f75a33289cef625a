package dev.jrun.launcher.plan.job;

import dev.jrun.env.RankEnvironment;
import dev.jrun.launcher.base.process.ProcessAttributes;

/**
 * One world in one run of a job: all that an agent needs to know to start it.
 *
 * @param id random, so that no two runs share it on any host
 */
public record WorldSpec(String id, JobSpec job, ProcessAttributes attributes, SpawnInfo spawnInfo) {
    public WorldSpec(String id, JobSpec job, ProcessAttributes attributes) {
        this(id, job, attributes, SpawnInfo.FIRST);
    }

    /** The id that users know the job by: the first attempt's id, which later attempts forward. */
    public String jobId() {
        return job.forwarded().getOrDefault(RankEnvironment.JOB_ID, id);
    }

    public JobSettings settings() {
        return job.settings();
    }

    public int hostCount() {
        return job.hosts().size();
    }

    public int world() {
        return spawnInfo.world();
    }

    public boolean isSpawned() {
        return world() > 0;
    }

    /** Such as "rank 3 on a", or "rank 0 of spawn 2 on b". */
    public String describeRank(int rank) {
        return isSpawned()
                ? "rank " + rank + " of spawn " + world() + " on "
                        + job.hostName(job.placement().hostOf(rank))
                : job.describeRank(rank);
    }

    /** Whether this is the rank of --pty. */
    public boolean isInteractive(int rank) {
        return !isSpawned() && settings().output().terminals().interactiveRank() == rank;
    }
}
