package dev.jrun.launcher.ring.sweep;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Directories;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.scheduler.TextFile;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Which tasks have been run in a sweep's directory. docs/sweeps.md has the format, which every later release must read.
 *
 * <p>A task's line is written before it starts, and its state is then changed in place, by one byte. So a disk that fills
 * meanwhile can't lose a success, and a kill leaves at worst a cut last line, of a task that never started.
 */
final class Journal implements AutoCloseable {
    static final String FILE = "journal";

    private static final String FORMAT = "jrun-sweep-journal";
    private static final int VERSION = 1;
    private static final int BLOCK_BYTES = 1 << 20;
    private static final char STARTED = '?';
    private static final char SUCCEEDED = '+';
    private static final char FAILED = '-';
    private static final Pattern LINE = Pattern.compile(
            "([?+-])[ \\t]+(\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12})[ \\t]+(\\S+).*", Pattern.DOTALL);

    private final String path;
    private final int fd;
    private long length;
    private int lineCount;
    private boolean hasHeader;
    private boolean hasTasks;

    private Journal(String path, int fd) {
        this.path = path;
        this.fd = fd;
    }

    /** Locks it, and gives {@code onSuccess} each task that has succeeded, with its output. Throws a {@link LaunchException}. */
    static Journal open(String directory, BiConsumer<UUID, String> onSuccess) {
        String path = directory + "/" + FILE;
        try {
            FileSystem.makeDirectories(directory);
            var journal = new Journal(path, FileSystem.openToUpdate(path));
            if (Directories.isLockedByAnother(journal.fd)) {
                throw new LaunchException(
                        "another sweep is using " + directory, "Wait for it, or give another --output-dir.");
            }
            journal.read(onSuccess);
            if (!journal.hasHeader) {
                journal.append(FORMAT + " " + VERSION);
            }
            return journal;
        } catch (Errno fault) {
            throw new LaunchException(
                    "cannot keep the journal " + path + ": " + fault.getMessage(),
                    "Give an --output-dir that you can write to.");
        }
    }

    boolean hasTasks() {
        return hasTasks;
    }

    private void read(BiConsumer<UUID, String> onSuccess) throws Errno {
        var rest = new StringBuilder();
        for (byte[] block = nextBlock(rest); block.length > 0; block = nextBlock(rest)) {
            rest.append(ByteText.of(block));
            int start = 0;
            for (int end = rest.indexOf("\n"); end >= 0; end = rest.indexOf("\n", start)) {
                take(rest.substring(start, end), onSuccess);
                start = end + 1;
            }
            length += start;
            rest.delete(0, start);
        }
        // A last line with no end was cut, unless it is whole and only an editor has left the end off.
        if (rest.indexOf(String.valueOf(SUCCEEDED)) == 0
                || (!hasHeader && !(FORMAT + " " + VERSION).startsWith(rest.toString()))) {
            take(rest.toString(), onSuccess);
            length += rest.length();
            append("");
        } else if (!rest.isEmpty()) {
            Descriptors.writeAt(fd, length, ByteText.bytes(" ".repeat(rest.length())));
        }
    }

    private byte[] nextBlock(StringBuilder unfinished) throws Errno {
        return Descriptors.readAt(fd, length + unfinished.length(), BLOCK_BYTES);
    }

    /** A host's crash can leave NULs in place of the last lines. */
    private void take(String raw, BiConsumer<UUID, String> onSuccess) {
        lineCount++;
        String line = TextFile.plain(ByteText.bytes(raw.replace("\0", ""))).strip();
        if (line.isEmpty() || line.startsWith("#")) {
            return;
        }
        if (!hasHeader) {
            checkHeader(line.split("\\s+", -1));
            hasHeader = true;
            return;
        }
        Matcher entry = LINE.matcher(line);
        if (!entry.matches()) {
            throw new LaunchException(
                    path + ":" + lineCount + ": this is no line of a journal",
                    "Remove the line. Its task then runs again.");
        }
        hasTasks = true;
        if (entry.group(1).charAt(0) == SUCCEEDED) {
            onSuccess.accept(UUID.fromString(entry.group(2)), entry.group(3));
        }
    }

    private void checkHeader(String[] words) {
        if (words.length != 2 || !words[0].equals(FORMAT) || !words[1].matches("[0-9]{1,9}")) {
            throw new LaunchException(path + " is not a journal of jrun's", "Give another --output-dir.");
        }
        if (Integer.parseInt(words[1]) > VERSION) {
            throw new LaunchException(
                    path + " is a journal of version " + words[1] + ", and this jrun reads up to version " + VERSION,
                    "Use a jrun at least as new as the one that wrote it.");
        }
    }

    private void append(String line) throws Errno {
        byte[] bytes = ByteText.bytes(line + "\n");
        Descriptors.writeAt(fd, length, bytes);
        length += bytes.length;
    }

    /** Returns the place of the task's line. The command is for people who look for a task's files. */
    long starting(Task task, String command) throws Errno {
        long place = length;
        append(STARTED + " " + task.key + " " + task.output + " " + ByteText.printable(command));
        return place;
    }

    void ended(long place, boolean succeeded) throws Errno {
        Descriptors.writeAt(fd, place, new byte[] {(byte) (succeeded ? SUCCEEDED : FAILED)});
    }

    /** Blocks. Any thread may call it. */
    void sync() {
        try {
            Descriptors.sync(fd);
        } catch (Errno unsupported) {
            // What was written then outlasts this process, though perhaps not its host.
        }
    }

    String path() {
        return path;
    }

    @Override
    public void close() {
        sync();
        Descriptors.close(fd);
    }
}
