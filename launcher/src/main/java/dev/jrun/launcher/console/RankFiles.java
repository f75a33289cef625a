package dev.jrun.launcher.console;

import dev.jrun.launcher.job.LaunchException;
import dev.jrun.launcher.job.OutputPattern;
import dev.jrun.launcher.job.OutputStyle;
import dev.jrun.launcher.stream.Chunk;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import java.util.HashMap;
import java.util.Map;

/**
 * Writes the ranks' streams to the files that their patterns name. Only one is open at a time, so any number of ranks
 * fits. Where ranks share a file, no line gets text from two of them.
 */
final class RankFiles implements Destination {
    private static final byte[] NEWLINE = {'\n'};

    private final OutputStyle style;
    private final Roster roster;
    private final LineLabels labels;
    private final Destination standard;
    private final Map<String, Long> writerInLineByPath = new HashMap<>();
    private int fd = -1;
    private String pathOfFd = "";
    private boolean writingToStandard;

    /** jrun's own messages, and a stream without a pattern, go on to {@code standard}. */
    RankFiles(OutputStyle style, Roster roster, LineLabels labels, Destination standard) {
        this.style = style;
        this.roster = roster;
        this.labels = labels;
        this.standard = standard;
    }

    /** Makes every file, empty, so that a fault shows before the job starts and nothing old stays but to {@code keep}. */
    static void create(OutputStyle style, Roster roster, int firstSerial, int rankCount, boolean keep) {
        for (Chunk.Stream stream : Chunk.Stream.values()) {
            String previous = "";
            boolean sharedByWorlds = !OutputPattern.names("rRgG", patternOf(style, stream));
            boolean kept = keep || (firstSerial > 0 && sharedByWorlds);
            for (int serial = firstSerial; serial < firstSerial + rankCount; serial++) {
                String path = pathOf(style, roster.writerOf(serial), stream);
                if (!path.equals(previous) && !(kept && FileSystem.exists(path))) {
                    create(path);
                }
                previous = path;
            }
        }
    }

    private static void create(String file) {
        String directory = file.substring(0, file.lastIndexOf('/') + 1);
        String path = file;
        try {
            for (int end = file.indexOf('/', 1);
                    end >= 0 && !FileSystem.isDirectory(directory);
                    end = file.indexOf('/', end + 1)) {
                path = file.substring(0, end);
                makeIfMissing(path);
            }
            path = file;
            Descriptors.close(FileSystem.create(file));
        } catch (Errno error) {
            throw new LaunchException(
                    "cannot create " + path + ": " + error.getMessage(),
                    "Send the ranks' output to a place that you can write to.");
        }
    }

    private static void makeIfMissing(String path) throws Errno {
        try {
            FileSystem.makeDirectory(path, 0777);
        } catch (Errno error) {
            if (!FileSystem.isDirectory(path)) {
                throw error;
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

    private static String patternOf(OutputStyle style, Chunk.Stream stream) {
        return stream == Chunk.Stream.STDOUT ? style.stdoutFile() : style.stderrFile();
    }

    @Override
    public void write(Chunk chunk) throws Errno {
        String path = chunk.rank() == Chunk.JRUN ? "" : pathOf(style, roster.writerOf(chunk.rank()), chunk.stream());
        if (!path.isEmpty()) {
            append(path, chunk);
        }
        if (path.isEmpty() || style.shownToo()) {
            writingToStandard = true;
            standard.write(chunk);
        }
    }

    private void append(String path, Chunk chunk) throws Errno {
        writingToStandard = false;
        if (fd < 0 || !path.equals(pathOfFd)) {
            flush();
            pathOfFd = path;
            fd = FileSystem.openToAppend(path);
        }
        Long writerInLine = writerInLineByPath.remove(path);
        boolean continuesLine = writerInLine != null && writerInLine == chunk.writer();
        if (writerInLine != null && !continuesLine) {
            Descriptors.writeFully(fd, NEWLINE);
        }
        Descriptors.writeFully(fd, labels.apply(chunk, !continuesLine));
        if (chunk.bytes()[chunk.bytes().length - 1] != '\n') {
            writerInLineByPath.put(path, chunk.writer());
        }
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
        return writingToStandard ? standard.describe(chunk) : pathOfFd;
    }
}
