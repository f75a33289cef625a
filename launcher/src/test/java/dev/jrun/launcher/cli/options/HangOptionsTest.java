package dev.jrun.launcher.cli.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jrun.launcher.cli.command.JobCommandLine;
import dev.jrun.launcher.cli.command.Shell;
import dev.jrun.launcher.plan.job.StackDumpPolicy;
import dev.jrun.launcher.plan.job.TimeWarning;
import dev.jrun.posix.libc.Signal;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HangOptionsTest {
    private final Shell shell = new Shell();

    private StackDumpPolicy watch(String line) {
        return ((Command.Launch) shell.request(line)).stackDumps();
    }

    private static JobCommandLine kill(String line) {
        return JobCommandLine.ofKill(List.of(line.split(" ", -1)), List.of(Signal.TERM, Signal.KILL));
    }

    @Test
    void stacksNeedATrigger() {
        assertThat(shell.refusal("--stacks app").message()).contains("--timeout or --stall");
        assertThat(shell.refusal("--stacks --timeout 0 --stall 0 app").message())
                .contains("--timeout or --stall");
        assertThat(watch("--stall 1.5 app")).isEqualTo(new StackDumpPolicy(false, false, 1_500, 0));
        assertThat(watch("--timeout 5 app")).isNull();
        shell.environment.put("MPIEXEC_TIMEOUT", "5");
        assertThat(watch("--stacks app")).isEqualTo(new StackDumpPolicy(true, false, 0, 0));
    }

    @Test
    void openMpisOptionsOnlyWarnWithoutATimeout() {
        assertThat(watch("--timeout 5 --report-state-on-timeout app"))
                .isEqualTo(new StackDumpPolicy(true, false, 0, 0));
        assertThat(shell.request("--timeout 5 --get-stack-traces app").warnings())
                .isEmpty();
        assertThat(shell.request("--get-stack-traces app").warnings())
                .containsExactly("--get-stack-traces has no effect without --timeout");
    }

    @Test
    void signalIsNamedAsForKill() {
        assertThat(kill("ab").signal()).isEqualTo(Signal.TERM);
        for (String line : List.of("-9 ab", "-KILL ab", "-s kill ab", "ab --signal=SIGKILL", "--signal 9 ab")) {
            assertThat(kill(line)).isEqualTo(new JobCommandLine(false, false, "ab", Signal.KILL, "", List.of()));
        }
    }

    @Test
    void killGuessesNothing() {
        assertThatThrownBy(() -> kill("-9")).hasMessageContaining("needs a job");
        assertThatThrownBy(() -> kill("")).hasMessageContaining("is empty");
        assertThatThrownBy(() -> kill("ab cd")).hasMessageContaining("'cd'");
        assertThatThrownBy(() -> kill("-STOP ab")).hasMessageContaining("'STOP'");
        assertThatThrownBy(() -> kill("ab -s")).hasMessageContaining("needs a value");
    }

    @ParameterizedTest
    @CsvSource({
        "90s,90000,USR1",
        "2.5m:term,150000,TERM",
        "1:30:00,5400000,USR1",
        "0:05:00:SIGUSR2,300000,USR2",
        "300:USR2,300000,USR2",
        "2H,7200000,USR1"
    })
    void warningTakesATimeAndASignal(String value, long millis, Signal signal) {
        assertThat(((Command.Launch) shell.request("--warn-before " + value + " app")).warning())
                .isEqualTo(new TimeWarning(millis, signal));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--timeout 1:30",
                "--timeout m",
                "--warn-before 10:15",
                "--timeout 1:61:00",
                "--warn-before 5:KILL",
                "--timeout 5 --warn-before 5"
            })
    void ambiguousOrUselessTimesAreRefused(String options) {
        assertThat(shell.refusal(options + " app").hint()).startsWith("Give ");
    }
}
