package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.Await;
import dev.jrun.it.harness.CPrograms;
import dev.jrun.it.harness.ColdOnly;
import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Running;
import dev.jrun.it.harness.Tmux;
import dev.jrun.it.harness.Tools;
import org.junit.jupiter.api.Test;

/** jrun top, jrun debug and --pty, in a real terminal. */
class InteractiveIT extends ProductTest {
    private Tmux terminal() {
        return new Tmux(work, host("head"), 100, 24);
    }

    @Test
    void topShowsWhomTheOthersWaitForAndSortsByAKey() {
        Tools.requireSampling(false);
        Running job = start("SLEEP=1 jrun -a night --timeout 100 -np 3 -host n1,n2,n3 "
                        + Mpi.OPEN_MPI_4.program("uneven") + " 100 1")
                .awaitOutput(3, "is up");

        try (Tmux terminal = terminal()) {
            terminal.enter("jrun top night; echo status $?")
                    .shows("^total: CPU \\d+%, memory")
                    .shows("^the others wait for rank 1 on n2")
                    .shows("OUTSIDE MPI\n +n2 ")
                    .shows("PROGRAM\n +1 +n2 ")
                    .keys("r")
                    .shows("PROGRAM\n +0 +n1 (.*\n)+by rank:")
                    .keys("q")
                    .shows("^status 0");
            run("jrun top night --sort cpu").succeedsQuietly().mentions("(night)", "HOST  RANKS");
            terminal.enter("jrun top; stty -a | grep -o ' icanon'").shows("^by mpi:");
            run("jrun kill night").succeedsQuietly();
            terminal.shows("has ended\n icanon");
        }
        job.await().hasStatus(143);
    }

    @Test
    void psShowsTheRankThatStandsOutAmongMany() {
        Running job = start(
                        "jrun -a many --timeout 100 -np 40 -host n1,n2 sh -c 'echo up; [ $JRUN_RANK = 33 ] && kill -STOP $$; exec sleep 100'")
                .awaitOutput(40, "up");

        assertThat(run("jrun ps").stdout())
                .containsPattern("33 +n2 +\\d+ +stopped")
                .contains("and 24 more");
        assertThat(run("jrun ps many").lines()).hasSize(42);
        run("jrun stacks nobody").isRefused(125, "whose name is 'nobody'");
        run("jrun kill -s KILL many").succeedsQuietly();
        job.await().hasStatus(137);
    }

    @Test
    void gdbAttachesToARemoteRankAndTheJobGoesOnAfterwards() {
        Tools.require("gdb");
        Running job = start("jrun -a j --timeout 100 -np 2 -host n1,n2 " + CPrograms.plain("await_file"))
                .awaitOutput(2, "up");

        try (Tmux terminal = terminal()) {
            terminal.enter("jrun debug j 1; echo status $?")
                    .shows("^\\(gdb\\)")
                    .enter("shell hostname")
                    .shows("^n2$")
                    .enter("continue")
                    .shows("Continuing")
                    .keys("C-c")
                    .shows("SIGINT(.*\n)+\\(gdb\\)")
                    .keys("Up Up")
                    .shows("^\\(gdb\\) shell hostname\n*\\z");
            run("jrun debug j 1").isRefused(125, "attached to rank 1 already");
            terminal.keys("C-u").enter("quit").shows("Quit anyway").enter("y").shows("^status 0");
        }
        run("printf bt | jrun debug j 0").hasStatus(0).mentions(" main ");
        run("jrun debug j 2").isRefused(125, "its ranks are 0 to 1");
        release();
        job.await().succeedsQuietly().printsLines("up", "up", "done", "done");
    }

    @Test
    void rankGoesOnWhenItsDebuggersTerminalClosesAndAJobEndsUnderADebugger() {
        Tools.require("gdb");
        Running job = start("jrun -a j --timeout 100 -np 1 -host n1 " + CPrograms.plain("await_file"))
                .awaitOutput("up");

        try (Tmux terminal = terminal()) {
            terminal.enter("jrun debug j 0").shows("^\\(gdb\\)");
            run("jrun ps j").mentions("traced");
        }
        Await.within(Await.PATIENCE, () -> run("jrun ps j").mentions("sleeping"));
        Running gdb = start("jrun debug j 0").awaitOutput("(gdb)");
        run("jrun kill j").succeedsQuietly();
        job.await().hasStatus(143).doesNotReport("could not end", "KILL");
        gdb.await();
    }

    @Test
    @ColdOnly("--pty")
    void rankWithPtyHasKeysCtrlCAndTheTerminalsSize() {
        Tools.require("python3");
        work.write("app.py", """
                import os, signal, time
                answer = 41
                if os.environ["JRUN_RANK"] == "1":
                    breakpoint()
                    signal.signal(signal.SIGINT, signal.default_int_handler)
                    try:
                        print("asleep", flush=True); time.sleep(100)
                    except KeyboardInterrupt:
                        while os.get_terminal_size().columns != 70: time.sleep(0.05)
                        open("/dev/tty", "w").write("woken\\n")
                """);

        try (Tmux terminal = terminal()) {
            terminal.enter("jrun --timeout 100 --pty 1 -np 2 -host n1,n2 python3 app.py; echo status $?")
                    .shows("^\\(Pdb\\)")
                    .enter("p answer + 1")
                    .shows("^42$")
                    .enter("c")
                    .shows("asleep")
                    .keys("C-c");
            terminal.run("resize-window -x 70");
            terminal.shows("woken\nstatus 0")
                    .enter(
                            "jrun --pty 0 -np 1 sh -c 'echo $((6 * 9)); exec sleep 100'; echo status $?; stty -a | grep -o ' icanon'")
                    .shows("^54$")
                    .keys("C-]")
                    .shows("status 130\n icanon");
        }
        run("printf typed | jrun --timeout 100 --pty 0 -np 1 -host n1 sh -c 'test -t 0 && tr a-z A-Z && cat'")
                .succeedsQuietly()
                .mentions("TYPED");
    }

    @Test
    void ownLinesHaveColourOnATerminalUnlessNoColorIsSet() {
        String job =
                " TERM=xterm SHELL=/bin/sh script -qec \"jrun -np 1 sh -c 'echo plain; exit 3'; jrun --nonsense\" /dev/null </dev/null";

        run(job).mentions("plain\r\n", "\033[1mrank 0 on head exited with status 3\033[0m", "\033[1munknown option");
        assertThat(run("NO_COLOR=1" + job).stdout()).contains("jrun: rank 0").doesNotContain("\033");
    }
}
