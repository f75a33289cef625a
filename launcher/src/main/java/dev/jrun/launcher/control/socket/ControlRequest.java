package dev.jrun.launcher.control.socket;

import dev.jrun.launcher.control.terminal.DebugQuery;
import dev.jrun.posix.libc.Signal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a user asks of a job. The request names the job, so that one process can serve many. The request and its
 * {@link ControlReply} each travel as JSON, in one frame.
 *
 * @param verb null if this jrun doesn't know the verb
 * @param job the whole id
 * @param signal for the verbs that send one
 * @param sender who asks, if a ring's member passes the request on
 * @param debug for the verb DEBUG
 */
public record ControlRequest(
        @Nullable Verb verb,
        String job,
        @Nullable Signal signal,
        @Nullable String sender,
        @Nullable DebugQuery debug) {
    /** The signals that end the job, like a signal to jrun itself. */
    public static final List<Signal> ENDING =
            List.of(Signal.TERM, Signal.INT, Signal.HUP, Signal.QUIT, Signal.ABRT, Signal.KILL);

    public static final List<Signal> PASSED_ON = List.of(Signal.USR1, Signal.USR2);

    /** The names are what travels. */
    public enum Verb {
        PS,
        /** As PS, over a longer time. */
        TOP,
        DEBUG,
        STACKS,
        KILL,
        /** Any signal to each rank's process group, and the job goes on. */
        SIGNAL_GROUPS,
        /** The same, to each rank's first process alone. */
        SIGNAL_PROCESSES
    }

    boolean endsJob() {
        return verb == Verb.KILL && signal != null && ENDING.contains(signal);
    }
}
