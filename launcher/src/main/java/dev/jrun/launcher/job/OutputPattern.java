package dev.jrun.launcher.job;

/** A label or a file name with Hydra's fields, such as {@code %r} for the rank. */
public final class OutputPattern {
    public static final String LABEL_FIELDS = "rRhpgst%";
    /** The time would make a new file every second. */
    public static final String FILE_FIELDS = "rRhpgs%";

    private OutputPattern() {}

    /** The pattern that stands for just this text. */
    public static String literal(String text) {
        return text.replace("%", "%%");
    }

    public static boolean hasOnly(String fields, String pattern) {
        for (int i = pattern.indexOf('%'); i >= 0; i = pattern.indexOf('%', i + 2)) {
            if (i + 1 == pattern.length() || fields.indexOf(pattern.charAt(i + 1)) < 0) {
                return false;
            }
        }
        return true;
    }

    static boolean namesStream(String pattern) {
        return !hasOnly(FILE_FIELDS.replace("s", ""), pattern);
    }

    /** {@code seconds} count from the job's start. */
    public static String expand(String pattern, Job job, int rank, String stream, long seconds) {
        var text = new StringBuilder();
        int start = 0;
        for (int i = pattern.indexOf('%'); i >= 0; i = pattern.indexOf('%', start)) {
            text.append(pattern, start, i);
            start = i + 2;
            switch (pattern.charAt(i + 1)) {
                case 'r' -> text.append(rank);
                case 'R' -> text.append(padded(rank, job.size()));
                case 'h' -> text.append(job.hostName(job.placement().hostOf(rank)));
                case 'p' -> text.append(job.placement().hostOf(rank));
                // Hydra numbers the worlds of a job, and the first is 0.
                case 'g' -> text.append(0);
                case 's' -> text.append(stream);
                case 't' -> text.append(seconds);
                default -> text.append('%');
            }
        }
        return text.append(pattern, start, pattern.length()).toString();
    }

    /** Open MPI 4 pads to the digits of the size, so the first of ten ranks is 00. */
    private static String padded(int rank, int size) {
        String digits = Integer.toString(rank);
        return "0".repeat(Math.max(0, Integer.toString(size).length() - digits.length())) + digits;
    }
}
