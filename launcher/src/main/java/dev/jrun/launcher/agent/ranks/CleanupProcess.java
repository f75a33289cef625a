package dev.jrun.launcher.agent.ranks;

import dev.jrun.env.RankEnvironment;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.loop.FdChannel;
import dev.jrun.launcher.base.loop.Timers.Timer;
import dev.jrun.launcher.base.process.Descendants;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Sockets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import org.jspecify.annotations.Nullable;

/**
 * A small shell that removes the job's files on this host. ps shows it as "cleanup". It is a process of its own so that
 * it can work after the agent was killed. Then it first ends all that carries the agent's mark, which finds processes
 * that left their group.
 *
 * <p>It can also be a watchdog, and do the same when the agent is stopped or hangs: the agent then sends it heartbeats,
 * and a read from its socket fails after a timeout. A scheduler that suspends the whole job stops the shell too, and
 * the read begins anew when the shell is continued.
 */
public final class CleanupProcess {
    /** For a cleanup process that is no watchdog. */
    static final long NO_TIMEOUT = 0;

    /**
     * The script's arguments are the mark, then the prefixes of the paths to remove. A prefix that ends in a slash is a
     * directory, which is removed only if it is empty. The script then reads lines:
     *
     * <ul>
     *   <li>A path is a further prefix, and an empty line is a heartbeat.
     *   <li>"tidy": remove the files and exit. "leave": just exit.
     *   <li>"rest": forget the paths, and read another job's mark.
     *   <li>A failed read: kill the marked processes, but for an inner job's helpers, and remove the files.
     * </ul>
     *
     * <p>Removing files takes no fork, which the limit on processes might refuse.
     */
    private static final String SCRIPT = """
            trap '' HUP INT TERM USR1 USR2
            mark=$1
            shift
            while IFS= read -r order; do
                case $order in
                    '') ;;
                    /*) set -- "$@" "$order" ;;
                    rest) set -- && cd / && read -r mark || exit ;;
                    leave) exit ;;
                    *) break ;;
                esac
            done
            [ "$order" = tidy ] || for pass in 1 2 3 4 5 6 7 8 9; do
                spared="/proc/$PPID/ $(grep -lsxzF JRUN_AGENT=helper /proc/[0-9]*/environ)"
                killed=
                for file in $(grep -lsxzF -e "JRUN_AGENT=$mark" /proc/[0-9]*/environ
                        grep -ls "^Max file locks  *$mark " /proc/[0-9]*/limits); do
                    file=${file%/*}
                    case $spared in *"$file/"*) ;; *) kill -KILL "${file#/proc/}"; killed=1 ;; esac
                done
                [ "$killed" ] || break
            done
            count=$#
            for start; do
                case $start in
                    */) rmdir -- "$start" ;;
                    *) for file in "$start"*; do [ ! -e "$file" ] || set -- "$@" "$file"; done ;;
                esac
            done
            shift $count
            [ $# = 0 ] || exec rm -rf -- "$@"
            """;

    private static final long HEARTBEAT_MILLIS = 1_000;
    private static final byte[] HEARTBEAT = {'\n'};

    /** The shells that a ring's member keeps between jobs. Starting a shell takes a quarter of a short job's time. */
    private static final BlockingDeque<Idle> IDLE = new LinkedBlockingDeque<>(4);

    private record Idle(int socket, long timeoutMillis, long sinceMillis) {}

    private final EventLoop loop;
    private final long timeoutMillis;
    private final boolean reusable;
    private final FdChannel orders;
    private Timer heartbeat = Timer.NONE;
    private Runnable onExit = () -> {};
    private boolean exited;
    private long lastBeatMillis;
    private long lateAtMillis = Long.MIN_VALUE;

    private CleanupProcess(ProcessContext context, FdChannel orders, long timeoutMillis) {
        loop = context.loop();
        reusable = context.isResident();
        this.orders = orders;
        this.timeoutMillis = timeoutMillis;
        lastBeatMillis = loop.nowMillis();
    }

    public static CleanupProcess start(ProcessContext context, String mark, List<String> pathPrefixes) throws Errno {
        return start(context, mark, pathPrefixes, NO_TIMEOUT);
    }

