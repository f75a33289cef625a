package dev.jrun.pmi.client;

/** The launcher can't be reached, has gone, or refused a request. The message says what to try. */
public final class PmiException extends RuntimeException {
    public PmiException(String message) {
        super(message);
    }
}
