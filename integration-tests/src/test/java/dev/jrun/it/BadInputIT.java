package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each mistake gets one short message that names the thing and the host, and no rank starts. */
class BadInputIT extends ProductTest {
    private static final String UNKNOWN_KEY_FOR_N2 = """
            Host n2
                UserKnownHostsFile /dev/null
                StrictHostKeyChecking ask
            """;

    @Test
    void unknownFlagGetsASuggestion() {
        runLocally("jrun --fanuot 2 -np 1 echo ran").isRefused(125, "--fanuot", "--fanout");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -np four echo ran                 | four
            -np -1 echo ran                   | -1
            -np 99999999999 echo ran          | 99999999999
            -np 2                             | program
            -np 1 echo ran :                  | program
            -np 1 -host a:many echo ran       | many
            -np 1 -hostfile absent echo ran   | absent
            -np 1 --fanout 0 echo ran         | --fanout
            -np 1 --grace soon echo ran       | soon
            -np 2 --stdin 2 echo ran          | --stdin
            -np 1 -wdir /no/where echo ran    | /no/where
            """)
    void badValueIsNamed(String arguments, String named) {
        runLocally("jrun " + arguments).isRefused(125, named);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-host -oProxyCommand=x", "-host a,-oProxyCommand=x", "-hostfile hosts"})
    void hostNameThatBeginsWithADashNeverReachesSsh(String hosts) {
        work.write("hosts", "-oProxyCommand=x\n");
        work.script("bin/ssh", "touch contacted; exit 255");

        runLocally("PATH=$PWD/bin:$PATH jrun -np 2 " + hosts + " echo ran").isRefused(125, "-oProxyCommand");

        assertThat(work.has("contacted")).isFalse();
    }

    @Test
    void localProgramThatIsMissingOrCannotRun() {
        work.write("data", "");

        runLocally("jrun -np 4 absent").isRefused(127, "absent");
        runLocally("jrun -np 4 ./data").isRefused(126, "data");
        runLocally("jrun -np 4 /tmp").isRefused(126, "/tmp");
    }

    @Test
    void reportsHoldNoTerminalEscapes() {
        runLocally("jrun -np 1 $'absent\\e[2J'").isRefused(127, "absent").doesNotReport("\033");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 32})
    void unknownHostIsNamed(int fanout) {
        run("jrun --fanout " + fanout + " -np 2 -host n1,nowhere echo ran").isRefused(125, "nowhere");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 32})
    void refusedLoginIsNamed(int fanout) {
        cluster().setSshConfig("Host n2\n    PubkeyAuthentication no\n");

        run("jrun --fanout " + fanout + " -np 2 -host n1,n2 echo ran").isRefused(125, "n2", "Permission denied");
    }

    @Test
    void loginThatEndsAtOnceIsNamedWithItsWords() {
        cluster().setLoginScript("if [ $(hostname) = n2 ]; then echo you have no job on this node >&2; exit 1; fi");

        run("jrun -np 2 -host n1,n2 echo ran").isRefused(125, "n2", "you have no job on this node");
    }

    @Test
    void directoryMissingOnOneHostIsNamed() {
        run("""
                mkdir /run/tmp/work; trap 'rmdir /run/tmp/work' EXIT; cd /run/tmp/work
                jrun -np 4 -host head,n2 echo ran
                """).isRefused(125, "/run/tmp/work", "n2");
    }

    @Test
    void programMissingOnOneHostIsNamed() {
        run("""
                cp /bin/echo /run/tmp/app; trap 'rm /run/tmp/app' EXIT
                jrun -np 4 -host head,n2 /run/tmp/app ran
                """).isRefused(127, "/run/tmp/app", "n2");
    }

    @Test
    void programMissingEverywhereIsReportedOnce() {
        Result result = run("jrun -np 24 -host n1,n2,n3 absent").isRefused(127, "absent");

        assertThat(result.report())
                .filteredOn(line -> line.matches(".*\\bn[123]\\b.*"))
                .hasSize(1);
    }

    @Test
    void remoteProgramThatCannotRunIsNamed() {
        work.write("data", "");

        run("jrun -np 2 -host n2 ./data").isRefused(126, "data", "n2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "echo what is this",
                "printf 'cmd=\\0\\377\\n'",
                "head -c 10000000 /dev/zero | tr '\\0' x",
                "echo cmd=init pmi_version=2 pmi_subversion=0; read <&3; printf 'lengthcmd=fullinit;'"
            })
    void malformedPmiRequestEndsTheJob(String request) {
        work.script("rank", "if ((JRUN_RANK == 1)); then { " + request + "; } >&3 2>/dev/null; fi; sleep 600");

        run("jrun -np 2 -host n1,n2 ./rank").isRefused(125, "PMI", "rank 1", "n2");
    }

    @Test
    void sshOpensNoPromptWindow() {
        cluster().setSshConfig(UNKNOWN_KEY_FOR_N2);
        work.script("askpass", "sleep 600");

        run("SSH_ASKPASS=$PWD/askpass SSH_ASKPASS_REQUIRE=force DISPLAY=:0 jrun -np 2 -host n1,n2 echo ran")
                .isRefused(125, "n2", "Host key");
    }

    @Test
    void sshWaitsAtNoPromptInATerminal() {
        cluster().setSshConfig(UNKNOWN_KEY_FOR_N2);

        openTerminal()
                .type("jrun -np 2 -host n1,n2 true; exit\n")
                .await()
                .hasStatus(125)
                .mentions("n2", "Host key");
    }
}