    /** The timeout is how long this loop may stand still. */
    static CleanupProcess start(ProcessContext context, String mark, List<String> pathPrefixes, long timeoutMillis)
            throws Errno {
        var arguments = new ArrayList<>(pathPrefixes);
        arguments.addFirst(mark);
        FdChannel idle = context.isResident() && pathPrefixes.stream().allMatch(CleanupProcess::fitsOnALine)
                ? takeIdle(context.loop(), timeoutMillis)
                : null;
        CleanupProcess process;
        if (idle != null) {
            process = new CleanupProcess(context, idle, timeoutMillis);
            // A reused shell's exit handler belongs to a finished job, so its exit is seen as the end of the socket.
            idle.onReadable(process::exited);
            idle.write(ByteText.bytes(String.join("\n", arguments) + "\n"));
        } else {
            Descriptors.Pair ends = Sockets.pair();
            process = new CleanupProcess(context, new FdChannel(context.loop(), ends.writer()), timeoutMillis);
            try {
                Sockets.limitReads(ends.reader(), timeoutMillis);
                process.spawn(context, arguments, ends.reader());
            } finally {
                Descriptors.close(ends.reader());
            }
        }
        if (timeoutMillis != NO_TIMEOUT) {
            process.heartbeat = context.loop().after(HEARTBEAT_MILLIS, process::beat);
        }
        return process;
    }

    /** Whether this loop has just stood still for so long that the watchdog may have killed the ranks. */
    boolean wasJustLate() {
        return isLate() || lateAtMillis >= loop.nowMillis() - HEARTBEAT_MILLIS;
    }

    private boolean isLate() {
        return timeoutMillis != NO_TIMEOUT && loop.nowMillis() - lastBeatMillis >= timeoutMillis;
    }

    private void beat() {
        if (isLate()) {
            lateAtMillis = loop.nowMillis();
        }
        lastBeatMillis = loop.nowMillis();
        if (orders.unsentBytes() == 0) {
            orders.write(HEARTBEAT);
        }
        heartbeat = loop.after(HEARTBEAT_MILLIS, this::beat);
    }

    private static boolean fitsOnALine(String path) {
        return path.startsWith("/") && path.indexOf('\n') < 0;
    }

    /** An idle watchdog gets no heartbeats and exits at its timeout, so it isn't reused past half of that time. */
    private static @Nullable FdChannel takeIdle(EventLoop loop, long timeoutMillis) {
        Idle idle = IDLE.pollFirst();
        if (idle == null) {
            return null;
        }
        var channel = new FdChannel(loop, idle.socket());
        boolean fresh = timeoutMillis == NO_TIMEOUT || loop.nowMillis() - idle.sinceMillis() < timeoutMillis / 2;
        if (idle.timeoutMillis() == timeoutMillis && fresh && channel.read(1) == null) {
            return channel;
        }
        channel.close();
        return null;
    }

    private void spawn(ProcessContext context, List<String> arguments, int input) throws Errno {
        var command = new ArrayList<>(List.of("/bin/sh", "-c", SCRIPT, "cleanup"));
        command.addAll(arguments);
        List<String> environment =
                List.of("PATH=/usr/bin:/bin", RankEnvironment.AGENT_MARK + "=" + Descendants.HELPER_MARK);
        int nothing = FileSystem.openNull();
        try {
            List<Integer> descriptors = List.of(input, nothing, nothing);
            if (timeoutMillis == NO_TIMEOUT) {
                context.spawner().startHelper(command, environment, descriptors, _ -> exited());
            } else {
                context.spawner().startHelperInSession(command, environment, descriptors, _ -> exited());
            }
        } finally {
            Descriptors.close(nothing);
        }
    }

    private void exited() {
        exited = true;
        orders.close();
        onExit.run();
    }

    /** Removes each path with this prefix at the end. The prefix must not hold a newline. */
    void removeAtEnd(String path) {
        orders.write(ByteText.bytes(path + "\n"));
    }

    public void finish(boolean filesMayExist, Runnable whenDone) {
        heartbeat.cancel();
        if (exited) {
            whenDone.run();
        } else if (reusable && !filesMayExist) {
            keepIdle();
            whenDone.run();
        } else {
            onExit = whenDone;
            orders.write(ByteText.bytes(filesMayExist ? "tidy\n" : "leave\n"));
        }
    }

    /** Keeps the shell for the member's next job. A shell that isn't kept exits when its socket closes. */
    private void keepIdle() {
        orders.write(ByteText.bytes("rest\n"));
        if (orders.unsentBytes() > 0) {
            orders.closeWhenSent();
            return;
        }
        int socket = orders.detach();
        if (!IDLE.offerFirst(new Idle(socket, timeoutMillis, loop.nowMillis()))) {
            Descriptors.close(socket);
        }
    }
}
