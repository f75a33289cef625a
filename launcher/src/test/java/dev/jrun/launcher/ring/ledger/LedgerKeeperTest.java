package dev.jrun.launcher.ring.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.launcher.plan.slots.Share;
import dev.jrun.launcher.plan.slots.SlotLedger;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LedgerKeeperTest {
    private static final Map<String, Share> ONE_SLOT = Map.of("a", new Share(1, 0));
    private static final SlotLedger.Request QUEUED =
            new SlotLedger.Request(ONE_SLOT, ONE_SLOT, true, SlotLedger.Otherwise.QUEUE);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void waitingJobGetsAFreedSlotUnlessTheRingIsStopping(boolean stops) {
        var keeper = new LedgerKeeper(_ -> true);
        assertThat(keeper.decide("first", "member", QUEUED).granted()).isTrue();
        assertThat(keeper.decide("second", "member", QUEUED).granted()).isFalse();

        keeper.setQueueClosed(stops);
        keeper.remove("first");

        assertThat(keeper.decide("second", "member", QUEUED).granted()).isEqualTo(!stops);
    }
}
