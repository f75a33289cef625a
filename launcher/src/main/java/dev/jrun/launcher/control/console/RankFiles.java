package dev.jrun.launcher.control.console;

import dev.jrun.launcher.net.stream.Chunk;
import dev.jrun.launcher.plan.job.OutputPattern;
import dev.jrun.launcher.plan.job.OutputStyle;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import java.util.HashMap;
import java.util.Map;

/**
 * Writes the ranks' streams to the files that their patterns name. Only one regular file is open at a time, so any
 * number of ranks fits. Where ranks share a file, no line gets text from two of them.
 */
final class RankFiles implements OutputTarget {
    private static final byte[] NEWLINE = {'\n'};

    private final OutputStyle style;
    private final RankDirectory rankDirectory;
    private final LineLabels labels;
    private final OutputFiles files;
    private final StandardStreams standard;
    private final Runnable onProgress;
    private final Map<String, Long> writerInLineByPath = new HashMap<>();
    private int fd = -1;
    private String currentPath = "";
    private boolean writingToStandard;

    /** jrun's own messages, and a stream without a pattern, go on to {@code standard}. */
    RankFiles(
            OutputStyle style,
            RankDirectory rankDirectory,
            LineLabels labels,
            OutputFiles files,
            StandardStreams standard,
            Runnable onProgress) {
        this.style = style;
        this.rankDirectory = rankDirectory;
        this.labels = labels;
        this.files = files;
        this.standard = standard;
        this.onProgress = onProgress;
    }

    /** Gets every file of these ranks ready. The files are emptied, unless {@code keep} is set. */
    static void prepare(
            OutputFiles files,
            OutputStyle style,
            RankDirectory rankDirectory,
            int firstSerial,
            int count,
            boolean keep) {
        for (Chunk.Stream stream : Chunk.Stream.values()) {
            String previous = "";
            boolean sharedByWorlds = !OutputPattern.names("rRgG", patternOf(style, stream));
            boolean kept = keep || (firstSerial > 0 && sharedByWorlds);
            for (int serial = firstSerial; serial < firstSerial + count; serial++) {
                String path = pathOf(style, rankDirectory.writerOf(serial), stream);
                if (!path.equals(previous)) {
                    files.prepare(path, kept);
                }
                previous = path;
            }
        }
    }

    /** Empty if the stream has no file. */
    private static String pathOf(OutputStyle style, OutputPattern.Writer writer, Chunk.Stream stream) {
        String pattern = patternOf(style, stream);
        boolean needsWorld =
                writer.world() > 0 && OutputPattern.names("rR", pattern) && !OutputPattern.names("gG", pattern);
        return OutputPattern.expand(needsWorld ? pattern + ".spawn%g" : pattern, writer, stream.lowerCase(), 0);
    }

    static String patternOf(OutputStyle style, Chunk.Stream stream) {
        return stream == Chunk.Stream.STDOUT ? style.stdoutFile() : style.stderrFile();
    }

    @Override
    public void write(Chunk arrived) throws Errno {
        Chunk chunk = arrived.inHeap();
        String path =
                chunk.rank() == Chunk.JRUN ? "" : pathOf(style, rankDirectory.writerOf(chunk.rank()), chunk.stream());
        int standardStream = files.standardStream(path);
        if (standardStream >= 0) {
            // Opening that stream again would empty a file that the caller appends to.
            writingToStandard = true;
            standard.write(chunk, standardStream == Descriptors.STDOUT ? Chunk.Stream.STDOUT : Chunk.Stream.STDERR);
        } else if (!path.isEmpty()) {
            append(path, chunk);
        }
        if (path.isEmpty() || style.shownToo()) {
            writingToStandard = true;
            standard.write(chunk);
        }
    }

    private void append(String path, Chunk chunk) throws Errno {
        writingToStandard = false;
        if (!path.equals(currentPath)) {
            flush();
            currentPath = path;
        }
        Long writerInLine = writerInLineByPath.remove(path);
        boolean continuesLine = writerInLine != null && writerInLine == chunk.writer();
        if (writerInLine != null && !continuesLine) {
            append(NEWLINE);
        }
        append(labels.apply(chunk, !continuesLine));
        if (chunk.bytes()[chunk.length() - 1] != '\n') {
            writerInLineByPath.put(path, chunk.writer());
        }
    }

    private void append(byte[] bytes) throws Errno {
        SpecialFile special = files.specialFile(currentPath);
        if (special != null) {
            special.write(bytes, onProgress);
            return;
        }
        if (fd < 0) {
            fd = FileSystem.openToAppend(currentPath);
        }
        Descriptors.writeFully(fd, bytes);
    }

    @Override
    public void flush() throws Errno {
        writingToStandard = false;
        int written = fd;
        fd = -1;
        if (written >= 0) {
            Descriptors.closeWritten(written);
        }
    }

    @Override
    public String describe(Chunk chunk) {
        return writingToStandard ? standard.describe(chunk) : currentPath;
    }
}
