package dev.jrun.launcher.control.console;

import dev.jrun.launcher.base.loop.Timers;
import dev.jrun.launcher.base.text.RankRanges;
import dev.jrun.launcher.net.stream.Chunk;
import dev.jrun.launcher.net.stream.Sink;
import dev.jrun.launcher.plan.job.OutputStyle;
import dev.jrun.posix.ByteText;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * For --fold: holds each line for a short while, and writes it once for all the ranks that wrote it meanwhile. Owned by the
 * loop's thread.
 *
 * <p>A rank's line joins the oldest waiting line with that text which the rank has not joined yet. Before a line is written, so
 * are the earlier lines of each of its ranks, so every rank's output keeps its order. Where two ranks wrote two lines in opposite
 * orders, one of the lines is written twice.
 */
final class LineFolder implements Sink {
    static final long WINDOW_MILLIS = 500;
    static final int MAX_COST = 8 << 20;

    /** About what a waiting line takes beside its bytes, and what each of its ranks adds. */
    private static final int LINE_COST = 400;

    private static final int RANK_COST = 120;

    private record Text(Chunk.Stream stream, String bytes) {}

    /** The waiting lines with one text, and the last of them that each rank has joined. */
    private static final class Alike {
        final ArrayDeque<Line> lines = new ArrayDeque<>(1);
        final Map<Integer, Line> lastOfRank = new HashMap<>(2);
    }

    private static final class Line {
        final Text text;
        final long dueMillis;

        /** Its ranks with an earlier line waiting. */
        final TreeSet<Integer> blocked = new TreeSet<>();

        /** Its other ranks, for which it is not written yet. */
        final TreeSet<Integer> ready = new TreeSet<>();

        @Nullable
        Line nextAlike;

        boolean isAwaited;
        boolean isOver;

        Line(Text text, long dueMillis) {
            this.text = text;
            this.dueMillis = dueMillis;
        }
    }

    private final Timers timers;
    private final Sink sink;
    private final OutputStyle.Selection selection;
    private final ArrayDeque<Line> waiting = new ArrayDeque<>();
    private final Map<Text, Alike> byText = new HashMap<>();
    private final Map<Integer, ArrayDeque<Line>> byRank = new HashMap<>();
    private @Nullable Long writerInLine;

    /** The first chunk of the text in {@link #openLine}. */
    private @Nullable Chunk opened;

    private final StringBuilder openLine = new StringBuilder();
    private boolean timerRuns;
    private long cost;

    LineFolder(Timers timers, Sink sink, OutputStyle.Selection selection) {
        this.timers = timers;
        this.sink = sink;
        this.selection = selection;
    }

    @Override
    public boolean hasRoom() {
        return sink.hasRoom();
    }

    @Override
    public void accept(Chunk chunk) {
        if (chunk.rank() == Chunk.JRUN) {
            flush();
            writerInLine = null;
            sink.accept(chunk);
        } else if (selection.shows(chunk.rank())) {
            String bytes = ByteText.of(chunk.bytes());
            if (bytes.isEmpty() && opened != null && opened.writer() == chunk.writer()) {
                take(chunk, "");
            }
            for (int start = 0, end; start < bytes.length(); start = end) {
                end = bytes.indexOf('\n', start) + 1;
                end = end == 0 ? bytes.length() : end;
                take(chunk, bytes.substring(start, end));
            }
        }
    }

    /** A finished line may come in pieces, all in one turn of the loop. Only what is still open after that is a prompt. */
    private void take(Chunk chunk, String piece) {
        boolean ends = piece.endsWith("\n") || !chunk.open();
        if (Objects.equals(writerInLine, chunk.writer())) {
            pass(chunk.rank(), "", new Text(chunk.stream(), piece));
            writerInLine = ends ? null : chunk.writer();
            return;
        }
        if (opened != null && opened.writer() != chunk.writer()) {
            showOpenLine();
        }
        openLine.append(piece);
        if (ends) {
            hold(chunk.rank(), new Text(chunk.stream(), piece.endsWith("\n") ? openLine.toString() : openLine + "\n"));
            openLine.setLength(0);
            opened = null;
        } else if (opened == null) {
            opened = chunk;
            timers.execute(this::showOpenLine);
        }
    }

