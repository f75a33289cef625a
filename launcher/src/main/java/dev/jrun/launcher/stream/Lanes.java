package dev.jrun.launcher.stream;

import dev.jrun.launcher.job.Launch;
import dev.jrun.launcher.loop.Timers;
import java.util.function.Function;

/**
 * A merger for each file that jrun writes output to. Two files have two lanes, so that neither can stall the other. If
 * both streams go to one file they share the lane of standard output, so that their lines don't mix.
 */
public final class Lanes {
    private final boolean shared;
    private final LineMerger stdout;
    private final LineMerger stderr;
    private Runnable onEmpty = () -> {};

    public Lanes(Launch launch, Timers timers, Function<Chunk.Stream, Sink> sinkOfLane) {
        shared = launch.inheritance().oneOutputFile();
        stdout = new LineMerger(timers, sinkOfLane.apply(Chunk.Stream.STDOUT), this::mergerEmptied);
        stderr = shared ? stdout : new LineMerger(timers, sinkOfLane.apply(Chunk.Stream.STDERR), this::mergerEmptied);
    }

    /** A lane is named after the stream that has it to itself, or shares it out. */
    public Chunk.Stream laneOf(Chunk.Stream stream) {
        return shared ? Chunk.Stream.STDOUT : stream;
    }

    public LineMerger of(Chunk.Stream stream) {
        return stream == Chunk.Stream.STDOUT ? stdout : stderr;
    }

    public void pump() {
        stdout.pump();
        stderr.pump();
    }

    /** Runs the action once, as soon as all that was offered has gone to the sinks. */
    public void whenEmpty(Runnable action) {
        onEmpty = () -> {
            onEmpty = () -> {};
            action.run();
        };
        mergerEmptied();
    }

    /** Grows whenever a rank's output passes. */
    public long rankChunkCount() {
        return stdout.rankChunkCount() + (shared ? 0 : stderr.rankChunkCount());
    }

    public boolean isEmpty() {
        return stdout.isEmpty() && stderr.isEmpty();
    }

    private void mergerEmptied() {
        if (isEmpty()) {
            onEmpty.run();
        }
    }
}
