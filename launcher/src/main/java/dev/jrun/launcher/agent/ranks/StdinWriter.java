package dev.jrun.launcher.agent.ranks;

import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.loop.Timers.Timer;
import dev.jrun.launcher.net.protocol.Message;
import dev.jrun.launcher.net.protocol.Message.InputTaken;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Writes jrun's standard input to the host's ranks that get it. It reports how far the slowest has come, which paces the
 * input, and how far the furthest has read, which is where jrun's stdin is left.
 */
final class StdinWriter {
    private static final long MAX_POLL_MILLIS = 200;

    private final EventLoop loop;
    private final Consumer<Message.Up> parent;
    private final Map<Integer, InputPipe> pipes = new HashMap<>();
    private long received;
    private long reported;
    private long consumed;
    private Timer poll = Timer.NONE;

    StdinWriter(EventLoop loop, Consumer<Message.Up> parent) {
        this.loop = loop;
        this.parent = parent;
    }

    /** Returns the rank's end, which the caller closes once the rank has it. */
    int open(int rank) throws Errno {
        Descriptors.Pair pipe = Descriptors.pipe();
        pipes.put(rank, new InputPipe(loop, pipe.writer(), false, this::report));
        return pipe.reader();
    }

    /** Takes over the master of the rank's terminal. */
    void openTerminal(int rank, int master) {
        pipes.put(rank, new InputPipe(loop, master, true, this::report));
    }

    void add(byte[] bytes) {
        received += bytes.length;
        for (InputPipe pipe : pipes.values()) {
            pipe.write(bytes);
        }
        report();
        watch(1);
    }

    /** Polls how much the ranks have read. The launcher may wait for that count, and no event says that a pipe was read. */
    private void watch(long pollMillis) {
        poll.cancel();
        if (reported != InputTaken.ALL && consumed < Math.min(received, Message.InputConsumed.WATCHED_BYTES)) {
            poll = loop.after(pollMillis, () -> {
                reportConsumed();
                watch(Math.min(2 * pollMillis, MAX_POLL_MILLIS));
            });
        }
    }

    /** A child that outlives the rank reads on, unless other ranks take input too: it might never read, and hold them up. */
    void rankExited(int rank, boolean othersTakeInput) {
        InputPipe pipe = pipes.get(rank);
        if (pipe != null) {
            if (othersTakeInput) {
                pipe.stopWriting();
                report();
            }
            reportConsumed(pipe);
        }
    }

    /** Also for the job's end, since a rank's children may read on when it has exited. */
    void reportConsumed() {
        for (InputPipe pipe : pipes.values()) {
            reportConsumed(pipe);
        }
    }

    private void reportConsumed(InputPipe pipe) {
        long byteCount = pipe.consumedBytes();
        if (byteCount > consumed) {
            consumed = byteCount;
            parent.accept(new Message.InputConsumed(byteCount));
        }
    }

    private void report() {
        long taken = InputTaken.ALL;
        for (InputPipe pipe : pipes.values()) {
            if (pipe.takesMore()) {
                taken = Math.min(taken, received - pipe.unsentBytes());
            }
        }
        if (taken > reported) {
            reported = taken;
            parent.accept(new InputTaken(taken));
        }
    }
}