    private void showOpenLine() {
        Chunk start = opened;
        if (start != null) {
            writeAll();
            pass(start.rank(), "[" + start.rank() + "] ", new Text(start.stream(), openLine.toString()));
            writerInLine = start.writer();
            openLine.setLength(0);
            opened = null;
        }
    }

    private void hold(int rank, Text text) {
        Alike alike = byText.computeIfAbsent(text, _ -> new Alike());
        Line last = alike.lastOfRank.get(rank);
        Line line = last == null || last.isOver ? alike.lines.peekFirst() : last.nextAlike;
        if (line == null) {
            line = new Line(text, timers.nowMillis() + WINDOW_MILLIS);
            if (!alike.lines.isEmpty()) {
                alike.lines.getLast().nextAlike = line;
            }
            alike.lines.add(line);
            waiting.add(line);
            cost += LINE_COST + text.bytes().length();
        }
        alike.lastOfRank.put(rank, line);

        ArrayDeque<Line> own = byRank.computeIfAbsent(rank, _ -> new ArrayDeque<>(2));
        (own.isEmpty() ? line.ready : line.blocked).add(rank);
        own.add(line);
        cost += RANK_COST;
        while (cost > MAX_COST) {
            writeOldest();
        }
        startTimer();
    }

    private void startTimer() {
        if (!timerRuns && !waiting.isEmpty()) {
            timerRuns = true;
            timers.after(Math.max(0, waiting.getFirst().dueMillis - timers.nowMillis()), () -> {
                timerRuns = false;
                while (!waiting.isEmpty() && waiting.getFirst().dueMillis <= timers.nowMillis()) {
                    writeOldest();
                }
                startTimer();
            });
        }
    }

    void flush() {
        showOpenLine();
        writeAll();
    }

    private void writeAll() {
        while (!waiting.isEmpty()) {
            writeOldest();
        }
    }

    private void writeOldest() {
        Line oldest = waiting.remove();
        var awaited = new ArrayDeque<>(List.of(oldest));
        while (!awaited.isEmpty()) {
            Line line = awaited.getLast();
            line.isAwaited = true;
            Line earlier = earlierThan(line);
            if (earlier == null) {
                write(line);
                awaited.removeLast().isAwaited = false;
            } else if (earlier.isAwaited) {
                write(earlier);
            } else {
                awaited.add(earlier);
            }
        }
        Alike alike = Objects.requireNonNull(byText.get(oldest.text));
        alike.lines.remove();
        oldest.isOver = true;
        // A rank that has fallen silent still points here, and must not keep all later lines in memory.
        oldest.nextAlike = null;
        if (alike.lines.isEmpty()) {
            byText.remove(oldest.text);
        }
        cost -= LINE_COST + oldest.text.bytes().length();
    }

    /** A line that one of this line's ranks wrote before it, or null. */
    private @Nullable Line earlierThan(Line line) {
        return line.blocked.isEmpty()
                ? null
                : Objects.requireNonNull(byRank.get(line.blocked.first())).getFirst();
    }

    /** For the ranks that are ready for it. */
    private void write(Line line) {
        if (line.ready.isEmpty()) {
            return;
        }
        List<Integer> ranks = List.copyOf(line.ready);
        line.ready.clear();
        writerInLine = null;
        pass(ranks.getFirst(), "[" + RankRanges.exactly(ranks) + "] ", line.text);
        for (int rank : ranks) {
            ArrayDeque<Line> own = Objects.requireNonNull(byRank.get(rank));
            own.remove();
            if (own.isEmpty()) {
                byRank.remove(rank);
            } else {
                own.getFirst().blocked.remove(rank);
                own.getFirst().ready.add(rank);
            }
            cost -= RANK_COST;
        }
    }

    private void pass(int rank, String label, Text text) {
        sink.accept(new Chunk(
                rank,
                text.stream(),
                ByteText.bytes(label + text.bytes()),
                !text.bytes().endsWith("\n")));
    }
}
