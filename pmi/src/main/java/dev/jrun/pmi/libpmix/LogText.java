package dev.jrun.pmi.libpmix;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;

/** Finds the text in the entries of a {@code PMIx_Log} call. */
final class LogText {
    private LogText() {}

    /** Whole lines, or nothing. */
    static byte[] of(long infos, long count) {
        var lines = new StringBuilder();
        for (long i = 0; i < count; i++) {
            String text = text(infos + i * Abi.INFO_SIZE);
            lines.append(text).append(text.isEmpty() || text.endsWith("\n") ? "" : "\n");
        }
        return lines.toString().getBytes(ISO_8859_1);
    }

    private static String text(long address) {
        ByteBuffer info = Native.view(address, Abi.INFO_SIZE);
        long data = info.getLong(Abi.INFO_DATA);
        return switch (info.getShort(Abi.INFO_TYPE)) {
            case Abi.TYPE_STRING -> Native.stringAt(data);
            case Abi.TYPE_BYTES -> lastString(Native.bytesAt(data, info.getLong(Abi.INFO_DATA + Abi.BYTES_COUNT)));
            default -> "";
        };
    }

    /**
     * Open MPI 4 packs a file name, a topic and the text. Each string follows four bytes of length, which counts its
     * closing zero. The text is the one that reaches the end.
     */
    private static String lastString(byte[] packed) {
        var bytes = ByteBuffer.wrap(packed);
        for (int start = Integer.BYTES; start < packed.length; start++) {
            if (bytes.getInt(start - Integer.BYTES) == packed.length - start) {
                return new String(packed, start, packed.length - start - 1, ISO_8859_1);
            }
        }
        return "";
    }
}
