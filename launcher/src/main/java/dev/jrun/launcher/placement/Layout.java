package dev.jrun.launcher.placement;

import dev.jrun.launcher.job.Placement;
import dev.jrun.scheduler.Host;
import java.util.List;

/**
 * Where a job's ranks run.
 *
 * @param hosts those that have ranks, in order of their first rank
 * @param launcherHost the index of the launcher's own host, or -1 if it has no ranks
 */
public record Layout(List<Host> hosts, int launcherHost, Placement placement) {
    public static final int MAX_HOSTS = 100_000;
    public static final int MAX_RANKS = 10_000_000;
}
