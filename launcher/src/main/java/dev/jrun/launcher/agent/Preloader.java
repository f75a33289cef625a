package dev.jrun.launcher.agent;

import dev.jrun.launcher.job.ExitStatus;
import dev.jrun.launcher.job.Job;
import dev.jrun.launcher.job.Launch;
import dev.jrun.launcher.job.LaunchException;
import dev.jrun.launcher.job.PreloadedFile;
import dev.jrun.launcher.job.Program;
import dev.jrun.launcher.link.Message;
import dev.jrun.launcher.process.Machine;
import dev.jrun.launcher.process.PathSearch;
import dev.jrun.launcher.tree.Uplink;
import dev.jrun.launcher.wireup.JobFiles;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Writes the files that came with a job to this host. Owned by the loop's thread. */
final class Preloader {
    private final Launch launch;
    private final int host;
    private final String hostName;
    private final String mark;
    private final String directoryPrefix;
    private final Uplink uplink;
    /** The ranks' own starts only once their programs are there. */
    private final Janitor janitor;

    Preloader(Machine machine, Launch launch, int host, Uplink uplink) throws Errno {
        this.launch = launch;
        this.host = host;
        this.uplink = uplink;
        hostName = launch.job().hostName(host);
        mark = launch.id() + "." + host;
        directoryPrefix = new JobFiles(launch.id(), host, machine.environment()).preloadPrefix();
        janitor = new Janitor(machine, mark, List.of(directoryPrefix));
    }

    /** Returns the launch as it is to be run here. */
    Launch place() {
        Job job = launch.job();
        var programs = new ArrayList<>(job.programs());
        job.placement().ranksOn(host).stream()
                .map(job::programOf)
                .distinct()
                .forEach(index -> programs.set(index, place(programs.get(index), directoryPrefix + index)));
        return new Launch(launch.id(), job.withPrograms(programs), launch.inheritance());
    }

    void cleanUp(Runnable whenDone) {
        janitor.dismiss(true, whenDone);
    }

    private Program place(Program program, String temporary) {
        var command = new ArrayList<>(program.command());
        boolean hasDirectory = FileSystem.isDirectory(program.directory());
        String ranksDirectory = hasDirectory ? program.directory() : temporary;
        String path = temporary;
        try {
            FileSystem.makeDirectory(temporary, 0700);
            for (PreloadedFile file : program.preloaded()) {
                path = (file.isProgram() ? temporary : ranksDirectory) + "/" + file.name();
                copy(file, path);
                if (file.isProgram()) {
                    checkRunnable(path);
                    command.set(0, path);
                }
            }
        } catch (Errno error) {
            throw new LaunchException(
                    "cannot preload " + path + " on " + hostName + ": " + error.getMessage(),
                    "The program goes to that host's TMPDIR, and other files to the directory of -wdir.");
        }
        if (!hasDirectory) {
            uplink.send(new Message.Notice(hostName + " has no directory " + program.directory()
                    + ", so its ranks start in " + temporary + ", which is removed when the job ends"));
        }
        return new Program(
                program.rankCount(),
                command,
                ranksDirectory,
                program.variables(),
                program.searchPath(),
                program.origins(),
                List.of());
    }

    private void checkRunnable(String path) {
        if (!PathSearch.isRunnable(path)) {
            throw new LaunchException(
                    ExitStatus.CANNOT_RUN,
                    "cannot run the preloaded " + path + " on " + hostName + ": its file system is mounted noexec",
                    "Set TMPDIR to another directory in that host's login script, or send the program with --preload.");
        }
    }

    /** Hosts that share the directory copy at the same time, so none may see half a file. */
    private void copy(PreloadedFile file, String path) throws Errno {
        byte[] content = file.content();
        if (FileSystem.exists(path)) {
            if (Arrays.equals(FileSystem.read(path, content.length + 1), content)) {
                return;
            }
            throw new LaunchException(
                    "cannot preload " + path + " on " + hostName + ": a different file of that name is there",
                    "jrun replaces no file. Remove that one, or choose another directory with -wdir.");
        }
        String unfinished = path + ".jrun-" + mark + ".part";
        if (!unfinished.contains("\n")) {
            janitor.removeAtEnd(unfinished);
        }
        // The original's mode doesn't travel, so a copy is private, and may be run if it looks like a program.
        String head = ByteText.of(Arrays.copyOf(content, 4));
        boolean runnable = file.isProgram() || head.startsWith("#!") || head.equals("\177ELF");
        int fd = FileSystem.createNew(unfinished, runnable ? 0700 : 0600);
        try {
            Descriptors.writeFully(fd, content);
        } finally {
            Descriptors.closeWritten(fd);
        }
        FileSystem.rename(unfinished, path);
    }
}
