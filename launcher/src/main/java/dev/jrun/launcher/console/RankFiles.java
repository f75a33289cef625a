package dev.jrun.launcher.console;

import dev.jrun.launcher.job.LaunchException;
import dev.jrun.launcher.libc.Descriptors;
import dev.jrun.launcher.libc.Errno;
import dev.jrun.launcher.libc.FileSystem;
import dev.jrun.launcher.stream.Chunk;
import java.util.HashSet;
import java.util.Set;

/** Writes each stream of each rank to a file of its own. Only one is open at a time, so any number of ranks fits. */
final class RankFiles implements Destination {
    private final String directory;
    private final LineLabels labels;
    private final Destination messages;
    private final Set<Long> writersInLine = new HashSet<>();
    private int fd = -1;
    private long writerOfFd;

    /** jrun's own messages go on to {@code messages}. */
    RankFiles(String directory, LineLabels labels, Destination messages) {
        this.directory = directory;
        this.labels = labels;
        this.messages = messages;
    }

    /** Makes the directory and every file, empty, so that a fault shows before the job starts and nothing old stays. */
    static void create(String directory, int rankCount) {
        String path = directory;
        try {
            for (int end = directory.indexOf('/', 1);
                    !FileSystem.isDirectory(directory);
                    end = directory.indexOf('/', end + 1)) {
                path = end < 0 ? directory : directory.substring(0, end);
                makeIfMissing(path);
            }
            for (int rank = 0; rank < rankCount; rank++) {
                for (Chunk.Stream stream : Chunk.Stream.values()) {
                    path = pathOf(directory, rank, stream);
                    Descriptors.close(FileSystem.create(path));
                }
            }
        } catch (Errno error) {
            throw new LaunchException(
                    "cannot create " + path + ": " + error.getMessage(),
                    "Give --output-dir a place that you can write to.");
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

    private static String pathOf(String directory, int rank, Chunk.Stream stream) {
        return directory + "/rank." + rank + "." + stream.lowerCase();
    }

    @Override
    public void write(Chunk chunk) throws Errno {
        if (chunk.rank() == Chunk.JRUN) {
            messages.write(chunk);
            return;
        }
        if (fd < 0 || writerOfFd != chunk.writer()) {
            flush();
            fd = FileSystem.openToAppend(describe(chunk));
            writerOfFd = chunk.writer();
        }
        Descriptors.writeFully(fd, labels.apply(chunk, !writersInLine.remove(chunk.writer())));
        if (chunk.bytes()[chunk.bytes().length - 1] != '\n') {
            writersInLine.add(chunk.writer());
        }
    }

    @Override
    public void flush() throws Errno {
        int written = fd;
        fd = -1;
        if (written >= 0) {
            Descriptors.closeWritten(written);
        }
    }

    @Override
    public String describe(Chunk chunk) {
        return chunk.rank() == Chunk.JRUN ? messages.describe(chunk) : pathOf(directory, chunk.rank(), chunk.stream());
    }
}
