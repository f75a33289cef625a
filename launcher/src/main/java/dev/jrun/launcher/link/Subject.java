package dev.jrun.launcher.link;

/** What a {@link Message.Query} asks. {@code Responders} has what answers each. */
public enum Subject {
    /** Each rank's process id. */
    PROCESSES
}
