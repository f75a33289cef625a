package dev.jrun.launcher.ring.sweep;

import java.util.List;
import java.util.UUID;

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

    /** How many slots it takes. */
    final int size;

    private final String words;

    State state = State.WAITING;
    int status;
    int lostHostCount;
    float seconds;

    /** The path of its files in the sweep's directory, less their ending. Empty before it starts. */
    String output = "";

    String cause = "";

    Task(int number, int line, UUID key, int size, List<String> words) {
        this.number = number;
        this.line = line;
        this.key = key;
        this.size = size;
        this.words = String.join("\0", words);
    }

    /** All of its command line. */
    List<String> words() {
        return List.of(words.split("\0", -1));
    }
}
