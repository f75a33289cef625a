package dev.jrun.launcher.console;

import dev.jrun.launcher.job.Job;
import dev.jrun.launcher.job.LaunchException;
import dev.jrun.launcher.job.OutputPattern;
import dev.jrun.launcher.job.OutputStyle;
import dev.jrun.launcher.libc.Descriptors;
import dev.jrun.launcher.libc.Errno;
import dev.jrun.launcher.libc.FileSystem;
import dev.jrun.launcher.stream.Chunk;
import java.util.HashMap;
import java.util.Map;

/**
 * Writes the ranks' streams to the files that their patterns name. Only one is open at a time, so any number of ranks
 * fits. Where ranks share a file, no line gets text from two of them.
 */
final class RankFiles implements Destination {
    private static final byte[] NEWLINE = {'\n'};

    private final Job job;
    private final LineLabels labels;
    private final Destination standard;
    private final Map<String, Long> writerInLineByPath = new HashMap<>();
    private int fd = -1;
    private String pathOfFd = "";
    private boolean writingToStandard;

    /** jrun's own messages, and a stream without a pattern, go on to {@code standard}. */
    RankFiles(Job job, LineLabels labels, Destination standard) {
        this.job = job;
        this.labels = labels;
        this.standard = standard;
    }

    /** Makes every file, empty, so that a fault shows before the job starts and nothing old stays. */
    static void create(Job job) {
        for (Chunk.Stream stream : Chunk.Stream.values()) {
            if (stream == Chunk.Stream.STDERR && job.settings().output().merged()) {
                continue;
            }
            String previous = "";
            for (int rank = 0; rank < job.size(); rank++) {
                String path = pathOf(job, rank, stream);
                if (!path.equals(previous)) {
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
    private static String pathOf(Job job, int rank, Chunk.Stream stream) {
        OutputStyle style = job.settings().output();
        String pattern = stream == Chunk.Stream.STDOUT ? style.stdoutFile() : style.stderrFile();
        return OutputPattern.expand(pattern, job, rank, stream.lowerCase(), 0);
    }

    @Override
    public void write(Chunk chunk) throws Errno {
        String path = chunk.rank() == Chunk.JRUN ? "" : pathOf(job, chunk.rank(), chunk.stream());
        if (!path.isEmpty()) {
            append(path, chunk);
        }
        if (path.isEmpty() || job.settings().output().shownToo()) {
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
