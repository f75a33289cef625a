package dev.jrun.launcher.control.restart;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.loop.ManualTimers;
import dev.jrun.launcher.control.coordinator.AttemptStatus;
import dev.jrun.launcher.control.coordinator.JobPlugin;
import dev.jrun.launcher.plan.job.AppSpec;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.Launches;
import dev.jrun.launcher.plan.job.RestartPolicy;
import dev.jrun.launcher.plan.job.WorldSpec;
import dev.jrun.scheduler.Host;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestarterTest {
    private static final Failure CRASH = new Failure(3, "rank 0 on a exited with status 3", "");
    private static final Failure LOSS = Failure.ofJrun("lost b", "");
    private static final Failure INTERRUPT = new Failure(130, "got SIGINT, and ended the job", "");

    private final ManualTimers timers = new ManualTimers();
    private boolean inputIsKept = true;
    private Restarter restarter = restarterOf(new RestartPolicy(2, List.of("resume"), "", List.of()));

    @TempDir
    Path directory;

    private Restarter restarterOf(RestartPolicy policy) {
        return new Restarter(policy, "head", () -> inputIsKept, 64 << 20);
    }

    /** A test plays the coordinator. */
    private final class Attempt implements AttemptStatus {
        final WorldSpec spec;
        final JobPlugin.JobContext context;
        Failure stop;
        List<Integer> lostHosts = List.of();
        long lingerMillis;
        long timeOutAfterMillis = -1;
        boolean ranksRun;
        final List<Integer> faultyHosts = new ArrayList<>();
        int hostOfCause = -1;
        boolean warned;
        final List<String> details = new ArrayList<>();

        Attempt(WorldSpec spec) {
            this.spec = spec;
            Map<String, Object> answers = Map.of("spec", spec, "timers", timers, "attempt", this);
            context = (JobPlugin.JobContext) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {JobPlugin.JobContext.class},
                    (_, method, _) -> answers.get(method.getName()));
            restarter.starting(context);
        }

        Attempt run() {
            restarter.ready(context, () -> {
                ranksRun = true;
                restarter.running(context);
            });
            return this;
        }

        Attempt losing(Integer... hosts) {
            lostHosts = List.of(hosts);
            return this;
        }

        String end(Failure cause) {
            return String.join("\n", restarter.ended(context, cause));
        }

        Attempt next() {
            return new Attempt(new WorldSpec("later", restarter.next(), spec.attributes()));
        }

        @Override
        public Failure restartBlocker() {
            return stop;
        }

        @Override
        public List<Integer> lostHosts() {
            return lostHosts;
        }

        @Override
        public long lingerMillis() {
            return lingerMillis;
        }

        @Override
        public void timeOutAfter(long millis) {
            timeOutAfterMillis = millis;
        }

        @Override
        public long millisUntilTimeout() {
            return Long.MAX_VALUE;
        }

        @Override
        public List<Integer> faultyHosts() {
            return faultyHosts;
        }

        @Override
        public void markFaulty(int host) {
            faultyHosts.add(host);
        }

        @Override
        public int hostOfCause() {
            return hostOfCause;
        }

        @Override
        public void clearHostOfCause() {
            hostOfCause = -1;
        }

        @Override
        public List<String> details() {
            return details;
        }

        @Override
        public void addDetails(List<String> lines) {
            details.addAll(lines);
        }

        @Override
        public boolean ranksWereWarned() {
            return warned;
        }

        @Override
        public void noteWarning() {
            warned = true;
        }

        Attempt failingOn(int host) {
            hostOfCause = host;
            return this;
        }

        List<String> command() {
            return spec.job().programs().getFirst().command();
        }
    }

    private Attempt first(String commandLine) {
        WorldSpec world = Launches.of(commandLine);
        return new Attempt(new WorldSpec(world.id(), restarter.first(world.job()), world.attributes()));
    }

    @Test
    void everyProgramGetsTheArgumentsOnceUntilNoRestartIsLeft() {
        Attempt first = first("-np 1 a x : -np 1 b").run();
        assertThat(first.end(CRASH)).isEqualTo("attempt 1 of 3 failed; starting attempt 2");
        Attempt second = first.next().run();
        second.end(CRASH);
        Attempt third = second.next().run();

        assertThat(third.spec.job().programs())
                .extracting(AppSpec::command)
                .containsExactly(List.of("a", "x", "resume"), List.of("b", "resume"));
        assertThat(third.spec.job().forwarded()).containsEntry("JRUN_ATTEMPT", "3");
        assertThat(third.spec.jobId()).isEqualTo(first.spec.id());
        assertThat(third.end(CRASH)).isEqualTo("attempt 3 of 3 failed; no restart is left");
        assertThat(restarter.next()).isNull();
    }

    @Test
    void spareMustHaveTheSlotsAndMayBeJrunsOwnHost() {
        String said = first("-np 4 -host a:2,b:2,small:1,head:2 app")
                .run()
                .losing(0, 1)
                .end(LOSS);
        JobSpec next = restarter.next();

        assertThat(said).endsWith("with head in place of a; no spare host can replace b, so it is tried again");
        assertThat(next.hosts()).extracting(Host::name).containsExactly("head", "b");
        assertThat(next.spareHosts()).extracting(Host::name).containsExactly("small");
        assertThat(next.slots()).containsExactly(2, 2, 1);
        assertThat(next.launcherHost()).isZero();
    }

    @Test
    void noRankStartsWhileALostHostMayStillHaveSome() {
        Attempt first = first("-np 2 -host a,b,c app").run().losing(1);
        first.lingerMillis = 3_900;
        assertThat(first.end(LOSS)).contains("starting attempt 2 in 4 s");
        Attempt second = first.next();
        timers.advance(1_000);
        second.losing(1).end(LOSS);

        Attempt third = second.next().run();
        timers.advance(2_899);
        assertThat(third.ranksRun).isFalse();
        timers.advance(1);
        assertThat(third.ranksRun).isTrue();
    }

    @Test
    void hostThatWasNeverReachedIsReplacedWithNothingToResumeButNotTriedAgain() {
        Attempt first = first("-np 2 -host a,b,c app").losing(1);
        assertThat(first.end(LOSS)).endsWith("with c in place of b");
        Attempt second = first.next().losing(0);

        assertThat(second.spec.job().programs().getFirst().command()).containsExactly("app");
        assertThat(second.end(LOSS)).endsWith("no rank could start and there is no spare host");
        assertThat(restarter.next()).isNull();
    }

    @Test
    void timeoutCoversAllAttempts() {
        Attempt first = first("--timeout 10 app").run();
        timers.advance(7_000);
        first.end(CRASH);

        assertThat(first.next().timeOutAfterMillis).isEqualTo(3_000);
    }

    @Test
    void interruptWhileTheFailureIsReportedEndsTheRun() {
        Attempt first = first("app").run();
        first.end(CRASH);
        first.stop = INTERRUPT;

        assertThat(restarter.reconsider()).containsExactly("not restarting: got SIGINT, and ended the job");
        assertThat(restarter.next()).isNull();
        assertThat(restarter.statusAfter(3)).isEqualTo(130);
    }

    @Test
    void jobIsNotRestartedWithoutItsInput() {
        inputIsKept = false;

        assertThat(first("app").run().end(CRASH)).contains("not restarting", "64 MiB of stdin");
        assertThat(restarter.next()).isNull();
    }

    @Test
    void argumentsAreAddedExactlyWhileACheckpointExists() throws IOException {
        restarter = restarterOf(new RestartPolicy(9, List.of("resume"), directory + "/state.*", List.of()));
        Path checkpoint = Files.writeString(directory.resolve("state.1"), "");
        Attempt first = first("app").run();
        Files.delete(checkpoint);

        assertThat(first.command()).containsExactly("app", "resume");
        assertThat(first.end(CRASH)).endsWith("starting attempt 2 afresh, as no checkpoint exists");
        Attempt second = first.next().run();
        assertThat(second.command()).containsExactly("app");
        Files.writeString(checkpoint, "");
        assertThat(second.end(CRASH)).endsWith("starting attempt 3 from a checkpoint");
        assertThat(second.next().command()).containsExactly("app", "resume");
    }

    @Test
    void twoAlikeFailuresFromOneCheckpointEndTheRunWithTheFirstCause() throws IOException {
        restarter = restarterOf(new RestartPolicy(9, List.of(), directory + "/state", List.of()));
        Attempt attempt = first("app").run();
        Files.writeString(directory.resolve("state"), "1");
        attempt.end(new Failure(139, "rank 0 on a was killed", ""));
        attempt.next().run().end(CRASH);
        attempt = attempt.next().run();
        Files.writeString(directory.resolve("state"), "22");
        assertThat(attempt.end(CRASH)).contains("starting attempt 4");
        assertThat(attempt.next().run().end(CRASH)).contains("starting attempt 5");

        assertThat(attempt.next().run().end(CRASH))
                .containsSubsequence("the first attempt's failure was: rank 0 on a was killed", "failed alike");
        assertThat(restarter.next()).isNull();
    }

    @Test
    void failuresThatDifferInAQuotedLineOrInTheKilledRankAreNotAlike() throws IOException {
        Files.writeString(directory.resolve("state"), "1");
        restarter = restarterOf(new RestartPolicy(19, List.of(), directory + "/state", List.of()));
        Attempt attempt = first("app").run();

        for (Failure failure : List.of(
                failureOf("rank 0 on a", List.of("ERROR: no file")),
                failureOf("rank 0 on a", List.of("ERROR: unknown command")),
                failureOf("rank 0 on a", List.of(), "no file", "see the manual"),
                failureOf("rank 0 on a", List.of(), "no atoms", "see the manual"),
                new Failure(137, "killed", List.of(), "", "rank 0 on a", true, false, List.of()),
                new Failure(137, "killed", List.of(), "", "rank 1 on b", true, false, List.of()),
                failureOf("rank 0 on a", List.of(), "./app(+0x11a9)[0x55d0a1]"),
                failureOf("rank 0 on a", List.of(), "./app(+0x12b0)[0x55d0a1]"))) {
            assertThat(attempt.end(failure)).contains("starting attempt");
            attempt = attempt.next().run();
        }

        assertThat(attempt.end(failureOf("rank 1 on b", List.of(), "./app(+0x12b0)[0x56f3c2]")))
                .contains("failed alike");
    }

    @Test
    void neitherTheRankNorWhatPrecedesAnErrorMakesFailuresDiffer() throws IOException {
        Files.writeString(directory.resolve("state"), "1");
        for (List<Failure> pair : List.of(
                List.of(failureOf("rank 0 on a", List.of()), failureOf("rank 1 on b", List.of())),
                List.of(
                        failureOf("rank 0 on a", List.of(), "using tmp.abc", "FATAL: bad state"),
                        failureOf("rank 0 on a", List.of(), "using tmp.xyz", "FATAL: bad state")))) {
            restarter = restarterOf(new RestartPolicy(9, List.of(), directory + "/state", List.of()));
            Attempt attempt = first("app").run();
            attempt.end(pair.getFirst());

            assertThat(attempt.next().run().end(pair.getLast())).contains("failed alike");
        }
    }

    @Test
    void hangsAndCrashesWithoutWordsAreAlikeOnlyAtOneRank() throws IOException {
        Files.writeString(directory.resolve("state"), "1");
        for (int status : List.of(124, 139)) {
            restarter = restarterOf(new RestartPolicy(9, List.of(), directory + "/state", List.of()));
            var failure = new Failure(status, "failed", "");
            Attempt attempt = first("-np 2 -host a,b app").run();
            attempt.failingOn(0).end(failure);

            assertThat(attempt.next().run().failingOn(1).end(failure)).contains("starting attempt 3");
            assertThat(attempt.next().run().failingOn(1).end(failure)).contains("failed alike");
        }
    }

    @Test
    void placeOfACrashTellsFailuresApartAndIsRepeatedWithTheFirst() throws IOException {
        Files.writeString(directory.resolve("state"), "1");
        restarter = restarterOf(new RestartPolicy(9, List.of(), directory + "/state", List.of()));
        Attempt attempt = first("app").run();
        crashIn("read_mesh", "rank 0 on a", attempt);

        assertThat(crashIn("solve", "rank 0 on a", attempt.next().run())).contains("starting attempt 3");
        assertThat(crashIn("solve", "rank 1 on b", attempt.next().run()))
                .containsSubsequence("crashed in read_mesh", "failed alike");
    }

    private static String crashIn(String function, String rank, Attempt attempt) {
        attempt.addDetails(List.of(
                rank + " crashed in " + function, "its core file is /core of " + rank.toUpperCase(Locale.ROOT)));
        return attempt.end(new Failure(139, rank + " was killed", List.of(), "", rank, true, false, List.of()));
    }

    private static Failure failureOf(String rank, List<String> stdout, String... stderr) {
        return new Failure(1, rank + " failed", List.of(stderr), "", rank, true, false, stdout);
    }

    @Test
    void hostIsReplacedWhenItIsFaultyOrHasTheFirstCauseTwice() {
        restarter = restarterOf(new RestartPolicy(9, List.of(), "", List.of()));
        Attempt attempt = first("-np 2 -host a,b,c,d app").run();

        assertThat(attempt.failingOn(1).end(CRASH)).endsWith("starting attempt 2");
        assertThat(attempt.next().run().failingOn(0).end(CRASH)).endsWith("starting attempt 3");
        assertThat(attempt.next().run().failingOn(1).end(CRASH)).endsWith("with c in place of b");
        Attempt fourth = attempt.next().run();
        fourth.markFaulty(1);
        assertThat(fourth.failingOn(1).end(CRASH)).endsWith("with d in place of c");
        assertThat(attempt.next().run().failingOn(0).end(CRASH)).endsWith("starting attempt 6");
    }

    @Test
    void failedHostCheckCostsASpareAndNoAttempt() {
        restarter = restarterOf(new RestartPolicy(0, List.of("resume"), "", List.of("check")));
        Attempt first = first("-np 2 -host a,b,c app");
        first.markFaulty(1);

        assertThat(first.end(LOSS)).isEqualTo("going on with c in place of b");
        Attempt second = first.next();
        assertThat(second.command()).containsExactly("app");
        assertThat(second.spec.job().forwarded()).containsEntry("JRUN_ATTEMPT", "1");
        second.markFaulty(0);
        assertThat(second.end(LOSS)).endsWith("no spare host can replace a");
        assertThat(restarter.next()).isNull();
    }

    @Test
    void jobThatWasWarnedOfItsEndIsNotRestarted() {
        Attempt first = first("app").run();
        first.noteWarning();

        assertThat(first.end(CRASH)).endsWith("the job's time is nearly over");
        assertThat(restarter.statusAfter(3)).isEqualTo(3);
    }

    @Test
    void checkpointThatALostHostStillWritesIsResumedFromAndAnEmptyDirectoryIsNone() throws IOException {
        restarter = restarterOf(new RestartPolicy(1, List.of("resume"), directory.toString(), List.of()));
        Attempt first = first("-np 2 -host a,b,c app").run().losing(0);
        first.lingerMillis = 4_000;
        assertThat(first.end(LOSS)).contains("afresh");
        Attempt second = first.next().run();

        Files.writeString(Files.createDirectory(directory.resolve("step-1")).resolve("data"), "");
        timers.advance(4_000);

        assertThat(second.ranksRun).isFalse();
        assertThat(second.end(LOSS)).isEqualTo("starting attempt 2 from a checkpoint");
        assertThat(second.next().run().command()).containsExactly("app", "resume");
    }
}
