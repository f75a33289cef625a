package dev.jrun.transport.backend;

/** A transport can't open on this host. The message is a clause, such as "libucp.so.0 is not installed". */
public final class UnavailableException extends Exception {
    private final boolean askedFor;

    public UnavailableException(String reason) {
        this(reason, false);
    }

    /** With {@code askedFor}, a variable of the user's chose what failed, so no other transport may stand in. */
    public UnavailableException(String reason, boolean askedFor) {
        super(reason);
        this.askedFor = askedFor;
    }

    public boolean askedFor() {
        return askedFor;
    }
}
