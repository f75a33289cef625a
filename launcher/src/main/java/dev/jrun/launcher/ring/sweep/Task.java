package dev.jrun.launcher.ring.sweep;

import dev.jrun.launcher.cli.parse.JobWords;
import java.util.UUID;
import java.util.function.Function;

/** One job of a sweep. A million of these must fit in memory, so its words are one text. */
final class Task {
    enum State {
        WAITING,
        RUNNING,
        SUCCEEDED,
        FAILED,
        /** The journal has it as succeeded. */
        DONE_BEFORE
    }

    /** From 1, in the order of the list. */
    final int number;

    /** Its line of the file, or 0. */
    final int line;

    /** The same for the same task in any version of the list. */
    final UUID key;

    /** Makes its command line of {@link #own}. Many tasks share it. */
    private final Function<String, JobWords> template;

    /** Its own words with a NUL between them, or the name of its file. */
    final String own;

    TaskDemand demand = TaskDemand.NONE;

    State state = State.WAITING;
    int status;
    int lostHostCount;
    float seconds;

    /** The path of its files in the sweep's directory, less their ending. Empty before it starts. */
    String output = "";

    String cause = "";

    Task(int number, int line, UUID key, Function<String, JobWords> template, String own) {
        this.number = number;
        this.line = line;
        this.key = key;
        this.template = template;
        this.own = own;
    }

    /** All of its command line. */
    JobWords job() {
        return template.apply(own);
    }
}
