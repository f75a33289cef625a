package dev.jrun.launcher.control.coordinator;

import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.net.stream.Chunk;
import dev.jrun.launcher.net.stream.Medium;
import dev.jrun.launcher.net.stream.Sink;
import dev.jrun.launcher.plan.job.WorldSpec;

/** The caller's standard stdio, as the coordinator sees them. All calls, both ways, are on its thread. */
public interface JobStdio {
    interface Listener {
        /** Some output was written, so a sink may have room again. */
        void written();

        /** The output channel that failed drops its output from now on. */
        void writeFailed(Failure failure);

        /** No bytes means the end. */
        void input(byte[] bytes);

        void inputFailed(Failure failure);

        /** For the user, while the job goes on. */
        void notice(String text);
    }

    void setListener(Listener listener);

    /**
     * Comes before any output of a spawned world.
     *
     * @throws LaunchException if the world's output has nowhere to go
     */
    void addWorld(WorldSpec world);

    /** Runs the action once the output of every world so far can be written, which for a FIFO takes a reader. */
    default void whenOpen(Runnable action) {
        action.run();
    }

    Sink sink(Chunk.Stream channel);

    default Medium medium(Chunk.Stream channel) {
        return Medium.TERMINAL;
    }

    /** The job has no more output, so the sinks must hold nothing back. */
    default void flush() {}

    /** Whether all that the sinks accepted has been written. */
    boolean isWritten();

    /** Whether a reader has taken any output since the last call, even just part of a chunk. */
    boolean hasMoved();

    /** Lets input be read up to this total. None is read before the first call. */
    void allowInput(long byteCount);

    /** A rank has read this much of the input. What no rank has read is left for the caller, where stdin allows that. */
    default void inputConsumed(long byteCount) {}
}
