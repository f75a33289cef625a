package dev.jrun.launcher.plan.program;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AppendRedirectionTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "$APP >>log",
                "-c ./a?p>>log",
                "$APP 1>> log 2>&1",
                "$APP &>>log",
                "$APP 2>>errors >>log",
                "$APP 2>>log 1>&2",
                "exec >>log\r\n$APP\r\n",
                "echo go | $APP >>log",
                "$APP 2>&1 | tee -a log",
                "$APP | tee -ia log",
                "$APP |& /usr/bin/tee --append log",
                "exec > >(tee -a log)",
                "echo start >>times; { date; $APP; } >>log",
                "(cd run; $APP) >>log",
                "for i in 1 2; do $APP; done >>log",
                "module load solver\nsolver_mpi >>log",
                "OMP_NUM_THREADS=2 /usr/bin/env X=1 $APP \\\n  input >>log",
                "$(dirname $0)/app >>log",
                "if true; then timeout 9 $APP >>log; fi"
            })
    void findsTheProgramsStdoutAppended(String script) {
        assertThat(AppendRedirection.inShell(script)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "$APP >out.$JRUN_RANK",
                "$APP 2>>errors",
                "exec 2>>errors",
                "$APP | tee out.$JRUN_RANK",
                "\techo start >>times\n$APP",
                "printf start >>times && $APP",
                "# cd run; $APP >>log\n$APP",
                "exec $APP # was: >>log",
                "-c date >>times; $APP",
                "/bin/date +%s>>times",
                "env | sort >>variables",
                "env >>variables",
                "ulimit -a >>limits",
                "if true; then echo $(date; $TOOL) >>times; fi",
                "cat >>input <<END",
                "gpu=$((JRUN_RANK >> 1))",
                "$APP\n{ date; uname; } >>times",
                "echo start | tee -a times"
            })
    void passesOverOtherRedirections(String script) {
        assertThat(AppendRedirection.inShell(script)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "subprocess.run(command, stdout=open('log', 'a'))",
                "os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), 1)",
                "os.system(f'{app} >> log')",
                "subprocess.run(app + ' >>log', shell=True)"
            })
    void findsAPythonChildsStdoutAppended(String script) {
        assertThat(AppendRedirection.inPython(script)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "gpu = rank >> 1",
                "run(command, stdout=open(own, 'w'))",
                "open('times', 'a').write(run(['date'], stdout = subprocess.PIPE).stdout)"
            })
    void passesOverOtherPython(String script) {
        assertThat(AppendRedirection.inPython(script)).isFalse();
    }
}
