package dev.jrun.launcher.control;

import dev.jrun.launcher.inspect.RankUsage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job as {@code jrun ps} shows it. Of one that can't answer, only the id, state and pid are known.
 *
 * @param pid that of its jrun
 * @param size how many ranks it started with
 * @param ranks empty unless it is running
 * @param notes which hosts didn't answer
 */
public record JobStatus(
        String id,
        String state,
        int pid,
        @Nullable Long elapsedSeconds,
        @Nullable Integer size,
        List<String> hosts,
        List<String> command,
        List<RankUsage> ranks,
        List<String> notes) {

    public static JobStatus unanswered(String id, String state, int pid) {
        return new JobStatus(id, state, pid, null, null, List.of(), List.of(), List.of(), List.of());
    }
}
