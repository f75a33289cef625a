package dev.jrun.launcher.cli;

import static dev.jrun.launcher.job.Settings.UNSET;
import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.launcher.job.OutputStyle;
import dev.jrun.launcher.job.OutputStyle.Label;
import dev.jrun.launcher.job.Settings;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingOptionsTest {
    private final Shell shell = new Shell();

    private Settings settings(String options) {
        return shell.job(options + " app").settings();
    }

    @Test
    void plainLaunchHasTheDefaults() {
        assertThat(settings("-np 1"))
                .isEqualTo(new Settings(32, false, false, 0, UNSET, UNSET, UNSET, 60_000, OutputStyle.PLAIN));
    }

    @Test
    void eachOptionReachesItsSetting() {
        var output = new OutputStyle(Label.RANK, true, "/home/ann/out");

        assertThat(settings("--fanout 4 -v --keep-going --stdin 2 --grace 1 --timeout 2 --start-timeout 3"
                        + " --lost-after 4 -l --timestamp-output -wdir /elsewhere --output-dir out"))
                .isEqualTo(new Settings(4, true, true, 2, 1000, 2000, 3000, 4000, output));
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "2.5, 2500", ".1, 100", "3., 3000", "0.0001, 1", "31536000, 31536000000"})
    void timesAreSecondsWithFractions(String seconds, long millis) {
        assertThat(settings("--grace " + seconds).graceMillis()).isEqualTo(millis);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"NaN", "Infinity", "-1", "1e3", "5s", "1,5", "1.2.3", ".", "", "31536001", "99999999999999999999"
            })
    void otherTimesAreRefused(String seconds) {
        assertThat(shell.refusal("--timeout " + seconds + " app"))
                .hasMessage("invalid value '" + seconds + "' for --timeout");
    }

    @Test
    void zeroLiftsATimeLimit() {
        assertThat(settings("--timeout 0").timeoutMillis()).isEqualTo(UNSET);
        assertThat(settings("--start-timeout 0").startTimeoutMillis())
                .isEqualTo(Duration.ofDays(365).toMillis());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --lost-after 0.9 | Give seconds from 1 to
            --fanout 0       | Give a whole number from 1 to
            -np 4 --stdin 4  | Give all, none, or a rank from 0 to 3.
            --stdin some     | Give all, none, or a rank from 0 to 2.
            """)
    void valueOutOfRangeIsToldTheRange(String options, String remedy) {
        assertThat(shell.refusal(options + " app").remedy()).startsWith(remedy);
    }

    @Test
    void stdinMayGoToAllOrNone() {
        assertThat(settings("--stdin all").stdinRank()).isEqualTo(Settings.STDIN_ALL);
        assertThat(settings("--stdin none").stdinRank()).isEqualTo(Settings.STDIN_NONE);
    }

    @Test
    void lastLabelWins() {
        assertThat(settings("-l --tag-output").output().label()).isEqualTo(Label.TAG);
        assertThat(settings("--tag-output -l").output().label()).isEqualTo(Label.RANK);
    }
}
