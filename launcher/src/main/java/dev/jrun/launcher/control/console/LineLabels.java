package dev.jrun.launcher.control.console;

import dev.jrun.launcher.net.stream.Chunk;
import dev.jrun.launcher.plan.job.OutputPattern;
import dev.jrun.launcher.plan.job.OutputStyle;
import dev.jrun.posix.ByteText;
import java.io.ByteArrayOutputStream;
import java.time.InstantSource;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.concurrent.TimeUnit;

/** Puts the time and the label before each line, as far as the user asked for them. */
final class LineLabels {
    private final RankDirectory rankDirectory;
    private final OutputStyle style;
    private final InstantSource clock;
    private final long startNanos = System.nanoTime();

    /** A class of its own, so that a job without timestamps doesn't load java.time. */
    private static final class Timestamps {
        static final DateTimeFormatter FORMAT =
                new DateTimeFormatterBuilder().appendInstant(3).toFormatter();
    }

    LineLabels(OutputStyle style, RankDirectory rankDirectory, InstantSource clock) {
        this.rankDirectory = rankDirectory;
        this.style = style;
        this.clock = clock;
    }

    boolean isEmpty() {
        return style.label().isEmpty() && !style.timestamps();
    }

    byte[] apply(Chunk chunk, boolean startsLine) {
        byte[] bytes = chunk.bytes();
        if (chunk.rank() == Chunk.JRUN || isEmpty()) {
            return bytes;
        }
        byte[] label = ByteText.bytes(labelOf(chunk));
        var labelled = new ByteArrayOutputStream(bytes.length + 8 * label.length);
        int start = 0;
        for (int i = 0; i < bytes.length; i++) {
            if (bytes[i] == '\n' || i == bytes.length - 1) {
                if (start > 0 || startsLine) {
                    labelled.writeBytes(label);
                }
                labelled.write(bytes, start, i + 1 - start);
                start = i + 1;
            }
        }
        return labelled.toByteArray();
    }

    private String labelOf(Chunk chunk) {
        String time = style.timestamps() ? Timestamps.FORMAT.format(clock.instant()) + " " : "";
        long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNanos);
        return time
                + OutputPattern.expand(
                        style.label(),
                        rankDirectory.writerOf(chunk.rank()),
                        chunk.stream().lowerCase(),
                        seconds);
    }
}
