package dev.jrun.launcher.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.pmi.StartupEnvironment;
import dev.jrun.pmi.World;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VariableOptionsTest {
    private final Shell shell = new Shell();

    @BeforeEach
    void logInInsideAnotherJob() {
        shell.environment.putAll(Map.of(
                "TMPDIR", "/scratch",
                "OMPI_MCA_pml", "ob1",
                "OMPI_MCA_ess", "pmi",
                "OMPI_COMM_WORLD_RANK", "7"));
    }

    private Map<String, String> variables(String options) {
        return shell.job(options + " app").programs().getFirst().variables();
    }

    @Test
    void environmentIsForwardedWithoutAnyOption() {
        assertThat(shell.job("app").forwarded()).isEqualTo(Map.of("OMPI_MCA_pml", "ob1"));
    }

    @Test
    void valueRunsFromTheFirstEqualsSignAndTheLastWins() {
        assertThat(variables("-x A=old -x A=b=c* -x B=")).isEqualTo(Map.of("A", "b=c*", "B", ""));
    }

    @Test
    void namedHostStateIsSent() {
        assertThat(variables("-x TMPDIR")).isEqualTo(Map.of("TMPDIR", "/scratch"));
    }

    @Test
    void prefixLeavesOutAnOuterLaunchersState() {
        assertThat(variables("-x OMPI_*")).isEqualTo(Map.of("OMPI_MCA_pml", "ob1"));
    }

    @Test
    void outerLaunchersStateIsSentOnlyWithItsValue() {
        assertThat(variables("-x OMPI_MCA_ess")).isEmpty();
        assertThat(shell.request("-x OMPI_MCA_ess app").warnings())
                .singleElement()
                .asString()
                .contains("belongs to an outer launcher");
        assertThat(variables("-x OMPI_MCA_ess=env")).isEqualTo(Map.of("OMPI_MCA_ess", "env"));
    }

    @Test
    void unsetNameOnlyWarnsAndOnlyOnce() {
        assertThat(shell.request("-np 1 -x NONE a : -np 1 -x NONE -x NO* b").warnings())
                .containsExactly("-x NONE: no such variable is set", "-x NO*: no such variable is set");
    }

    @ParameterizedTest
    @ValueSource(strings = {"OMPI_COMM_WORLD_RANK", "PMI_FD", "JRUN_AGENT"})
    void whatJrunSetsIsSkippedIfNamedAndRefusedIfSet(String name) {
        assertThat(variables("-x " + name)).isEmpty();
        assertThat(shell.request("-x " + name + " app").warnings()).isEmpty();
        assertThat(shell.refusal("-x " + name + "=1 app"))
                .hasMessage("cannot set " + name + ": jrun sets it for each rank");
    }

    @Test
    void noValueIsAcceptedThatTheStartupProtocolsWouldOverwrite() {
        var world = new World("job", List.of("a"), new int[] {0}, List.of(1), 1, 0, false, "", Map.of());
        var names = new HashSet<>(StartupEnvironment.common(world, 1).keySet());
        names.addAll(StartupEnvironment.ofRank(0, 3).keySet());

        assertThat(names)
                .allSatisfy(name ->
                        assertThat(shell.refusal("-x " + name + "=1 app")).hasMessageStartingWith("cannot set"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "=1"})
    void variableNeedsAName(String value) {
        assertThat(shell.refusal("-x " + value + " app")).hasMessage("invalid value '" + value + "' for -x");
    }
}
