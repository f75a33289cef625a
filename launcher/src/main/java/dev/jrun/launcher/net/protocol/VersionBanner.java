package dev.jrun.launcher.net.protocol;

import dev.jrun.posix.ByteText;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The first thing that an agent writes. Its parent skips what comes before, which is whatever login scripts print. */
public final class VersionBanner {
    public static final int VERSION = 14;
    /** Only the mark's first byte is a NUL, so a search never has to back up. */
    private static final byte[] MARK = ByteText.bytes("\0jrun agent, link version ");

    private int matched;

    public static byte[] bytes() {
        byte[] banner = Arrays.copyOf(MARK, MARK.length + 1);
        banner[MARK.length] = VERSION;
        return banner;
    }

    /** Returns what follows the banner, or null if it isn't complete yet. */
    public byte @Nullable [] skipThrough(byte[] bytes) throws FrameException {
        for (int i = 0; i < bytes.length; i++) {
            if (matched < MARK.length) {
                matched = bytes[i] == MARK[matched] ? matched + 1 : bytes[i] == MARK[0] ? 1 : 0;
            } else if (bytes[i] == VERSION) {
                return Arrays.copyOfRange(bytes, i + 1, bytes.length);
            } else {
                throw new FrameException("its jrun speaks link version " + bytes[i] + ", and this one " + VERSION);
            }
        }
        return null;
    }
}
