package dev.jrun.launcher.agent.plugin;

import java.util.List;

/**
 * What a host's ranks have left to explain a failure by.
 *
 * @param oomKills those in the ranks' cgroup since the job began, or -1 if the kernel doesn't count them
 */
public record RankOutputTails(List<Rank> ranks, long oomKills) {
    public static final RankOutputTails NONE = new RankOutputTails(List.of(), -1);

    /**
     * How one rank ended, if it has, and what it last printed.
     *
     * @param name such as "rank 3 on a"
     * @param program its index in the first world, or -1 for a spawned rank
     * @param failed by itself, and not because the job was ended
     * @param signal the one that it failed by, or 0
     * @param output the end of its stdout, then that of its stderr, then the message of its abort
     * @param recentStdout the end of its stdout, if it still runs and has just written there; or empty
     * @param recentStderr the same of its stderr
     */
    public record Rank(
            String name,
            int program,
            boolean failed,
            int signal,
            String output,
            int pid,
            String recentStdout,
            String recentStderr) {}
}
