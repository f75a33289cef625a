package dev.jrun.transport.libibverbs;

/** libibverbs refused something. */
final class VerbsException extends Exception {
    private final String reason;

    VerbsException(String reason) {
        super(reason);
        this.reason = reason;
    }

    /** A clause for the user. */
    String reason() {
        return reason;
    }
}
