package dev.jrun.launcher.diag.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.launcher.control.load.HostLoad;
import dev.jrun.launcher.control.load.RankLoad;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecordedRanksTest {
    @Test
    void veryLargeJobKeepsItsExtremesWithinTheLimit() {
        List<RankLoad> ranks = IntStream.range(0, 100_000)
                .mapToObj(rank -> new RankLoad(
                        0, rank, rank == 54_321 ? 9 : 1, rank == 77_777 ? 1 : 5, new RankLoad.Times(0, 0, 0)))
                .toList();
        var host = new HostLoad(
                "a", 1, ranks, 1, "", "", new HostLoad.Memory(0, 1, false), new HostLoad.Traffic(0, 0, -1));

        assertThat(RecordedRanks.of(List.of(host)).stream()
                        .map(RunRecord.Rank::rank)
                        .toList())
                .hasSizeBetween(RecordedRanks.MAX_RANKS / 2, RecordedRanks.MAX_RANKS)
                .contains(0, 54_321, 77_777)
                .isSorted();
    }

    @Test
    void onlyLargeChangesOfFiguresThatBothRunsHaveAreShown() {
        var before = List.of(
                new RunRecord.Rank(0, null, "a", 10, 100 << 20, 0.5),
                new RunRecord.Rank(1, null, "a", 0.1, 1 << 20, null));
        var after = List.of(
                new RunRecord.Rank(0, null, "b", 12, 110 << 20, 0.1),
                new RunRecord.Rank(1, null, "b", 0.3, 3 << 20, 0.9));

        assertThat(RecordedRanks.differences(before, after))
                .containsExactly("  time in MPI of rank 0", "    - 50%  on a", "    + 10%  on b");
    }
}
