package dev.jrun.transport.survey;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScheduleTest {
    @ParameterizedTest
    @ValueSource(ints = {2, 3, 8, 64})
    void everyOtherRankIsAPartnerOnce(int size) {
        assertThat(Schedule.of(size).partnersOf(1))
                .doesNotHaveDuplicates()
                .doesNotContain(1)
                .hasSize(size - 1);
    }

    @ParameterizedTest
    @ValueSource(ints = {65, 66, 1000, 100_000})
    void sampleIsSmallMutualAndReachesNearAndFar(int size) {
        Schedule schedule = Schedule.of(size);
        List<Integer> partners = schedule.partnersOf(0);

        assertThat(partners).contains(1, size / 2).doesNotContain(0).hasSizeBetween(12, 16);
        assertThat(partners).allMatch(partner -> schedule.partnersOf(partner).contains(0));
    }
}
