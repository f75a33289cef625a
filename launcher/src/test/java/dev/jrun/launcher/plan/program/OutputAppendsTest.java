package dev.jrun.launcher.plan.program;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutputAppendsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "$APP >>log",
                "$APP 1>> log 2>&1",
                "$APP &>>log",
                "$APP 2>>errors >>log",
                "exec >>log\r\n$APP\r\n",
                "echo go | $APP >>log",
                "$APP 2>&1 | tee -a log",
                "$APP |& /usr/bin/tee --append log",
                "echo start >>times; { $APP; } >>log"
            })
    void findsAppendedStdout(String script) {
        assertThat(OutputAppends.inShell(script)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "$APP >out.$JRUN_RANK",
                "$APP 2>>errors",
                "$APP | tee out.$JRUN_RANK",
                "\techo start >>times\n$APP",
                "printf start >>times && $APP",
                "# cd run; $APP >>log\n$APP"
            })
    void passesOverOtherRedirections(String script) {
        assertThat(OutputAppends.inShell(script)).isFalse();
    }

    @Test
    void findsAPythonChildsStdout() {
        assertThat(OutputAppends.inPython("subprocess.run(command, stdout=log)\n"))
                .isTrue();
        assertThat(OutputAppends.inPython("subprocess.run(command)\n")).isFalse();
    }
}
