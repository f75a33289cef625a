package dev.jrun.launcher.ring.sweep;

import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import java.io.File;
import java.util.List;

/** The files of the tasks' output. None is ever opened for writing twice. */
final class TaskFiles {
    static final String STDOUT = ".stdout";
    static final String STDERR = ".stderr";

    /** File systems slow down with more in one directory. */
    private static final int MAX_FLAT = 10_000;

    private static final int PER_DIRECTORY = 1_000;
    private static final int TAIL_BYTES = 16 << 10;
    private static final int MAX_CAUSE = 200;
    private static final String OWN = "jrun: ";

    private final String directory;
    private final boolean nested;

    TaskFiles(String directory, int taskCount) {
        this.directory = directory;
        nested = taskCount > MAX_FLAT;
    }

    /** Makes new files, names them in the task, and returns them as stdout and stderr. */
    List<Integer> create(Task task) throws Errno {
        String folder = nested ? task.number / PER_DIRECTORY + "/" : "";
        FileSystem.makeDirectories(directory + "/" + folder);
        for (int run = 1; ; run++) {
            task.output = folder + task.number + (run == 1 ? "" : "." + run);
            if (!FileSystem.exists(pathOf(task, STDOUT)) && !FileSystem.exists(pathOf(task, STDERR))) {
                int stdout = FileSystem.createNew(pathOf(task, STDOUT), 0666);
                try {
                    return List.of(stdout, FileSystem.createNew(pathOf(task, STDERR), 0666));
                } catch (Errno refused) {
                    Descriptors.close(stdout);
                    throw refused;
                }
            }
        }
    }

    /** Throws if no more output fits. An empty file can be made on a full disk, so this writes one block. */
    void checkRoom() throws Errno {
        String probe = directory + "/.room";
        int fd = FileSystem.create(probe);
        try {
            try {
                Descriptors.writeFully(fd, new byte[TAIL_BYTES]);
            } finally {
                Descriptors.closeWritten(fd);
            }
        } finally {
            FileSystem.remove(probe);
        }
    }

    String pathOf(Task task, String ending) {
        return directory + "/" + task.output + ending;
    }

    /** Why a task failed, in words that tasks with the same cause share. They are from the report that ends its stderr. */
    String causeOf(Task task) {
        List<String> lines = tailOf(pathOf(task, STDERR)).lines().toList();
        int start = lines.size();
        while (start > 0 && lines.get(start - 1).startsWith(OWN)) {
            start--;
        }
        String cause = causeIn(
                lines.subList(start, lines.size()).stream()
                        .map(line -> line.substring(OWN.length()))
                        .toList(),
                task.job().rest());
        return cause.isEmpty() ? "ended with status " + task.status : cause;
    }

    static String causeIn(List<String> report, List<String> rest) {
        List<String> heads = report.stream()
                .filter(line ->
                        !line.startsWith(" ") && !line.matches("(after .*, still |other ranks are )?waiting for .*"))
                .toList();
        String head = heads.stream()
                .filter(line -> line.matches("(rank \\S+ on|the job|lost|cannot) .*"))
                .findFirst()
                .orElse(heads.isEmpty() ? "" : heads.getFirst());
        String lastWords = report.stream()
                .filter(line -> line.matches(" +std(out|err): .*"))
                .reduce("", (_, later) -> later)
                .replaceFirst(" +std(out|err): ", ": ");

        for (String argument : rest.subList(Math.min(1, rest.size()), rest.size())) {
            lastWords = argument.length() < 3 ? lastWords : lastWords.replace(argument, "...");
        }
        String cause =
                head.replaceFirst("^rank \\S+ on \\S+ ", "").replaceFirst("^(cannot (find|run) \\S+) on \\S+:", "$1:")
                        + lastWords.replaceAll("0x\\p{XDigit}+|[0-9]+", "N");
        return cause.length() > MAX_CAUSE ? cause.substring(0, MAX_CAUSE) + "..." : cause;
    }

    private static String tailOf(String path) {
        try {
            int fd = FileSystem.openWithoutBlocking(path);
            try {
                return ByteText.of(Descriptors.readAt(
                        fd, Math.max(0, new File("/proc/self/fd/" + fd).length() - TAIL_BYTES), TAIL_BYTES));
            } finally {
                Descriptors.close(fd);
            }
        } catch (Errno removed) {
            return "";
        }
    }
}
