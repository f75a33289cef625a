package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.Await;
import dev.jrun.it.harness.CPrograms;
import dev.jrun.it.harness.ColdOnly;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Running;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Signals sent to jrun. The ranks log each one they get, and end only when released. */
class SignalsIT extends ProductTest {
    private static final String JOB = "--fanout 1 -np 3 -host head,n1,n2 ./signal_log";
    private static final Duration TIME_FOR_AN_ECHO = Duration.ofSeconds(1);

    @BeforeEach
    void addProgram() {
        work.add(CPrograms.plain("signal_log"));
    }

    /** What the three ranks print when each goes through these events. */
    private static String[] log(String... events) {
        return Stream.of(events)
                .flatMap(event -> Stream.of("0 " + event, "1 " + event, "2 " + event))
                .toArray(String[]::new);
    }

    @ParameterizedTest
    @CsvSource({"INT, 130", "TERM, 143", "HUP, 129"})
    void signalReachesEveryRankOnce(String signal, int status) {
        Running job = start("jrun " + JOB).awaitOutput(3, "ready");

        signalJrun(signal);
        job.awaitOutput(3, "got").keepsRunningFor(TIME_FOR_AN_ECHO);
        release();

        job.endsPromptly().hasStatus(status).printsLines(log("ready", "got " + signal, "done"));
    }

    @Test
    void signalToJrunsWholeProcessGroupStillArrivesOnce() {
        Running job = start("echo $$ > group; exec jrun " + JOB).awaitOutput(3, "ready");

        run("kill -TERM -- -$(<group)").succeedsQuietly();
        job.awaitOutput(3, "got").keepsRunningFor(TIME_FOR_AN_ECHO);
        release();

        job.endsPromptly().hasStatus(143).printsLines(log("ready", "got TERM", "done"));
    }

    @Test
    void repeatedTermIsNotPassedOnAndTheDefaultGraceAllowsACheckpoint() {
        Running job = start("jrun " + JOB).awaitOutput(3, "ready");

        signalJrun("TERM");
        job.awaitOutput(3, "got").keepsRunningFor(TIME_FOR_AN_ECHO);
        signalJrun("TERM");
        job.keepsRunningFor(Duration.ofSeconds(3));
        release();

        job.endsPromptly().hasStatus(143).printsLines(log("ready", "got TERM", "done"));
    }

    @Test
    void killFollowsAfterTheGrace() {
        Running job = start("jrun --grace 2 " + JOB).awaitOutput(3, "ready");
        Instant before = Instant.now();

        signalJrun("TERM");

        job.endsPromptly().hasStatus(143).printsLines(log("ready", "got TERM"));
        assertThat(Duration.between(before, Instant.now())).isGreaterThan(Duration.ofSeconds(2));
    }

    @Test
    void signalReachesTheProgramBehindAWrapperScript() {
        work.script("wrapper", "trap : TERM; ./signal_log; true");
        Running job = start("jrun -np 3 -host head,n1,n2 ./wrapper").awaitOutput(3, "ready");

        signalJrun("TERM");
        job.awaitOutput(3, "got");
        release();

        job.endsPromptly().hasStatus(143).printsLines(log("ready", "got TERM", "done"));
    }

    @Test
    void signalEndsALocalJob() {
        runLocally("export JRUN=$$; exec jrun -np 2 sh -c 'kill -TERM $JRUN; exec sleep 600'")
                .hasStatus(143);
    }

    @Test
    @ColdOnly("is about a login")
    void signalEndsALaunchThatIsStillLoggingIn() {
        cluster().setLoginScript("touch " + work.directory() + "/logging-in; exec cat >/dev/null");
        Running job = start("jrun " + JOB).until("a login", _ -> work.has("logging-in"));

        signalJrun("INT");

        job.endsPromptly().hasStatus(130).printsExactly("");
    }

    @Test
    void hangUpDoesNothingUnderNohup() {
        Running job =
                start("echo $$ > group; exec nohup jrun --grace 0.2 " + JOB).awaitOutput(3, "ready");

        run("kill -HUP -- -$(<group)").succeedsQuietly();
        job.keepsRunningFor(TIME_FOR_AN_ECHO);
        release();

        job.await().succeedsQuietly().printsLines(log("ready", "done"));
    }

    @Test
    void userSignalsAreForwardedEachTimeAndEndNothing() {
        Running job = start("jrun --grace 0.2 " + JOB).awaitOutput(3, "ready");

        int logged = 0;
        for (String signal : List.of("USR1", "USR2", "USR1", "USR2")) {
            signalJrun(signal);
            logged += 3;
            job.awaitOutput(logged, "got");
        }
        job.keepsRunningFor(TIME_FOR_AN_ECHO);
        release();

        job.await().succeedsQuietly().printsLines(log("ready", "got USR1", "got USR2", "got USR1", "got USR2", "done"));
    }

    @Test
    void rankThatIgnoresTheSignalGetsTheWholeGrace() {
        work.script("rank", "trap '' TERM; echo ready\n" + HOLD + "echo saved");
        Running job = start("jrun -np 2 -host head,n1 ./rank").awaitOutput(2, "ready");

        signalJrun("TERM");
        job.keepsRunningFor(TIME_FOR_AN_ECHO);
        release();

        job.endsPromptly().hasStatus(143).printsLines("ready", "ready", "saved", "saved");
    }

    @Test
    void backgroundCommandThatIgnoresIntDoesNotSitOutTheGrace() {
        work.script("rank", "env --ignore-signal=INT sh -c 'echo ready; exec sleep 600' &\nexec sleep 600");
        Running job = start("jrun --grace 600 -np 2 -host head,n1 ./rank").awaitOutput(2, "ready");

        signalJrun("INT");

        job.endsPromptly().hasStatus(130);
    }

    @Test
    @ColdOnly("a stopped client doesn't stop the member's heartbeats")
    void jrunThatWasStoppedUnannouncedSaysWhyItsHostsLeft() {
        // The exit keeps a shell between jrun and nsenter, which stops itself when its child stops.
        Running job = start("jrun --lost-after 2 -np 1 -host n1 sh -c 'echo ready; exec sleep 600'; exit")
                .awaitOutput("ready");

        signalJrun("STOP");
        Await.within(Await.PATIENCE, () -> assertThat(host("n1").jvms()).isEmpty());
        signalJrun("CONT");

        job.endsPromptly().hasStatus(125).reports("n1", "--lost-after");
    }
}
