package dev.jrun.launcher.control.console;

import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.process.ClientProcess;
import dev.jrun.launcher.control.coordinator.JobStdio;
import dev.jrun.launcher.net.stream.Chunk;
import dev.jrun.launcher.net.stream.Sink;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Signal;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;

/**
 * Writes one output channel on a thread of its own. The descriptor is shared with the user's shell and can't be made
 * non-blocking, and a stalled reader must not stall the loop.
 */
final class OutputWriter implements Sink {
    private static final int MAX_QUEUED = 512 * 1024;
    /** Room is reported in steps of this size, so the loop refills the queue while the rest is written. */
    private static final int STEP = MAX_QUEUED / 4;

    private final EventLoop loop;
    private final ClientProcess client;
    private final OutputTarget target;
    private final Supplier<JobStdio.Listener> listener;
    private final LinkedBlockingQueue<Chunk> queue = new LinkedBlockingQueue<>();

    // Owned by the loop's thread.
    private long queuedCost;
    private boolean started;

    // Owned by the writing thread.
    private boolean failed;

    OutputWriter(EventLoop loop, ClientProcess client, OutputTarget target, Supplier<JobStdio.Listener> listener) {
        this.loop = loop;
        this.client = client;
        this.target = target;
        this.listener = listener;
    }

    @Override
    public boolean hasRoom() {
        return queuedCost < MAX_QUEUED;
    }

    @Override
    public void accept(Chunk chunk) {
        if (chunk.length() == 0) {
            return;
        }
        if (!started) {
            started = true;
            loop.startSideThread("output", client.usingStreams(this::writeUntilInterrupted));
        }
        queuedCost += chunk.cost();
        queue.add(chunk);
    }

    boolean isWritten() {
        return queuedCost == 0;
    }

    private void writeUntilInterrupted() {
        try {
            int cost = 0;
            while (true) {
                Chunk chunk = queue.take();
                boolean last = queue.isEmpty();
                write(chunk, last);
                cost += chunk.cost();
                if (last || cost >= STEP) {
                    reportWritten(cost);
                    cost = 0;
                }
            }
        } catch (InterruptedException jobIsOver) {
            closeFiles();
        }
    }

    private void closeFiles() {
        try {
            target.flush();
        } catch (Errno unwritten) {
            // The job is over, so the error can't be reported.
        }
    }

    private void reportWritten(int cost) {
        loop.execute(() -> {
            queuedCost -= cost;
            listener.get().written();
        });
    }

    /** After a failure the ranks' output is dropped, so that they can end. jrun's own messages are still tried. */
    private void write(Chunk chunk, boolean last) {
        try {
            if (!failed || chunk.rank() == Chunk.JRUN) {
                target.write(chunk);
            }
            if (last) {
                target.flush();
            }
        } catch (Errno error) {
            if (!failed && chunk.rank() != Chunk.JRUN) {
                failed = true;
                Failure failure = explain(error, chunk);
                loop.execute(() -> listener.get().writeFailed(failure));
            }
        }
    }

    private Failure explain(Errno error, Chunk chunk) {
        // A reader such as head has had enough. Like any filter, jrun ends with no message.
        return error.code() == Errno.EPIPE
                ? new Failure(ExitStatus.ofSignal(Signal.PIPE.number()), "", "")
                : Failure.ofJrun(
                        "cannot write the ranks' output to " + target.describe(chunk) + ": " + error.getMessage(),
                        "The rest of it is lost. Check the space and the quota there.");
    }
}
