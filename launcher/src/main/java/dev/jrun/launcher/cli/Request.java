package dev.jrun.launcher.cli;

import dev.jrun.launcher.job.Job;
import java.util.List;

/** What a command line asks for. */
public sealed interface Request {
    /** Lines for stderr. They may hold the user's words unescaped. */
    List<String> warnings();

    /** Write the text to stdout, and exit with 0. */
    record Print(String text, List<String> warnings) implements Request {}

    /** Run the job. */
    record Launch(Job job, List<String> warnings) implements Request {}
}
