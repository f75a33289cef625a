package dev.jrun.launcher.control.console;

import dev.jrun.launcher.base.error.ReportLines;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.process.ClientProcess;
import dev.jrun.launcher.control.coordinator.JobStdio;
import dev.jrun.launcher.net.stream.Chunk;
import dev.jrun.launcher.net.stream.Medium;
import dev.jrun.launcher.net.stream.Sink;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.OutputStyle;
import dev.jrun.launcher.plan.job.WorldSpec;
import dev.jrun.posix.libc.FileType;
import dev.jrun.posix.libc.Terminals;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A job's streams, on real descriptors. */
public final class Console implements JobStdio {
    private final OutputStyle style;
    private final RankDirectory rankDirectory;
    private final ClientProcess client;
    private final OutputFiles files;
    private final InputReader input;
    private final OutputWriter stdoutWriter;
    private final OutputWriter stderrWriter;
    private final Map<Chunk.Stream, LineFolder> folders = new EnumMap<>(Chunk.Stream.class);
    private final boolean coloured;
    private final AtomicBoolean moved = new AtomicBoolean();
    private @Nullable Listener listener;
    private boolean keepsFiles;

    public Console(EventLoop loop, JobSpec job, ClientProcess client, Map<String, String> environment) {
        this.client = client;
        coloured = ReportLines.wantsColour(client.stderr(), environment);
        style = job.settings().output();
        rankDirectory = new RankDirectory(job);
        files = new OutputFiles(loop, this::listener);
        createFiles(0, job.size());
        input = new InputReader(loop, client, this::listener);
        stdoutWriter = new OutputWriter(loop, client, newTarget(), this::listener);
        stderrWriter = new OutputWriter(loop, client, newTarget(), this::listener);
        if (style.selection().folded()) {
            folders.put(Chunk.Stream.STDOUT, new LineFolder(loop, stdoutWriter, style.selection()));
            folders.put(Chunk.Stream.STDERR, new LineFolder(loop, stderrWriter, style.selection()));
        }
    }

    /** Serves another attempt of the job, once all is written. Its output is added to the files. */
    public void startOver(JobSpec job) {
        keepsFiles = true;
        files.stopWaiting();
        rankDirectory.startOver(job);
        createFiles(0, job.size());
    }

    private void createFiles(int firstSerial, int rankCount) {
        if (style.hasFiles()) {
            RankFiles.prepare(files, style, rankDirectory, firstSerial, rankCount, keepsFiles);
        }
    }

    private OutputTarget newTarget() {
        var labels = new LineLabels(style, rankDirectory, Instant::now);
        Runnable onProgress = () -> moved.set(true);
        var standard =
                new StandardStreams(labels, style.selection(), coloured, client.stdout(), client.stderr(), onProgress);
        return style.hasFiles() ? new RankFiles(style, rankDirectory, labels, files, standard, onProgress) : standard;
    }

    private Listener listener() {
        return Objects.requireNonNull(listener);
    }

    @Override
    public void setListener(Listener listener) {
        this.listener = listener;
    }

    @Override
    public void addWorld(WorldSpec world) {
        rankDirectory.add(world);
        createFiles(world.spawnInfo().firstSerial(), world.job().size());
    }

    @Override
    public void whenOpen(Runnable action) {
        files.whenOpen(action);
    }

    @Override
    public Medium medium(Chunk.Stream channel) {
        if (!RankFiles.patternOf(style, channel).isEmpty() && !style.shownToo()) {
            return files.areAllRegular() ? Medium.FILE : Medium.PIPE;
        }
        int fd = channel == Chunk.Stream.STDOUT ? client.stdout() : client.stderr();
        if (Terminals.size(fd) != null) {
            return Medium.TERMINAL;
        }
        return FileType.of(fd) == FileType.REGULAR ? Medium.FILE : Medium.PIPE;
    }

    @Override
    public Sink sink(Chunk.Stream channel) {
        Sink folder = folders.get(channel);
        if (folder != null) {
            return folder;
        }
        return channel == Chunk.Stream.STDOUT ? stdoutWriter : stderrWriter;
    }

    @Override
    public void flush() {
        for (LineFolder folder : folders.values()) {
            folder.flush();
        }
    }

    @Override
    public boolean isWritten() {
        return stdoutWriter.isWritten() && stderrWriter.isWritten();
    }

    @Override
    public boolean hasMoved() {
        return moved.getAndSet(false);
    }

    @Override
    public void allowInput(long byteCount) {
        input.allow(byteCount);
    }

    @Override
    public void inputConsumed(long byteCount) {
        input.consumed(byteCount);
    }
}
