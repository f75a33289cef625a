package dev.jrun.launcher.cli.options;

import static dev.jrun.launcher.plan.job.JobSettings.LaunchMethod.REMOTE_SHELL;
import static dev.jrun.launcher.plan.job.JobSettings.UNSET;
import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.env.Framework;
import dev.jrun.launcher.cli.command.Shell;
import dev.jrun.launcher.plan.job.JobSettings;
import dev.jrun.launcher.plan.job.JobSettings.RankRange;
import dev.jrun.launcher.plan.job.OutputPattern;
import dev.jrun.launcher.plan.job.OutputStyle;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingOptionsTest {
    private static final List<List<String>> SSH = List.of(List.of("ssh"), List.of("jsch"));

    private final Shell shell = new Shell();

    private JobSettings settings(String options) {
        return shell.job(options + " app").settings();
    }

    @Test
    void plainLaunchHasTheDefaults() {
        assertThat(settings("-np 1"))
                .isEqualTo(new JobSettings(
                        REMOTE_SHELL,
                        "",
                        SSH,
                        JobSettings.Ports.ANY,
                        "",
                        32,
                        false,
                        false,
                        false,
                        false,
                        false,
                        false,
                        false,
                        false,
                        false,
                        Framework.NONE,
                        UNSET,
                        List.of(new RankRange(0, 0)),
                        UNSET,
                        UNSET,
                        UNSET,
                        60_000,
                        OutputStyle.PLAIN));
    }

    @Test
    void eachOptionReachesItsSetting() {
        String files = "/home/ann/out/rank.%r.%s";
        var output = new OutputStyle(
                "[%r] ",
                true,
                false,
                files,
                files,
                false,
                "/home/ann/out",
                OutputStyle.PLAIN.terminals(),
                OutputStyle.PLAIN.selection());

        assertThat(
                        settings(
                                "--fanout 4 -v -print-all-exitcodes --keep-going --stdin 2 --grace 1 --timeout 2 --start-timeout 3"
                                        + " --with-ft ULFM --torch -umask 027 --lost-after 4 -l --timestamp-output -wdir /elsewhere --output-dir out"))
                .isEqualTo(new JobSettings(
                        REMOTE_SHELL,
                        "",
                        SSH,
                        JobSettings.Ports.ANY,
                        "",
                        4,
                        true,
                        true,
                        true,
                        true,
                        false,
                        false,
                        false,
                        false,
                        false,
                        Framework.TORCH,
                        027,
                        List.of(new RankRange(2, 2)),
                        1000,
                        2000,
                        3000,
                        4000,
                        output));
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "2.5, 2500", ".1, 100", "3., 3000", "0.0001, 1", "31536000, 31536000000"})
    void timesAreSecondsWithFractions(String seconds, long millis) {
        assertThat(settings("--grace " + seconds).graceMillis()).isEqualTo(millis);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"NaN", "Infinity", "-1", "1e3", "5x", "1,5", "1.2.3", ".", "", "31536001", "99999999999999999999"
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
            -s 2-1           | Give all, none, or a rank from 0 to 2.
            -s 0,,1          | Give all, none, or a rank from 0 to 2.
            -umask 8         | Give it in octal
            -umask 1000      | Give it in octal
            --stdin some     | Give all, none, or a rank from 0 to 2.
            """)
    void valueOutOfRangeIsToldTheRange(String options, String remedy) {
        assertThat(shell.refusal(options + " app").hint()).startsWith(remedy);
    }

    @Test
    void stdinMayGoToAllOrNone() {
        assertThat(settings("--stdin all").stdinRank()).isEqualTo(JobSettings.STDIN_ALL);
        assertThat(settings("--stdin none").stdinRank()).isEqualTo(JobSettings.STDIN_NONE);
    }

    @Test
    void stdinMayGoToAListOfRanks() {
        JobSettings settings = settings("-np 8 -s 2-4,6");

        assertThat(IntStream.range(0, 8).filter(settings::feedsStdinTo)).containsExactly(2, 3, 4, 6);
        assertThat(settings.stdinRank()).isEqualTo(JobSettings.STDIN_ALL);
    }

    @ParameterizedTest
    @ValueSource(strings = {"MPIEXEC_TIMEOUT", "I_MPI_JOB_TIMEOUT"})
    void timeLimitComesFromAVariableUnlessAnOptionGivesIt(String name) {
        shell.environment.put(name, "7");
        assertThat(settings("-np 1").timeoutMillis()).isEqualTo(7000);
        assertThat(settings("-timeout 0").timeoutMillis()).isEqualTo(UNSET);
        assertThat(shell.request("-v app").warnings()).contains(name + "=7 is read as --timeout");

        shell.environment.put(name, "-1");
        assertThat(settings("-np 1").timeoutMillis()).isEqualTo(UNSET);
        shell.environment.put(name, "");
        assertThat(settings("-np 1").timeoutMillis()).isEqualTo(UNSET);
        shell.environment.put(name, "soon");
        assertThat(shell.refusal("app")).hasMessage("invalid value 'soon' for " + name);
    }

    @ParameterizedTest
    @CsvSource({
        "-disable-auto-cleanup, true",
        "-mca orte_abort_on_non_zero_status 0, true",
        "--prtemca prte_abort_on_non_zero_status False, true",
        "-mca orte_abort_on_non_zero_status 1, false"
    })
    void otherLaunchersKeepGoingInTheirOwnSpelling(String options, boolean keepGoing) {
        assertThat(settings(options).keepGoing()).isEqualTo(keepGoing);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -outfile-pattern o.%r -errfile-pattern /e.%h | /home/ann/o.3 | /e.b | false
            --output-filename o | /home/ann/o/1/rank.03/stdout | /home/ann/o/1/rank.03/stderr | true
            --output dir=/o%r:nojobid:nocopy | /o%r/rank.03/stdout | /o%r/rank.03/stderr | false
            --output TAG,file=/o | /o.1.03.out | /o.1.03.err | true
            """)
    void filesAreNamedAsByTheirOwnLauncher(String options, String stdout, String stderr, boolean shown) {
        OutputStyle style = settings(options).output();
        var writer = new OutputPattern.Writer(0, 3, 10, 1, "b");

        assertThat(OutputPattern.expand(style.stdoutFile(), writer, "stdout", 0))
                .isEqualTo(stdout);
        assertThat(OutputPattern.expand(style.stderrFile(), writer, "stderr", 0))
                .isEqualTo(stderr);
        assertThat(style.shownToo()).isEqualTo(shown);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-prepend-pattern %x", "-prepend-pattern 100%", "-outfile-pattern %t", "--output xml"})
    void unknownOutputFormsAreRefused(String option) {
        assertThat(shell.refusal(option + " app")).hasMessageStartingWith("invalid value");
    }

    @Test
    void lastLabelWins() {
        assertThat(settings("-l --tag-output").output().label()).isEqualTo(OutputStyle.TAG_LABEL);
        assertThat(settings("--tag-output -l").output().label()).isEqualTo(OutputStyle.RANK_LABEL);
    }
}
