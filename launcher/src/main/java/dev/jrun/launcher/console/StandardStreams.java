package dev.jrun.launcher.console;

import dev.jrun.launcher.libc.Descriptors;
import dev.jrun.launcher.libc.Errno;
import dev.jrun.launcher.stream.Chunk;

/** Writes to jrun's own output or error, or to both if they are one file. No line gets text from two writers. */
final class StandardStreams implements Destination {
    private static final byte[] NEWLINE = {'\n'};

    private final LineLabels labels;
    private final int stdout;
    private final int stderr;
    private boolean lineOpen;
    private long lastWriter;

    StandardStreams(LineLabels labels, int stdout, int stderr) {
        this.labels = labels;
        this.stdout = stdout;
        this.stderr = stderr;
    }

    @Override
    public void write(Chunk chunk) throws Errno {
        int fd = chunk.stream() == Chunk.Stream.STDOUT ? stdout : stderr;
        if (lineOpen && chunk.writer() != lastWriter) {
            Descriptors.writeFully(fd, NEWLINE);
            lineOpen = false;
        }
        Descriptors.writeFully(fd, labels.apply(chunk, !lineOpen));
        lineOpen = chunk.bytes()[chunk.bytes().length - 1] != '\n';
        lastWriter = chunk.writer();
    }

    @Override
    public String describe(Chunk chunk) {
        return chunk.stream().lowerCase();
    }
}
