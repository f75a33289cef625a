package dev.jrun.launcher.plan.slots;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.launcher.plan.slots.SlotLedger.Otherwise;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LedgerEntryTest {
    private static final Map<String, Share> ROOM = Map.of("a", new Share(4, 2), "b", new Share(4, 0));
    private static final LedgerEntry RUNNING = new LedgerEntry(0, Map.of("a", new Share(2, 2)));

    private static LedgerEntry.Decision decide(
            String host, Share share, Otherwise otherwise, LedgerEntry own, LedgerEntry... others) {
        return LedgerEntry.decide(
                new SlotLedger.Request(Map.of(host, share), ROOM, false, otherwise), own, List.of(others));
    }

    @ParameterizedTest
    @CsvSource({"a, 2, 0, true", "a, 3, 0, false", "a, 1, 1, false", "b, 4, 8, true"})
    void claimIsGrantedOnlyIfItsSlotsAndKnownGpusAreFree(String host, int slots, int gpus, boolean granted) {
        LedgerEntry.Decision decision = decide(host, new Share(slots, gpus), Otherwise.NOTHING, null, RUNNING);

        assertThat(decision.reply().granted()).isEqualTo(granted);
        assertThat(decision.entry() != null).isEqualTo(granted);
    }

    @Test
    void smallJobWaitsBehindALargeOneForTheSameHostOnly() {
        LedgerEntry large =
                decide("a", new Share(4, 0), Otherwise.QUEUE, null, RUNNING).entry();
        LedgerEntry small = decide("a", new Share(1, 0), Otherwise.QUEUE, null, RUNNING, large)
                .entry();

        assertThat(small.ticket()).isGreaterThan(large.ticket());
        assertThat(decide("b", new Share(1, 0), Otherwise.QUEUE, null, RUNNING, large)
                        .reply()
                        .granted())
                .isTrue();
        assertThat(decide("a", new Share(1, 0), Otherwise.QUEUE, small, large).entry())
                .isEqualTo(small);
        assertThat(decide("a", new Share(4, 0), Otherwise.QUEUE, large, small)
                        .reply()
                        .granted())
                .isTrue();
    }
}
