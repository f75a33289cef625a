package dev.jrun.pmi;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StartupEnvironmentTest {
    private static World worldOn(String... hosts) {
        return new World("job", List.of(hosts), new int[] {0, 1, 1}, List.of(3), 3, 1, false, "", Map.of());
    }

    @Test
    void everyProtocolIsOfferedButTheChoiceOfPmiVersionIsLeftOpen() {
        assertThat(StartupEnvironment.common(worldOn("a", "b"), 4000))
                .containsEntry("PMI_SIZE", "3")
                .containsEntry("PMIX_HOSTNAME", "b")
                .containsEntry("PMIX_SERVER_URI41", "job-server.1;tcp4://127.0.0.1:4000")
                .doesNotContainKey("MPIR_CVAR_PMI_VERSION");
        assertThat(StartupEnvironment.defaults()).containsEntry("MPIR_CVAR_PMI_VERSION", "1");
    }

    @Test
    void onlyNamesThatRepeatAFirstLabelAreChangedForPmix() {
        assertThat(StartupEnvironment.pmixHostNames(worldOn("a.east", "a.west", "a", "b.east", "10.0.0.1", "10.0.0.2")))
                .containsExactly("a.east", "a_west", "a_", "b.east", "10.0.0.1", "10.0.0.2");
    }
}
