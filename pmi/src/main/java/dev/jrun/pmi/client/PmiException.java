package dev.jrun.pmi.client;

/** The launcher can't be reached, has gone, or refused a request. The message says what to try. */
public final class PmiException extends RuntimeException {
    public PmiException(String message) {
        super(message);
    }

    static PmiException notPut(int rank, String key) {
        return new PmiException(
                "rank " + rank + " put no '" + key + "' before the last fence. Do all ranks run the same program?");
    }
}
