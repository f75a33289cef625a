package dev.jrun.pmi.libpmix;

/** A client's call failed. The message names the function and libpmix's status. */
public final class PmixCallException extends Exception {
    PmixCallException(String message) {
        super(message);
    }
}
