package dev.jrun.launcher.agent.stdio;

import dev.jrun.posix.ByteText;
import java.nio.ByteBuffer;

/**
 * What a rank printed before {@link LineBuffering} reached it. That comes with the rank's next line, so it is missing only if the
 * rank dies first.
 */
public final class UnflushedOutput {
    /** After this much other output, the wait is given up. */
    private static final int MAX_WATCHED_BYTES = 256 << 10;

    private final String text;
    private final StringBuilder since = new StringBuilder();

    public UnflushedOutput(byte[] bytes) {
        text = ByteText.of(bytes);
    }

    /** Takes the stream's next bytes, from 0 to the buffer's limit, and returns whether the wait is over. */
    public boolean arrivesWith(ByteBuffer bytes) {
        var copy = new byte[bytes.limit()];
        bytes.get(0, copy);
        int from = since.length() - text.length();
        return since.append(ByteText.of(copy)).indexOf(text, from) >= 0 || since.length() > MAX_WATCHED_BYTES;
    }

    public byte[] bytes() {
        return ByteText.bytes(text);
    }
}
