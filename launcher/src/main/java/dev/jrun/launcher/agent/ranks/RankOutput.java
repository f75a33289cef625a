package dev.jrun.launcher.agent.ranks;

import dev.jrun.launcher.agent.wireup.SharedOutput;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.loop.FdChannel;
import dev.jrun.launcher.base.loop.PipedBytes;
import dev.jrun.launcher.base.text.TailBuffer;
import dev.jrun.launcher.net.stream.Chunk;
import dev.jrun.launcher.net.stream.LineMerger;
import dev.jrun.launcher.net.stream.LineSplitter;
import dev.jrun.launcher.net.stream.OutputMergers;
import dev.jrun.launcher.plan.job.WorldSpec;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Terminals;
import java.nio.ByteBuffer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads one stream of one rank, and pauses while its share of the host's buffer is full. */
final class RankOutput implements SharedOutput {
    /** What the ranks of a host may have queued for an output channel; and at the root, what all hosts may send past credit. */
    private static final int BUDGET = 4 << 20;

    private static final int PAGE = 4096;
    private static final int PIPE_BYTES = 16 * PAGE;
    /** A rank that fills its pipe gets one of up to this size, so that it and jrun take turns less often. */
    private static final int FLOOD_BYTES = 256 << 10;

    /** The most that a pipe can be made to hold, so more than this comes from a process that is still writing. */
    private static final int MAX_DRAIN_BYTES = 1 << 20;
    /** More than a Charm++ rank can write before its socket stops it. */
    private static final int SHARED_BYTES = 256 << 10;
    /** Enough to hold an error, and the backtraces that UCX and MPI print after it. */
    private static final int TAIL_BYTES = 32 << 10;

    private final EventLoop loop;
    private final int rank;
    private final Chunk.Stream stream;
    private final int quota;
    private final int floodBytes;
    private final boolean byLine;
    private final boolean reachesPipe;
    private final int readEnd;
    private final int writeEnd;
    private final FdChannel channel;
    private final LineMerger.Source source;
    private final LineSplitter splitter;
    private final Runnable onClosed;
    private final TailBuffer tail;
    private @Nullable String terminalName;
    private @Nullable Sharing sharing;
    /** How many more bytes are read although the buffer is full. */
    private int extraBytes;

    private int readBytes;
    private long lastWriteMillis;
    private boolean closed;

    private record Sharing(UnaryOperator<byte[]> shown, Runnable onRoom) {}

    /** What all of a host's outputs have in common. {@code reachesPipe} says that stdout goes unchanged into a pipe. */
    record Setting(
            EventLoop loop,
            WorldSpec spec,
            OutputMergers mergers,
            int localRankCount,
            boolean reachesPipe,
            Runnable onClosed) {}

    /** {@code neverFlushed} says that the rank's MPI library aborts without writing what stdio has buffered. */
    RankOutput(Setting setting, int rank, Chunk.Stream stream, boolean neverFlushed) throws Errno {
        WorldSpec spec = setting.spec();
        loop = setting.loop();
        this.rank = rank;
        this.stream = stream;
        this.onClosed = setting.onClosed();
        int share = BUDGET / Math.max(setting.localRankCount(), spec.hostCount());
        quota = Math.clamp(share - share % PAGE, PAGE, PIPE_BYTES);
        floodBytes = Math.clamp(
                Integer.highestOneBit(share / 2), quota, setting.reachesPipe() ? PipedBytes.MAX_BYTES : FLOOD_BYTES);
        readBytes = quota;
        tail = new TailBuffer(Math.clamp(BUDGET / setting.localRankCount(), PAGE, TAIL_BYTES));
        byLine = spec.settings().output().directory().isEmpty();
        Descriptors.Pair ends = open(spec, neverFlushed);
        reachesPipe = setting.reachesPipe() && stream == Chunk.Stream.STDOUT && terminalName == null && byLine;
        readEnd = ends.reader();
        writeEnd = ends.writer();
        channel = new FdChannel(setting.loop(), ends.reader());
        source = setting.mergers().of(stream).addSource(quota, _ -> updateReading());
        splitter = new LineSplitter(rank, stream, quota, setting.loop(), source::offer);
        channel.onReadable(this::readOnce);
    }

