package dev.jrun.launcher.link;

/** The bytes on a link are not what this jrun sends. */
public final class FrameException extends Exception {
    FrameException(String message) {
        super(message);
    }
}
