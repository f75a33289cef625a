package dev.jrun.launcher.agent.plugin;

import dev.jrun.launcher.plan.job.JobSettings;
import dev.jrun.launcher.plan.job.WorldSpec;
import dev.jrun.posix.libc.Processes.Exit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A host's part of a job, as it stood when a query came. It doesn't change, so a side thread may read it.
 *
 * @param spec the first world
 * @param programs those of the first world that have ranks here
 * @param ranks those that have been started, of every world
 * @param outputTails empty unless the query {@link HostQuery#needsOutputTails}
 * @param finalRanks comes when the ranks are gone. The host stays until every query is answered.
 */
public record HostSnapshot(
        WorldSpec spec,
        int host,
        List<Program> programs,
        List<Rank> ranks,
        HelperCommands commands,
        RankOutputTails outputTails,
        StartupTimes startUp,
        CompletableFuture<List<Rank>> finalRanks) {

    /**
     * The file that this host found for one of the job's programs, and what its ranks get as their environment.
     *
     * @param containersSharedMemory empty unless its ranks were seen in a container. It then leads to their /dev/shm, even
     *     once they are gone.
     */
    public record Program(
            int index,
            List<String> command,
            String path,
            String directory,
            Map<String, String> environment,
            String containersSharedMemory) {
        public boolean ranInContainer() {
            return !containersSharedMemory.isEmpty();
        }
    }

    /** A rank leads a process group, whose id is its own. */
    public record Rank(
            int world,
            int number,
            int pid,
            boolean running,
            @Nullable Exit exit) {}

    /** Whether the agent has its environment from a login, and not from the caller. */
    public boolean isLogin() {
        return host != spec.job().launcherHost()
                && spec.settings().scheduler().isEmpty()
                && spec.settings().launchMethod() == JobSettings.LaunchMethod.REMOTE_SHELL;
    }

    public String hostName() {
        return spec.job().hostName(host);
    }
}
