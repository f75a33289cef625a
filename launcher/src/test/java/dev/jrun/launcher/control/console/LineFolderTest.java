package dev.jrun.launcher.control.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.launcher.base.loop.ManualTimers;
import dev.jrun.launcher.net.stream.Chunk;
import dev.jrun.launcher.net.stream.Sink;
import dev.jrun.launcher.plan.binding.CpuList;
import dev.jrun.launcher.plan.job.OutputStyle;
import dev.jrun.posix.ByteText;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LineFolderTest implements Sink {
    private final ManualTimers timers = new ManualTimers();
    private final StringBuilder shown = new StringBuilder();
    private final LineFolder folder = new LineFolder(timers, this, new OutputStyle.Selection(true, List.of()));

    @Override
    public boolean hasRoom() {
        return true;
    }

    @Override
    public void accept(Chunk chunk) {
        shown.append(ByteText.of(chunk.bytes()));
    }

    private void write(int rank, String text) {
        folder.accept(new Chunk(rank, Chunk.Stream.STDOUT, ByteText.bytes(text), !text.endsWith("\n")));
    }

    @Test
    void commonLineFoldsThoughEachRanksOwnLineComesFirst() {
        for (int rank : List.of(0, 1, 3)) {
            write(rank, "I am " + rank + "\nstep\nstep\n");
        }
        timers.advance(LineFolder.WINDOW_MILLIS - 1);
        assertThat(shown).isEmpty();

        timers.advance(1);

        assertThat(shown).hasToString("[0] I am 0\n[1] I am 1\n[3] I am 3\n[0-1,3] step\n[0-1,3] step\n");
    }

    @Test
    void promptShowsAtOnceAfterWhatWaits() {
        write(0, "first\n");
        write(0, "name? ");
        timers.settle();
        write(0, "ann\n");

        assertThat(shown).hasToString("[0] first\n[0] name? ann\n");
    }

    @Test
    void lineInPiecesOrWithNoEndFoldsToo() {
        for (int rank : List.of(0, 1)) {
            write(rank, "reading... ");
            write(rank, "done\n");
            write(rank, "last");
            folder.accept(new Chunk(rank, Chunk.Stream.STDOUT, new byte[0], false));
        }
        folder.flush();

        assertThat(shown).hasToString("[0-1] reading... done\n[0-1] last\n");
    }

    @Test
    void floodIsNotHeldBeyondTheLimit() {
        String filler = "x".repeat(1000);
        for (int line = 0; line < 20_000; line++) {
            write(0, line + filler + "\n");
        }

        assertThat(shown.length()).isGreaterThan(20_000 * 1000 - LineFolder.MAX_COST);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void everyRankKeepsItsLinesAndTheirOrder(long seed) {
        var random = new Random(seed);
        var written = new TreeMap<Integer, List<String>>();
        for (int turn = 0; turn < 3_000; turn++) {
            int rank = random.nextInt(5);
            String text = "line " + random.nextInt(4);
            written.computeIfAbsent(rank, _ -> new ArrayList<>()).add(text);
            write(rank, text + "\n");
            timers.advance(random.nextInt(30));
        }
        folder.flush();

        var unfolded = new TreeMap<Integer, List<String>>();
        shown.toString().lines().forEach(line -> {
            String[] parts = line.substring(1).split("] ", 2);
            CpuList.parse(parts[0])
                    .forEach(rank -> unfolded.computeIfAbsent(rank, _ -> new ArrayList<>())
                            .add(parts[1]));
        });
        assertThat(unfolded).isEqualTo(written);
        assertThat(shown.toString().lines().count()).isLessThan(2_500);
    }
}
