package dev.jrun.launcher.console;

import dev.jrun.launcher.libc.Errno;
import dev.jrun.launcher.stream.Chunk;

/** Passes the ranks' standard error on as their standard output. jrun's own messages stay where they are. */
record MergedStreams(Destination next) implements Destination {
    @Override
    public void write(Chunk chunk) throws Errno {
        next.write(merged(chunk));
    }

    @Override
    public void flush() throws Errno {
        next.flush();
    }

    @Override
    public String describe(Chunk chunk) {
        return next.describe(merged(chunk));
    }

    private static Chunk merged(Chunk chunk) {
        return chunk.rank() == Chunk.JRUN
                ? chunk
                : new Chunk(chunk.rank(), Chunk.Stream.STDOUT, chunk.bytes(), chunk.open());
    }
}
