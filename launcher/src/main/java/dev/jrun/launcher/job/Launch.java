package dev.jrun.launcher.job;

/**
 * One run of a job: all that an agent needs to know.
 *
 * @param id random, so that no two runs share it on any host
 */
public record Launch(String id, Job job, Inheritance inheritance) {
    public Settings settings() {
        return job.settings();
    }

    public int hostCount() {
        return job.hosts().size();
    }
}
