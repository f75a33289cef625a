package dev.jrun.scheduler.ssh;

import java.util.List;

/** Why an ssh ended before its agent said a word. */
public record SshFailure(Kind kind, String problem, String remedy) {
    public enum Kind {
        NO_LOGIN,
        /** sshd turns connections away at random while ten others are still logging in. */
        BUSY,
        /** The login worked. */
        NO_AGENT
    }

    private static final int SSH_ERROR = 255;
    private static final int CANNOT_RUN = 126;
    private static final int NOT_FOUND = 127;

    private record Known(Kind kind, String message, String reason, String remedy) {}

    private static final String CHECK_HOST = "Check that the host is up, and that sshd runs there.";
    private static final String TURNED_AWAY = "it closed the connection";
    private static final String CHECK_LOAD =
            "Check that you may log in there. If many logins pass through one server, try a lower --fanout.";
    /** A cause comes before its echoes, such as a closed connection after a jump host's refusal. */
    private static final List<Known> KNOWN = List.of(
            new Known(
                    Kind.NO_LOGIN,
                    "Could not resolve hostname",
                    "unknown host",
                    "Check the spelling, or give its full name or address."),
            new Known(
                    Kind.NO_LOGIN,
                    "Permission denied (",
                    "the login was refused",
                    "jrun can't ask for a password. Set up a key, or load yours with ssh-add."),
            new Known(
                    Kind.NO_LOGIN,
                    "Too many authentication failures",
                    "the login was refused",
                    "Name the right key with IdentityFile and IdentitiesOnly in ~/.ssh/config."),
            new Known(
                    Kind.NO_LOGIN,
                    "Host key verification failed",
                    "its host key is unknown or has changed",
                    "Log in once with ssh, and check the key that it shows."),
            new Known(Kind.NO_LOGIN, "Connection refused", "the connection was refused", CHECK_HOST),
            new Known(Kind.NO_LOGIN, "No route to host", "it is unreachable", CHECK_HOST),
            new Known(Kind.NO_LOGIN, "Network is unreachable", "it is unreachable", CHECK_HOST),
            new Known(Kind.NO_LOGIN, "timed out", "it doesn't answer", CHECK_HOST),
            new Known(Kind.BUSY, "exchange_identification", TURNED_AWAY, CHECK_LOAD),
            new Known(Kind.BUSY, "Connection reset by", TURNED_AWAY, CHECK_LOAD),
            new Known(Kind.BUSY, "Connection closed by", TURNED_AWAY, CHECK_LOAD));

    /** {@code status} is ssh's, or -1 if it closed its output and stayed. */
    public static SshFailure explain(String host, String jrunPath, int status, List<String> errorLines) {
        if (status == NOT_FOUND || status == CANNOT_RUN) {
            return new SshFailure(
                    Kind.NO_AGENT,
                    "cannot start an agent on " + host + ": " + jrunPath
                            + (status == NOT_FOUND ? " is not there" : " can't be run there"),
                    "Install jrun at that path on every host, or on a file system that they share.");
        }
        if (status != SSH_ERROR) {
            return new SshFailure(
                    Kind.NO_AGENT,
                    "cannot start an agent on " + host + ": the login ended early"
                            + (status < 0 ? "" : ", with status " + status),
                    "Check that the login scripts there let a command run, and that " + jrunPath + " works there.");
        }
        String problem = "cannot log in to " + host + ": ";
        for (Known known : KNOWN) {
            for (String line : errorLines) {
                if (line.contains(known.message())) {
                    return new SshFailure(known.kind(), problem + known.reason(), known.remedy());
                }
            }
        }
        return new SshFailure(
                Kind.NO_LOGIN,
                problem + "ssh failed",
                "Try `ssh " + host + " true`, which must work without a prompt.");
    }
}
