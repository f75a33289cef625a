package dev.jrun.launcher.agent;

import dev.jrun.env.RankEnvironment;
import dev.jrun.launcher.loop.Channel;
import dev.jrun.launcher.loop.EventLoop;
import dev.jrun.launcher.process.Descendants;
import dev.jrun.launcher.process.Machine;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Sockets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A small shell that removes the job's files on this host. It is a process of its own so that it can do so after the
 * agent was killed. Then it first ends all that carries the agent's mark, which finds processes that left their group.
 */
public final class Janitor {
    /**
     * Its arguments are the mark, then how the paths to remove begin. It reads more such paths, until an order comes or
     * its socket closes. After "rest" it forgets them, and the next line is another job's mark.
     */
    private static final String SCRIPT = """
            trap '' HUP INT TERM USR1 USR2
            mark=$1
            shift
            while IFS= read -r order; do
                case $order in
                    /*) set -- "$@" "$order" ;;
                    rest) set -- && cd / && read -r mark || exit ;;
                    leave) exit ;;
                    *) break ;;
                esac
            done
            [ "$order" = tidy ] || for pass in 1 2 3 4 5 6 7 8 9; do
                found=$(grep -lsxzF -e "$mark" /proc/[0-9]*/environ)
                [ "$found" ] || break
                for file in $found; do
                    file=${file%/environ}
                    kill -KILL "${file#/proc/}"
                done
            done
            for start; do
                set -- "$start"*
                [ ! -e "$1" ] || rm -rf -- "$@"
            done
            """;

    private static final int NONE = -1;

    /** The socket of one that a ring's member keeps between jobs. Starting one takes a quarter of a short job's time. */
    private static final AtomicInteger RESTING = new AtomicInteger(NONE);

    private final boolean mayRest;
    private final Channel orders;
    private final int firstPid;
    private Runnable onExit = () -> {};
    private boolean exited;

    public Janitor(Machine machine, String mark, List<String> pathPrefixes) throws Errno {
        mayRest = machine.isResident();
        var task = new ArrayList<>(pathPrefixes);
        task.addFirst(RankEnvironment.AGENT_MARK + "=" + mark);
        Channel rested = mayRest && pathPrefixes.stream().allMatch(Janitor::fitsOnALine) ? wake(machine.loop()) : null;
        if (rested != null) {
            orders = rested;
            firstPid = Processes.threadId();
            // Its exit is told to the loop that started it, which is gone. It writes nothing.
            orders.onReadable(this::exited);
            orders.write(ByteText.bytes(String.join("\n", task) + "\n"));
            return;
        }
        Descriptors.Pair ends = Sockets.pair();
        orders = new Channel(machine.loop(), ends.writer());
        try {
            firstPid = start(machine, task, ends.reader());
        } finally {
            Descriptors.close(ends.reader());
        }
    }

    private static boolean fitsOnALine(String path) {
        return path.startsWith("/") && path.indexOf('\n') < 0;
    }

    private static @Nullable Channel wake(EventLoop loop) {
        int socket = RESTING.getAndSet(NONE);
        if (socket == NONE) {
            return null;
        }
        var channel = new Channel(loop, socket);
        if (channel.read(1) == null) {
            return channel;
        }
        channel.close();
        return null;
    }

    private int start(Machine machine, List<String> task, int input) throws Errno {
        var command = new ArrayList<>(List.of("/bin/sh", "-c", SCRIPT, "janitor"));
        command.addAll(task);
        List<String> environment =
                List.of("PATH=/usr/bin:/bin", RankEnvironment.AGENT_MARK + "=" + Descendants.HELPER_MARK);
        int nothing = FileSystem.openNull();
        try {
            return machine.children()
                    .startHelper(command, environment, List.of(input, nothing, nothing), _ -> exited());
        } finally {
            Descriptors.close(nothing);
        }
    }

    private void exited() {
        exited = true;
        orders.close();
        onExit.run();
    }

    /** A process or thread that started for this job, before its ranks. */
    int firstPid() {
        return firstPid;
    }

    /** Also takes each path that begins so. It must not hold a newline. */
    void removeAtEnd(String path) {
        orders.write(ByteText.bytes(path + "\n"));
    }

    public void dismiss(boolean filesMayExist, Runnable whenDone) {
        if (exited) {
            whenDone.run();
        } else if (mayRest && !filesMayExist) {
            rest();
            whenDone.run();
        } else {
            onExit = whenDone;
            orders.write(ByteText.bytes(filesMayExist ? "tidy\n" : "leave\n"));
        }
    }

    /** One that isn't kept exits by itself. */
    private void rest() {
        orders.write(ByteText.bytes("rest\n"));
        if (orders.unsentBytes() > 0) {
            orders.closeWhenSent();
            return;
        }
        int socket = orders.detach();
        if (!RESTING.compareAndSet(NONE, socket)) {
            Descriptors.close(socket);
        }
    }
}
