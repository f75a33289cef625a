package dev.jrun.posix;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.HexFormat;

/**
 * Every string in jrun holds one byte per character, so arguments, variables and paths pass through unchanged in any
 * locale. This class converts at the edges.
 */
public final class ByteText {
    private ByteText() {}

    public static String of(byte[] bytes) {
        return new String(bytes, ISO_8859_1);
    }

    public static byte[] bytes(String text) {
        return text.getBytes(ISO_8859_1);
    }

    /** Reads the bytes as UTF-8, for a consumer that needs real characters. Invalid bytes are lost. */
    public static String toUnicode(String text) {
        return new String(bytes(text), UTF_8);
    }

    public static String fromUnicode(String characters) {
        return of(characters.getBytes(UTF_8));
    }

    /** One line that is safe on a terminal: control characters and invalid UTF-8 become backslash escapes. */
    public static String printable(String text) {
        if (isPlainAscii(text)) {
            return text;
        }
        var safe = new StringBuilder();
        var decoder = UTF_8.newDecoder();
        var input = ByteBuffer.wrap(bytes(text));
        var valid = CharBuffer.allocate(text.length());
        while (input.hasRemaining()) {
            boolean stoppedAtInvalidByte =
                    decoder.decode(input, valid.clear(), true).isError();
            valid.flip().codePoints().forEach(character -> safe.append(escaped(character)));
            if (stoppedAtInvalidByte) {
                safe.append(hex(new byte[] {input.get()}));
            }
        }
        return safe.toString();
    }

    private static boolean isPlainAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
                return false;
            }
        }
        return true;
    }

    /** As {@link #printable}, for real characters. */
    public static String printableUnicode(String characters) {
        return toUnicode(printable(fromUnicode(characters)));
    }

    private static String escaped(int character) {
        byte[] encoded = Character.toString(character).getBytes(UTF_8);
        int type = Character.getType(character);
        return switch (character) {
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            default -> type == Character.CONTROL || type == Character.FORMAT ? hex(encoded) : of(encoded);
        };
    }

    private static String hex(byte[] bytes) {
        return HexFormat.of().withPrefix("\\x").formatHex(bytes);
    }
}
