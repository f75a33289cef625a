package dev.jrun.env;

/** A variable that a rank gets, and why. */
public record Variable(String name, String value, Origin origin) {
    /** Where a value comes from. */
    public enum Origin {
        FORWARDED,
        /** Named by an option. */
        EXPLICIT,
        JRUN
    }
}
