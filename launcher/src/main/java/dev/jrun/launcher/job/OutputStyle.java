package dev.jrun.launcher.job;

/**
 * How the ranks' output is shown.
 *
 * @param directory an absolute path that gets a file per rank and stream, or empty for jrun's own streams
 */
public record OutputStyle(Label label, boolean timestamps, String directory) {
    public static final OutputStyle PLAIN = new OutputStyle(Label.NONE, false, "");

    /** What each line begins with. */
    public enum Label {
        NONE,
        /** {@code [0] text} */
        RANK,
        /** {@code [1,0]<stdout>:text} */
        TAG
    }
}
