package dev.jrun.launcher.stream;

/**
 * Bytes from one stream of one rank. Nobody changes them once the chunk is made.
 *
 * @param rank its serial, which in the first world is its number
 * @param open whether they end within a line that the rank may yet continue
 */
@SuppressWarnings("ArrayRecordComponent")
public record Chunk(int rank, Stream stream, byte[] bytes, boolean open) {
    /** In place of a rank, for jrun's own messages. */
    public static final int JRUN = -1;

    /** About what a queued chunk takes beside its bytes. */
    private static final int OVERHEAD = 64;

    public enum Stream {
        STDOUT,
        STDERR;

        public String lowerCase() {
            return this == STDOUT ? "stdout" : "stderr";
        }
    }

    /** The credit that this chunk uses. */
    public int cost() {
        return bytes.length + OVERHEAD;
    }

    /** Equal for two chunks if one can continue the other's line. */
    public long writer() {
        return 2L * rank + (stream == Stream.STDERR ? 1 : 0);
    }
}
