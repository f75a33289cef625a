package dev.jrun.launcher.cli;

import dev.jrun.scheduler.Host;
import dev.jrun.scheduler.HostSlots;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** What the user's rings have for a command line. */
public sealed interface RingOffer {
    String DEFAULT_NAME = "default";

    /** Names the ring for jobs and for commands. */
    String NAME_VARIABLE = "JRUN_RING";

    RingOffer NONE = new NotAsked();

    /** The command starts no job of the user's. */
    record NotAsked() implements RingOffer {}

    /**
     * A member reads the command line.
     *
     * @param hosts those that a job spreads over
     * @param busy how many ranks each of them has, by its name
     */
    record Warm(String name, List<HostSlots> hosts, Map<String, Integer> busy, Predicate<Host> hasMember)
            implements RingOffer {}

    /** No member took the job. {@code refusals} holds a {@link RingRefusal} on each line. */
    record Cold(String refusals) implements RingOffer {}
}
