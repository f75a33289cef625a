package dev.jrun.launcher.job;

import java.util.List;
import java.util.Map;

/**
 * One segment of the command line. Programs take consecutive ranks, in order.
 *
 * @param command the program as the user named it, then its arguments
 * @param directory an absolute path
 * @param variables those that options set; they win over the forwarded environment
 */
public record Program(int rankCount, List<String> command, String directory, Map<String, String> variables) {}
