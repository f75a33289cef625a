package dev.jrun.scheduler.ssh;

import java.util.List;

/** Why an ssh ended before its agent said a word. */
public record SshFailure(String problem, String remedy) {
    private static final int SSH_ERROR = 255;
    private static final int CANNOT_RUN = 126;
    private static final int NOT_FOUND = 127;

    private record Known(String message, String reason, String remedy) {}

    private static final String CHECK_HOST = "Check that the host is up, and that sshd runs there.";
    private static final List<Known> KNOWN = List.of(
            new Known(
                    "Could not resolve hostname",
                    "unknown host",
                    "Check the spelling, or give its full name or address."),
            new Known(
                    "Permission denied",
                    "the login was refused",
                    "jrun can't ask for a password. Set up a key, or load yours with ssh-add."),
            new Known(
                    "Host key verification failed",
                    "its host key is unknown or has changed",
                    "Log in once with ssh, and check the key that it shows."),
            new Known("Connection refused", "the connection was refused", CHECK_HOST),
            new Known("No route to host", "it is unreachable", CHECK_HOST),
            new Known("Network is unreachable", "it is unreachable", CHECK_HOST),
            new Known("timed out", "it doesn't answer", CHECK_HOST),
            new Known(
                    "exchange_identification",
                    "it closed the connection",
                    "If logins pass through one server, it may limit how many start at once: try a lower --fanout."));

    /** {@code status} is ssh's, or -1 if it closed its output and stayed. */
    public static SshFailure explain(String host, String jrunPath, int status, List<String> errorLines) {
        if (status == NOT_FOUND || status == CANNOT_RUN) {
            return new SshFailure(
                    "cannot start an agent on " + host + ": " + jrunPath
                            + (status == NOT_FOUND ? " is not there" : " can't be run there"),
                    "Install jrun at that path on every host, or on a file system that they share.");
        }
        if (status != SSH_ERROR) {
            return new SshFailure(
                    "cannot start an agent on " + host + ": the login ended early"
                            + (status < 0 ? "" : ", with status " + status),
                    "Check that the login scripts there let a command run, and that " + jrunPath + " works there.");
        }
        String problem = "cannot log in to " + host + ": ";
        for (String line : errorLines.reversed()) {
            for (Known known : KNOWN) {
                if (line.contains(known.message())) {
                    return new SshFailure(problem + known.reason(), known.remedy());
                }
            }
        }
        return new SshFailure(problem + "ssh failed", "Try `ssh " + host + " true`, which must work without a prompt.");
    }
}