    /**
     * C's stdio flushes by line only to a terminal, so a rank gets one when jrun has one, or when an abort would lose its
     * last lines. Charm++ buffers nothing.
     */
    private Descriptors.Pair open(WorldSpec spec, boolean neverFlushed) throws Errno {
        Terminals.Size terminal = byLine ? spec.attributes().terminal() : null;
        if ((terminal != null
                        || spec.isInteractive(rank)
                        || neverFlushed
                        || spec.settings().output().terminals().forEveryStdout())
                && stream == Chunk.Stream.STDOUT
                && (!spec.settings().charmrun() || spec.isInteractive(rank))) {
            try {
                Descriptors.Pair ends = Terminals.open(terminal == null ? new Terminals.Size(0, 0) : terminal);
                terminalName = FileSystem.nameOf(ends.writer());
                return ends;
            } catch (Errno noneLeft) {
                if (spec.isInteractive(rank)) {
                    throw noneLeft;
                }
                return Descriptors.pipe();
            }
        }
        return Descriptors.pipe();
    }

    /** The rank's end, which the caller closes once the rank has it. */
    int writeEnd() {
        return writeEnd;
    }

    /** Only for a terminal: a new descriptor, to which what is written is typed there. */
    int openKeyboard() throws Errno {
        return Descriptors.duplicate(readEnd, 0);
    }

    /** The name by which /proc shows the rank's end, while this is open. A pipe's ends have the same. */
    String fileName() {
        return terminalName == null ? FileSystem.nameOf(readEnd) : terminalName;
    }

    boolean isTerminal() {
        return terminalName != null;
    }

    boolean isClosed() {
        return closed;
    }

    boolean isThrottled() {
        return !closed && source.isFull();
    }

    /** The end of the stream if the rank has written to it within this time, or else empty. */
    String textIfNewerThan(long millis) {
        return loop.nowMillis() - lastWriteMillis < millis ? tail.text() : "";
    }

    /** The end of what has been read. Of a rank that has exited, the rest is read first. */
    String lastText(boolean exited) {
        if (exited) {
            drain();
        }
        return tail.text();
    }

    /** Adds whole lines that the rank sent over a start-up protocol, after what it has written so far. */
    void insert(byte[] lines) {
        drain();
        add(ByteBuffer.wrap(lines));
    }

    /** Takes in what has been written so far, and no more after that. */
    void finish() {
        drain();
        close();
    }

    @Override
    public void share(UnaryOperator<byte[]> shown, Runnable onRoom) {
        sharing = new Sharing(shown, onRoom);
        if (!closed) {
            Descriptors.enlargePipe(readEnd, SHARED_BYTES);
        }
        updateReading();
    }

    @Override
    public boolean catchUp() {
        if (!source.isFull()) {
            drain();
        }
        return !source.isFull();
    }

    private void drain() {
        int total = 0;
        int count;
        while (total < MAX_DRAIN_BYTES && (count = readOnce()) > 0) {
            total += count;
        }
    }

    private int readOnce() {
        int piped = pipeAllButTail();
        ByteBuffer bytes = channel.borrow(piped > 0 ? TAIL_BYTES : Math.min(readBytes, FLOOD_BYTES));
        if (bytes == null) {
            return 0;
        }
        int count = bytes.limit();
        if (count == 0) {
            close();
            return 0;
        }
        extraBytes = Math.max(0, extraBytes - count);
        ByteBuffer shown =
                sharing == null ? bytes : ByteBuffer.wrap(sharing.shown().apply(copyOf(bytes)));
        if (shown.hasRemaining()) {
            add(shown);
        } else {
            updateReading();
        }
        if (count == readBytes && readBytes < floodBytes && sharing == null && !closed) {
            readBytes = floodBytes;
            Descriptors.enlargePipe(readEnd, floodBytes);
        }
        return piped + count;
    }

    /** In a flood, only the end of what waits is read: for the last line's end, and for a report. */
    private int pipeAllButTail() {
        int waiting = reachesPipe && readBytes > PIPE_BYTES && sharing == null && !closed
                ? Descriptors.unreadBytes(readEnd)
                : 0;
        return waiting < 2 * TAIL_BYTES ? 0 : splitter.addPiped(readEnd, Math.min(waiting, readBytes) - TAIL_BYTES);
    }

    private void add(ByteBuffer bytes) {
        tail.add(bytes);
        lastWriteMillis = loop.nowMillis();
        if (byLine) {
            splitter.add(bytes);
        } else {
            source.offer(new Chunk(rank, stream, copyOf(bytes), false));
        }
        updateReading();
    }

    private static byte[] copyOf(ByteBuffer bytes) {
        byte[] copy = new byte[bytes.limit()];
        bytes.get(0, copy);
        return copy;
    }

    private void updateReading() {
        if (sharing != null && !source.isFull()) {
            extraBytes = SHARED_BYTES;
            sharing.onRoom().run();
        }
        channel.setReading(!source.isFull() || extraBytes > 0);
    }

    private void close() {
        if (!closed) {
            closed = true;
            channel.close();
            splitter.close();
            onClosed.run();
        }
    }
}
