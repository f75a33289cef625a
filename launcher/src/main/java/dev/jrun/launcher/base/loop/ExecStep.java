package dev.jrun.launcher.base.loop;

import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Poll;
import dev.jrun.posix.libc.Processes.Command;
import dev.jrun.posix.libc.Rlimit;
import dev.jrun.posix.libc.Signal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * Starts the helpers and the measured ranks of one job in a ring's member through jrun-step, in launcher/src/main/c/jrun.c. The step takes the
 * job's umask, directory and limits and then becomes the program, so the member itself changes nothing and holds no
 * lock while an exec hangs. Owned by the job's thread.
 *
 * <p>A start waits on a pipe, which the step's exec closes or which brings the errno, so that a failure is explained as in a
 * cold job. {@link #awaitExec} does that wait for a program's first rank too.
 */
public final class ExecStep {
    private static final int CHECK_MILLIS = 200;

    private final String stepPath;
    private final Map<Rlimit, Rlimit.Values> limits;
    private final Runnable checkWanted;

    /**
     * @param limits those of the job's children
     * @param checkWanted throws once the job's owner has gone
     */
    public ExecStep(String stepPath, Map<Rlimit, Rlimit.Values> limits, Runnable checkWanted) {
        this.stepPath = stepPath;
        this.limits = limits;
        this.checkWanted = checkWanted;
    }

    /** Starts a child, and returns its id. */
    interface Starter {
        int start(Command command) throws Errno;
    }

    Map<Rlimit, Rlimit.Values> limits() {
        return limits;
    }

    Runnable checkWanted() {
        return checkWanted;
    }

    String path() {
        return stepPath;
    }

    /** Returns the child's id. */
    int start(Command command, RankAttributes attributes, Starter starter) throws Errno {
        if (!command.ownSession()) {
            checkWanted.run();
        }

        return awaitExec(
                report -> starter.start(through(stepPath, command, report, settingsFor(attributes), Rlimit.UNLIMITED)),
                checkWanted);
    }

    /** Starts a child that reports its exec on a pipe, and returns its id. */
    interface Reporting {
        int start(int report) throws Errno;
    }

    /** Returns the child's id once its exec has succeeded. */
    static int awaitExec(Reporting child, Runnable checkWanted) throws Errno {
        Descriptors.Pair report = Descriptors.pipe();
        try {
            int pid;
            try {
                pid = child.start(report.writer());
            } finally {
                Descriptors.close(report.writer());
            }
            awaitReport(pid, report.reader(), checkWanted);

            return pid;
        } finally {
            Descriptors.close(report.reader());
        }
    }

    String settingsFor(RankAttributes attributes) {
        var settings = new StringJoiner(",");

        settings.add("umask=" + attributes.umask());
        limits.forEach((limit, values) -> settings.add(limit.resource() + ":"
                + Long.toUnsignedString(attributes.softLimits().getOrDefault(limit, values.soft())) + ":"
                + Long.toUnsignedString(values.hard())));
        settings.add(attributes.directory());
        return settings.toString();
    }

    /** The step's command line for running the command. */
    static Command through(String stepPath, Command command, int report, String settings, long openFileLimit) {
        var descriptors = new ArrayList<>(command.descriptors());
        String reporting = "report=" + descriptors.size() + ",";
        descriptors.add(report);
        var arguments = new ArrayList<>(List.of("jrun-step", reporting + settings, command.path()));
        arguments.addAll(command.arguments());
        return new Command(
                stepPath,
                arguments,
                command.environment(),
                descriptors,
                command.ownSession(),
                command.terminal(),
                openFileLimit,
                command.blocked());
    }

    static void awaitReport(int pid, int report, Runnable checkWanted) throws Errno {
        try {
            while (!Poll.isReadable(report, CHECK_MILLIS)) {
                checkWanted.run();
            }
        } catch (RuntimeException unwanted) {
            Signal.KILL.sendTo(pid);
            throw unwanted;
        }

        byte[] errno = Descriptors.readBlocking(report, 1);
        if (errno.length > 0) {
            throw new Errno(Byte.toUnsignedInt(errno[0]));
        }
    }
}
