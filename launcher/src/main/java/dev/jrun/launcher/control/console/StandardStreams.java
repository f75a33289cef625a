package dev.jrun.launcher.control.console;

import dev.jrun.launcher.base.error.ReportLines;
import dev.jrun.launcher.base.loop.PipedBytes;
import dev.jrun.launcher.net.stream.Chunk;
import dev.jrun.launcher.plan.job.OutputStyle;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileType;

/** Writes to jrun's own output or error, or to both if they are one file. No line gets text from two writers. */
final class StandardStreams implements OutputTarget {
    private static final byte[] NEWLINE = {'\n'};
    private static final int MIN_PIECE_BYTES = 4096;
    private static final int MAX_PIECE_BYTES = 64 * 1024;

    /** For the reader's pipe, once a rank floods it. The two then take turns less often. */
    private static final int FLOOD_PIPE_BYTES = 1 << 20;

    private static final long SLOW_WRITE_NANOS = 100_000_000;

    private final LineLabels labels;
    private final OutputStyle.Selection selection;
    private final boolean coloured;
    private final int stdout;
    private final int stderr;
    private final Runnable onProgress;
    private int pieceBytes = MAX_PIECE_BYTES;
    private boolean lineOpen;
    private boolean enlarged;
    private long lastWriter;
    private int lastFd;

    StandardStreams(
            LineLabels labels,
            OutputStyle.Selection selection,
            boolean coloured,
            int stdout,
            int stderr,
            Runnable onProgress) {
        this.selection = selection;
        this.coloured = coloured;
        this.onProgress = onProgress;
        this.labels = labels;
        this.stdout = stdout;
        this.stderr = stderr;
    }

    @Override
    public void write(Chunk chunk) throws Errno {
        write(chunk, chunk.stream());
    }

    void write(Chunk chunk, Chunk.Stream to) throws Errno {
        boolean isOwn = chunk.rank() == Chunk.JRUN;
        if (!isOwn && !selection.shows(chunk.rank())) {
            var _ = chunk.inHeap();
            return;
        }
        int fd = to == Chunk.Stream.STDOUT ? stdout : stderr;
        if (lineOpen && chunk.writer() != lastWriter) {
            Descriptors.writeFully(lastFd, NEWLINE);
            lineOpen = false;
        }
        if (chunk.length() > MAX_PIECE_BYTES && !enlarged) {
            enlarged = true;
            Descriptors.enlargePipe(fd, FLOOD_PIPE_BYTES);
        }
        PipedBytes piped = chunk.piped();
        if (piped != null && piped.canMove() && labels.isEmpty() && FileType.of(fd) == FileType.FIFO) {
            while (piped.canMove()) {
                Descriptors.awaitRoom(fd, -1);
                piped.moveTo(fd);
                onProgress.run();
            }
            writeInPieces(fd, chunk.rest());
        } else {
            writeInPieces(fd, isOwn && coloured ? ReportLines.inColour(chunk.bytes()) : labels.apply(chunk, !lineOpen));
        }
        lineOpen = chunk.rest()[chunk.rest().length - 1] != '\n';
        lastWriter = chunk.writer();
        lastFd = fd;
    }

    /** A write shows no progress until it returns, so a slow reader gets small ones and isn't taken for stalled. */
    private void writeInPieces(int fd, byte[] bytes) throws Errno {
        for (int offset = 0; offset < bytes.length; ) {
            long startNanos = System.nanoTime();
            offset += Descriptors.writeBlocking(fd, bytes, offset, pieceBytes);
            boolean slow = System.nanoTime() - startNanos > SLOW_WRITE_NANOS;
            pieceBytes = slow ? MIN_PIECE_BYTES : Math.min(2 * pieceBytes, MAX_PIECE_BYTES);
            onProgress.run();
        }
    }

    @Override
    public String describe(Chunk chunk) {
        return chunk.stream().lowerCase();
    }
}
