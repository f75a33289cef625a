package dev.jrun.launcher.ring.server;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jrun.launcher.plan.job.RingRefusal.ColdFallbackException;
import dev.jrun.scheduler.Host;
import java.util.List;
import org.junit.jupiter.api.Test;

class HeapBudgetTest {
    private static final long MIB = 1 << 20;
    private static final List<RingView.Member> MEMBERS = List.of(member(1024 * MIB), member(256 * MIB));

    private final HeapBudget budget = new HeapBudget();

    private static RingView.Member member(long heapBytes) {
        return new RingView.Member(new Host("n"), "n", 1, "", true, heapBytes, 0);
    }

    @Test
    void preloadsShareOnePartOfTheSmallestHeapUntilTheirJobEnds() {
        budget.reserve("a", 6 * MIB, MEMBERS);

        assertThatThrownBy(() -> budget.reserve("b", 6 * MIB, MEMBERS))
                .isInstanceOf(ColdFallbackException.class)
                .hasMessageContaining("only 8192 KiB of preloaded files");

        // Neither the refused job nor the finished one still counts.
        budget.release("a");
        budget.reserve("c", 8 * MIB, MEMBERS);
    }

    @Test
    void smallFilesFitWhenTheBudgetIsUsedUp() {
        budget.reserve("large", 8 * MIB + MIB / 4, MEMBERS);

        budget.reserve("small", MIB / 4, MEMBERS);

        assertThatThrownBy(() -> budget.reserve("small", 1, MEMBERS)).isInstanceOf(ColdFallbackException.class);
    }

    @Test
    void stdinThatIsKeptForRestartsGetsAQuarterOfTheHeap() {
        budget.reserveStdin("a", 64 * MIB, 256 * MIB);

        assertThatThrownBy(() -> budget.reserveStdin("b", MIB, 256 * MIB)).hasMessageContaining("only 64 MiB of stdin");

        budget.release("a");
        budget.reserveStdin("b", MIB, 256 * MIB);
    }
}
