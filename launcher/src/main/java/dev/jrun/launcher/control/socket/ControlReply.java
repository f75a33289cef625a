package dev.jrun.launcher.control.socket;

import dev.jrun.launcher.control.terminal.DebugQuery;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job's answer to a {@link ControlRequest}. Its texts are not yet escaped.
 *
 * @param refusal why the request was not carried out, or empty
 * @param programs with a status, what each rank of the first world was started as
 * @param stoppedPid not 0 if nothing was done because this process, a warm job's jrun, is stopped
 */
public record ControlReply(
        String refusal,
        List<String> lines,
        @Nullable JobStatus status,
        List<String> programs,
        int stoppedPid,
        DebugQuery.@Nullable Output debug) {
    static ControlReply refusing(String why) {
        return new ControlReply(why, List.of(), null, List.of(), 0, null);
    }

    static ControlReply saying(List<String> lines) {
        return new ControlReply("", lines, null, List.of(), 0, null);
    }

    static ControlReply stopped(int pid) {
        return new ControlReply("it is stopped", List.of(), null, List.of(), pid, null);
    }

    static ControlReply of(DebugQuery.Output debug) {
        return new ControlReply("", List.of(), null, List.of(), 0, debug);
    }
}
