package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.Await;
import dev.jrun.it.harness.CPrograms;
import dev.jrun.it.harness.LiveProcess;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Result;
import dev.jrun.it.harness.Running;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** jrun under an interactive shell, in a real terminal. */
class TerminalIT extends ProductTest {
    private static final String HOSTS = "--fanout 1 -np 3 -host head,n1,n2";

    /** The shell leaves with the status of its last command. */
    private static Result close(Running terminal) {
        return terminal.type("exit\n").await();
    }

    private Running startSignalLog(String options) {
        work.add(CPrograms.plain("signal_log"));
        // With no stdin for the ranks, what the test types ahead is left for the shell.
        return openTerminal()
                .type("jrun --stdin none " + options + " " + HOSTS + " ./signal_log\n")
                .awaitOutput(3, "ready");
    }

    @Test
    void ctrlCReachesEachRankOnceAndOutputOfTheGraceArrives() {
        Running terminal = startSignalLog("");

        terminal.type(CTRL_C).awaitOutput(3, "got INT").keepsRunningFor(Duration.ofSeconds(1));
        release();

        Result result = close(terminal).hasStatus(130).mentions("0 done", "1 done", "2 done");
        assertThat(result.lines())
                .filteredOn(line -> line.contains(" got "))
                .filteredOn(line -> !line.contains("jrun:"))
                .hasSize(3);
    }

    @Test
    void secondCtrlCKillsAtOnce() {
        Running terminal = startSignalLog("--grace 600");

        terminal.type(CTRL_C).awaitOutput(3, "got INT").keepsRunningFor(Duration.ofMillis(300));
        terminal.type(CTRL_C).type("exit\n");

        terminal.endsPromptly().hasStatus(130);
    }

    @Test
    void ctrlZSuspendsTheJobForLongerThanAHostMayBeSilentAndFgResumesIt() {
        Running terminal = startSignalLog("--lost-after 3");

        terminal.type(CTRL_Z).awaitOutput("Stopped");
        Await.within(
                Await.PROMPTLY,
                () -> assertThat(cluster().rankProcesses()).hasSize(3).allMatch(LiveProcess::isStopped));
        release();
        terminal.keepsRunningFor(Duration.ofSeconds(7));
        assertThat(terminal.stdout()).doesNotContain("done");
        terminal.type("fg\n");

        Result result = close(terminal).hasStatus(0).mentions("0 done", "1 done", "2 done");
        assertThat(result.stdout()).doesNotContain("jrun:", " got ");
    }

    @Test
    void closingTheTerminalEndsTheJob() {
        Running terminal = openTerminal()
                .type("jrun " + HOSTS + " sh -c 'echo ready; exec sleep 600'\n")
                .awaitOutput(3, "ready");

        host("head").processes().stream()
                .filter(process -> process.name().equals("script"))
                .forEach(script -> script.signal("KILL"));

        terminal.await();
        Await.within(Await.PROMPTLY, () -> assertThat(cluster().rankProcesses()).isEmpty());
    }

    @Test
    void promptShowsAndTheTypedAnswerReachesRankZero() {
        work.script("rank", "if ((JRUN_RANK == 0)); then printf 'Name? '; read -r name; echo Hello, $name; fi");

        openTerminal()
                .type("jrun -np 2 -host n1,n2 ./rank; exit\n")
                .awaitOutput("Name? ")
                .type("Ada\n")
                .await()
                .hasStatus(0)
                .mentions("Name? Hello, Ada");
    }

    @Test
    void backgroundJobIsNotStoppedAndLeavesTypingToTheShell() {
        work.script("rank", "echo ready\n" + HOLD + "echo $JRUN_RANK done");
        Running terminal = openTerminal().type("jrun " + HOSTS + " ./rank &\n").awaitOutput(3, "ready");

        // The second line lies unread in the terminal for a while, where jrun can see it.
        terminal.type("sleep 1\necho shell read $((6 * 7))\n").awaitOutput("shell read 42");
        assertThat(host("head").jrun().isStopped()).isFalse();
        release();

        close(terminal.type("wait $!\n")).hasStatus(0).mentions("0 done", "1 done", "2 done");
    }

    @Test
    void backgroundJobReadsTheTerminalOnceItIsInTheForeground() {
        work.script("rank", "echo ready; read -r line; echo rank read $line");

        openTerminal()
                .type("jrun -np 1 -host n1 ./rank &\n")
                .awaitOutput("ready")
                .type("fg; exit\nthis\n")
                .await()
                .hasStatus(0)
                .mentions("rank read this");
    }

    @Test
    void printfLinesAppearAsTheyArePrinted() {
        work.add(CPrograms.plain("plain_printf"));
        Running terminal = openTerminal().type("jrun " + HOSTS + " ./plain_printf; exit\n");

        terminal.awaitOutput(3, "ready");
        release();

        // The terminal adds one carriage return, and nothing on the way may add another.
        terminal.await().hasStatus(0).mentions("0 ready\r\n", "1 ready\r\n", "2 ready\r\n");
    }

    /** A member's rank, like one on another host, has no terminal to open, and fails by itself. */
    @Test
    void rankThatTheTerminalStopsIsReported() {
        openTerminal()
                .type("jrun --stdin none -np 1 sh -c 'read -r password </dev/tty'; exit\n")
                .endsPromptly()
                .hasStatus(isWarm() ? 2 : 125)
                .mentions("rank 0 on head", "/dev/tty");
    }
}
