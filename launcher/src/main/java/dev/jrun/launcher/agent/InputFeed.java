package dev.jrun.launcher.agent;

import dev.jrun.launcher.link.Message;
import dev.jrun.launcher.link.Message.InputTaken;
import dev.jrun.launcher.loop.Channel;
import dev.jrun.launcher.loop.EventLoop;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Writes jrun's standard input to the host's ranks that get it, and reports how far the slowest has come. */
final class InputFeed {
    private final EventLoop loop;
    private final Consumer<Message.Up> parent;
    private final Map<Integer, Channel> pipes = new HashMap<>();
    private long received;
    private long reported;

    InputFeed(EventLoop loop, Consumer<Message.Up> parent) {
        this.loop = loop;
        this.parent = parent;
    }

    /** Returns the rank's end, which the caller closes once the rank has it. */
    int open(int rank) throws Errno {
        Descriptors.Pair pipe = Descriptors.pipe();
        var channel = new Channel(loop, pipe.writer());
        channel.onSent(this::report);
        pipes.put(rank, channel);
        return pipe.reader();
    }

    void add(byte[] bytes) {
        received += bytes.length;
        for (Channel pipe : pipes.values()) {
            if (bytes.length == 0) {
                pipe.closeWhenSent();
            } else {
                pipe.write(bytes);
            }
        }
        report();
    }

    /** A child that outlives the rank and never reads must not hold up the others. */
    void rankExited(int rank) {
        Channel pipe = pipes.remove(rank);
        if (pipe != null) {
            pipe.close();
            report();
        }
    }

    private void report() {
        long taken = InputTaken.ALL;
        for (Channel pipe : pipes.values()) {
            if (pipe.acceptsWrites()) {
                taken = Math.min(taken, received - pipe.unsentBytes());
            }
        }
        if (taken > reported) {
            reported = taken;
            parent.accept(new InputTaken(taken));
        }
    }
}
