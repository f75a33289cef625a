package dev.jrun.launcher.agent;

import dev.jrun.env.RankEnvironment;
import dev.jrun.launcher.loop.Channel;
import dev.jrun.launcher.process.Descendants;
import dev.jrun.launcher.process.Machine;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import java.util.ArrayList;
import java.util.List;

/**
 * A small shell that removes the job's files on this host. It is a process of its own so that it can do so after the
 * agent was killed. Then it first ends all that carries the agent's mark, which finds processes that left their group.
 */
public final class Janitor {
    /** Its arguments are the mark, then how the paths to remove begin. It reads more such paths, until an order comes or its pipe closes. */
    private static final String SCRIPT = """
            trap '' HUP INT TERM USR1 USR2
            mark=$1
            shift
            while read -r order && [ "${order#/}" != "$order" ]; do
                set -- "$@" "$order"
            done
            [ "$order" = leave ] && exit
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

    private final Channel orders;
    private final int pid;
    private Runnable onExit = () -> {};
    private boolean exited;

    public Janitor(Machine machine, String mark, List<String> pathPrefixes) throws Errno {
        var command = new ArrayList<>(List.of("/bin/sh", "-c", SCRIPT, "janitor"));
        command.add(RankEnvironment.AGENT_MARK + "=" + mark);
        command.addAll(pathPrefixes);
        List<String> environment =
                List.of("PATH=/usr/bin:/bin", RankEnvironment.AGENT_MARK + "=" + Descendants.HELPER_MARK);
        Descriptors.Pair pipe = Descriptors.pipe();
        orders = new Channel(machine.loop(), pipe.writer());
        int nothing = FileSystem.openNull();
        try {
            pid = machine.children().startHelper(command, environment, List.of(pipe.reader(), nothing, nothing), _ -> {
                exited = true;
                onExit.run();
            });
        } finally {
            Descriptors.close(pipe.reader());
            Descriptors.close(nothing);
        }
    }

    int pid() {
        return pid;
    }

    /** Also takes each path that begins so. It must not hold a newline. */
    void removeAtEnd(String path) {
        orders.write(ByteText.bytes(path + "\n"));
    }

    public void dismiss(boolean filesMayExist, Runnable whenDone) {
        orders.write(ByteText.bytes(filesMayExist ? "tidy\n" : "leave\n"));
        orders.closeWhenSent();
        onExit = whenDone;
        if (exited) {
            whenDone.run();
        }
    }
}
