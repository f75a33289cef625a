package dev.jrun.launcher.plan.job;

import dev.jrun.scheduler.Host;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Whether one of the user's rings can serve a command line, and with which hosts. */
public sealed interface RingAvailability {
    String DEFAULT_NAME = "default";

    /** Names the ring for jobs and for commands. */
    String NAME_VARIABLE = "JRUN_RING";

    RingAvailability NONE = new NotAsked();

    /** The command starts no job of the user's. */
    record NotAsked() implements RingAvailability {}

    /** A member reads the command line. */
    record Warm(String name, RingHosts hosts, Predicate<Host> hasMember) implements RingAvailability {}

    /**
     * No member took the job.
     *
     * @param refusals a {@link RingRefusal} on each line
     * @param hostsOf asks this host's member of the named ring. It gives null if there is none, and throws a
     *     LaunchException if the member doesn't tell.
     */
    record Cold(String refusals, Function<String, @Nullable RingHosts> hostsOf) implements RingAvailability {}
}
