package dev.jrun.scheduler;

/**
 * A machine, and how to log in to it.
 *
 * @param name as the user wrote it, never shortened; an IPv6 address has no brackets
 * @param user the login name, or empty to leave it to ssh
 * @param port the ssh port, or 0 to leave it to ssh
 */
public record Host(String name, String user, int port) {
    public Host(String name) {
        this(name, "", 0);
    }
}
