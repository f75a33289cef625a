package dev.jrun.launcher.cli;

import java.util.List;

/**
 * The part of a command line that describes one program.
 *
 * @param command the program and its arguments, or empty if the user left them out
 */
record Segment(GivenOptions options, List<String> command) {}
