package dev.jrun.launcher.link;

/** What a {@link Message.Query} asks. {@code Responders} has what answers each. */
public enum Subject {
    /** Where the ranks are in their programs. */
    STACKS,
    /** What the checks need to know of a host. */
    FACTS,
    /** The time there. */
    CLOCK,
    /** Each rank's process, with its state and what it uses. */
    PROCESSES
}
