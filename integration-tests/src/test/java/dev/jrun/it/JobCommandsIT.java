package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.Await;
import dev.jrun.it.harness.LiveProcess;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Result;
import dev.jrun.it.harness.Running;
import dev.jrun.it.harness.Tools;
import org.junit.jupiter.api.Test;

/** jrun ps, stacks and kill, from another terminal. */
class JobCommandsIT extends ProductTest {
    private static final String RANK = " sh -c 'echo $JRUN_JOB_ID up; exec sleep 100'";

    private static String idOf(Running job) {
        return job.stdout().split(" ", 2)[0];
    }

    private Result asGuest(String script) {
        return work.start(cluster().headAsGuest(), script).await();
    }

    @Test
    void jobIsListedAndEndedFromATerminalWithOtherDirectories() {
        work.script("rank", """
                trap 'echo got USR1' USR1
                trap 'sleep 0.3; touch saved; exit' TERM
                echo $JRUN_JOB_ID up
                while :; do sleep 100 & wait; done
                """);
        Running job = start("jrun -np 2 -host n1,n2 --timeout 100 --restart 1 ./rank $'\\e[2J'")
                .awaitOutput(2, "up");
        String id = idOf(job);
        String jrun = "TMPDIR=/none XDG_RUNTIME_DIR=/none HOME=/none jrun ";

        assertThat(run(jrun + "ps").succeedsQuietly().stdout())
                .contains("job " + id + "  running", "2 ranks on 2 hosts  ./rank \\x1b[2J")
                .containsPattern("1 +n2 +\\d+ +sleeping +\\d+% +0:00:00 +\\d+\\.\\d MiB");
        run(jrun + "ps --json " + id).mentions("\"host\": \"n2\"", "\"memory_bytes\"");
        work.start(host("n1"), "jrun kill " + id).await().isRefused(125, "no job on n1");
        run(jrun + "kill -USR1 " + id).succeedsQuietly();
        job.awaitOutput(2, "got USR1");

        run(jrun + "kill " + id.substring(0, 3) + " && test -e saved && jrun ps --json")
                .succeedsQuietly()
                .mentions("has ended, with status 143", "\"jobs\": []");
        job.await().hasStatus(143).reports("user root (pid ", "ended the job with jrun kill");
        assertThat(job.stdout().lines().filter(line -> line.endsWith("up"))).hasSize(2);
    }

    @Test
    void stoppedJobAndSilentCallerHoldNobodyUp() {
        Tools.require("python3");
        // A shell stays between, because the testbed's nsenter stops for good when its own child stops.
        Running job =
                start("jrun -a night -np 1 --timeout 100" + RANK + "; exit").awaitOutput("up");
        String id = idOf(job);
        LiveProcess jrun = host("head").jvm();
        run("jrun ps").mentions("sleeping");
        Running silent = start("""
                python3 -c 'import socket
                s = socket.socket(socket.AF_UNIX); s.connect("\\0jrun/0/%s"); print("in", flush=True); s.makefile("rb").read()'
                """.formatted(id)).awaitOutput("in");
        run("jrun ps").mentions("sleeping");

        jrun.signal("STOP");
        run("jrun ps").succeedsQuietly().mentions("job " + id + " (night)  stopped");
        run("jrun stacks").isRefused(125, "is stopped", "fg");
        run("jrun kill -s KILL night").succeedsQuietly().mentions("status 137");

        job.await().hasStatus(137);
        silent.await();
    }

    @Test
    void jobThatIsStillLoggingInCanBeEndedAndAKilledJrunLeavesNoSocket() {
        work.script("slow-ssh", "sleep 100\n");
        Running starting = start("jrun -np 1 -host n1 --timeout 100 -launcher-exec ./slow-ssh true");
        Await.within(Await.PATIENCE, () -> run("jrun ps").mentions("starting"));
        run("jrun stacks").isRefused(125, "it is starting");
        run("jrun kill $(jrun ps | cut -d ' ' -f 2)").succeedsQuietly();
        starting.await().hasStatus(143);

        Running job = start("jrun -np 1 --timeout 100" + RANK).awaitOutput("up");
        run("jrun ps").mentions(idOf(job));
        signalJrun("KILL");
        job.await();
        run("grep @jrun/ /proc/net/unix").hasStatus(1);
    }

    @Test
    void onlyTheOwnerIsServedAndOnlyTheOwnersSocketIsBelieved() {
        Tools.require("python3");
        runLocally("cp -r '" + Tools.prefix() + "' copy && chmod -R a+rX copy").succeedsQuietly();
        Running job = start("jrun -np 1 --timeout 100" + RANK).awaitOutput("up");
        String id = idOf(job);
        run("jrun ps").mentions(id);
        work.write("order.py", """
                import socket, struct, sys
                s = socket.socket(socket.AF_UNIX)
                s.connect("\\0jrun/0/" + sys.argv[1])
                try:
                    text = b'{"verb": "KILL", "job": "%s", "signal": "TERM"}' % sys.argv[1].encode()
                    s.sendall(struct.pack(">IBI", 5 + len(text), 96, len(text)) + text)
                    print(s.makefile("rb").read() or "hung up")
                except ConnectionError:
                    print("hung up")
                """);
        work.write("impostor.py", """
                import os, socket, time
                s = socket.socket(socket.AF_UNIX)
                s.bind("\\0jrun/0/0123456789abcdef")
                s.listen()
                print("listening", flush=True)
                while not os.path.exists("go"): time.sleep(0.05)
                """);

        asGuest("copy/bin/jrun ps").hasStatus(0).printsExactly("");
        asGuest("copy/bin/jrun kill " + id).isRefused(125, "you have no job");
        asGuest("python3 order.py " + id).printsLines("hung up");
        Running impostor =
                work.start(cluster().headAsGuest(), "python3 impostor.py").awaitOutput("listening");
        assertThat(run("jrun ps").stdout()).contains(id + "  running").doesNotContain("0123456789abcdef");
        run("jrun kill 0123456789abcdef").isRefused(125, "you have no job");
        release();
        impostor.await();

        run("python3 order.py " + id).mentions("has ended");
        job.await().hasStatus(143);
    }

    @Test
    void subcommandIsOnlyTheFirstWordAndOnlyOfJrun() {
        work.script("bin/ps", "echo the program\n");
        String names = "'" + Tools.prefix() + "'/libexec/jrun/";

        for (String command : new String[] {"jrun -np 1 ps", names + "mpirun ps", names + "mpiexec ps"}) {
            assertThat(run("PATH=$PWD/bin:$PATH " + command).succeedsQuietly().lines())
                    .containsOnly("the program");
        }
    }
}
