package dev.jrun.launcher.cli;

/** The headings under which options are listed. */
enum Topic {
    PROGRAM("For each program"),
    HOSTS("Hosts"),
    PLACEMENT("Placement and binding"),
    STREAMS("Input and output"),
    ENDINGS("Failures and time limits"),
    INFORMATION("Information");

    private final String heading;

    Topic(String heading) {
        this.heading = heading;
    }

    String heading() {
        return heading;
    }

    /** Any other option holds for the whole job, wherever it stands. */
    boolean isPerProgram() {
        return this == PROGRAM;
    }
}
