package dev.jrun.pmi.libpmix;

/** No libpmix could be started. The message is one line that says what each attempt gave. */
public final class PmixUnavailableException extends Exception {
    PmixUnavailableException(String message) {
        super(message);
    }
}
