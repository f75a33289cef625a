package dev.jrun.scheduler.ssh.jsch;

import dev.jrun.scheduler.ssh.SshFailure;

/** Why the built-in client didn't log in. The message completes "cannot log in to HOST: ". */
public final class LoginException extends Exception {
    private final SshFailure.Kind kind;
    private final String remedy;

    LoginException(String reason, String remedy) {
        this(SshFailure.Kind.NO_LOGIN, reason, remedy);
    }

    LoginException(SshFailure.Kind kind, String reason, String remedy) {
        super(reason);
        this.kind = kind;
        this.remedy = remedy;
    }

    /** Says where on the route it happened. */
    LoginException at(String place) {
        return new LoginException(kind, getMessage() + " (" + place + ")", remedy);
    }

    public SshFailure failureOf(String host) {
        return new SshFailure(kind, "cannot log in to " + host + ": " + getMessage(), remedy);
    }
}
