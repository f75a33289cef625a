package dev.jrun.scheduler;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A file that a user wrote for a launcher, freed of what editors and web pages add. Each character is one byte. */
public final class TextFile {
    public static final int MAX_BYTES = 16 << 20;
    public static final String REMEDY = "Check that it is the right file, and save it as ASCII or UTF-8.";

    // Both are UTF-8 bytes. Joining files leaves a byte order mark in the middle, and web pages have no-break spaces.
    private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";
    private static final String NO_BREAK_SPACE = "\u00c2\u00a0";

    private TextFile() {}

    /**
     * Checks a file with {@link #faultIn}, and returns its {@link #plain} text.
     *
     * @param subject what a message calls the file, such as "the host file a"
     * @param refusal makes the caller's exception from a message and a hint
     */
    public static <E extends Exception> String decode(
            String subject, byte[] content, BiFunction<String, String, E> refusal) throws E {
        String fault = faultIn(content);
        if (fault != null) {
            throw refusal.apply(subject + " " + fault, REMEDY);
        }
        return plain(content);
    }

    /** Completes a sentence that begins with the file, or is null if the file can be read. */
    public static @Nullable String faultIn(byte[] content) {
        return faultIn(content, MAX_BYTES);
    }

    public static @Nullable String faultIn(byte[] content, int maxBytes) {
        if (content.length > maxBytes) {
            return "is larger than " + (maxBytes >> 20) + " MiB";
        }
        for (byte each : content) {
            if (each == 0) {
                return "holds NUL bytes, as binary files and UTF-16 do";
            }
        }
        return null;
    }

    /** Every line of the result ends in a newline. */
    public static String plain(byte[] content) {
        return new String(content, ISO_8859_1)
                        .replace(BYTE_ORDER_MARK, "")
                        .replace(NO_BREAK_SPACE, " ")
                        .replace("\r\n", "\n")
                        .replace('\r', '\n')
                + "\n";
    }
}
