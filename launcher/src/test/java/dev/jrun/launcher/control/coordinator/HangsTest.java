package dev.jrun.launcher.control.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.control.inspect.StacksQuery;
import dev.jrun.launcher.control.socket.ControlService;
import dev.jrun.launcher.diag.cause.RealCauseFinder;
import dev.jrun.launcher.diag.cause.SuspectsQuery;
import dev.jrun.launcher.diag.watch.HangPlugin;
import dev.jrun.launcher.net.protocol.FrameWriter;
import dev.jrun.launcher.net.protocol.Message;
import dev.jrun.launcher.plan.job.StackDumpPolicy;
import dev.jrun.posix.libc.Signal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HangsTest {
    private static Simulation watched(String options, StackDumpPolicy watch) {
        var job = new Simulation(2, options);
        job.plugins.add(new HangPlugin(watch));
        return job.start();
    }

    private static List<Message.Query> queries(Simulation job) {
        return job.leaves.get(0).orders.stream()
                .filter(Message.Query.class::isInstance)
                .map(Message.Query.class::cast)
                .toList();
    }

    @Test
    void stallIsReportedOnceForEachSilence() {
        var job = watched("", new StackDumpPolicy(false, false, 10_000, 0));
        job.leaves.get(0).print("a\n");
        job.timers.advance(9_900);
        assertThat(queries(job)).isEmpty();

        job.timers.advance(100_000);
        assertThat(queries(job)).hasSize(1);
        assertThat(job.stderr).contains("no output for 10 s");

        job.leaves.get(1).print("b\n");
        job.timers.advance(11_000);
        assertThat(queries(job)).hasSize(2);
        assertThat(job.status).isNull();
    }

    @Test
    void suspensionAStoppedJrunAndAStalledReaderAreNoSilence() {
        var job = watched("", new StackDumpPolicy(false, false, 10_000, 0));
        job.coordinator.suspend(true);
        job.timers.advance(60_000);
        job.coordinator.suspend(false);
        job.timers.freeze(60_000);
        job.timers.advance(1_000);
        job.stallReader();
        job.leaves.get(0).print("a\n");
        job.timers.advance(60_000);
        job.resumeReader();
        job.timers.advance(9_000);
        assertThat(queries(job)).isEmpty();

        job.timers.advance(2_000);
        assertThat(queries(job)).hasSize(1);
    }

    @Test
    void silentHostIsNamedAndTheTimeoutStillEndsTheJob() {
        var job = watched("--timeout 5", new StackDumpPolicy(true, false, 0, 0));
        job.timers.advance(1_000);
        var reply = new FrameWriter();
        new StacksQuery().writeReply(new StacksQuery.Reply(List.of()), reply);
        job.leaves.get(0).send(new Message.Answer(0, queries(job).getFirst().requestId(), reply.payload(), ""));
        assertThat(job.leaves.get(0).orders).noneMatch(Message.Terminate.class::isInstance);

        job.timers.advance(20_000);
        assertThat(job.status).isEqualTo(124);
        assertThat(job.stderr).containsSubsequence("ranks on h1: no answer", "reached its --timeout");
    }

    @Test
    void ranksThatFinishWhileTheirStacksAreReadHaveStillTimedOut() {
        var job = watched("--timeout 5", new StackDumpPolicy(true, false, 0, 0));
        job.timers.advance(1_000);
        job.finishRanks();
        job.timers.advance(20_000);

        assertThat(job.status).isEqualTo(124);
        assertThat(job.stderr).containsOnlyOnce("reached its --timeout");
    }

    @Test
    void ordersNeedNoSocketAndBadOnesChangeNothing() {
        var job = new Simulation(2, "");
        var service = new ControlService(1, null, Map.of());
        job.plugins.add(service);
        service.attach(job.start().coordinator);
        String kill = "{\"verb\": \"%s\", \"job\": \"%s\", \"signal\": \"%s\"}";
        var replies = new ArrayList<String>();
        String id = job.spec.id();

        for (String bad : List.of(
                "",
                "{}",
                "kill",
                kill.formatted("KILL", "another", "TERM"),
                kill.formatted("PAUSE", id, "TERM"),
                kill.formatted("KILL", id, "STOP"))) {
            service.serve(bad, "ann", replies::add);
        }
        job.timers.settle();
        assertThat(replies).hasSize(6).noneMatch(reply -> reply.contains("\"refusal\":\"\""));
        assertThat(job.status).isNull();

        service.serve(kill.formatted("KILL", id, "HUP"), "ann", replies::add);
        job.timers.settle();
        assertThat(job.leaves.get(0).orders).endsWith(new Message.Terminate(Signal.HUP, 30_000));
        assertThat(job.stderr).contains("ann ended the job with jrun kill, by SIGHUP");
        assertThat(replies).hasSize(6);
        service.exited(job.status);
        assertThat(replies.getLast()).contains("status 129");
    }

    private static void answerLastQuery(Simulation job, int host, SuspectsQuery.Suspect... suspects) {
        var reply = new FrameWriter();
        new SuspectsQuery().writeReply(new SuspectsQuery.Reply(List.of(suspects), Map.of(), List.of()), reply);
        job.leaves
                .get(host)
                .send(new Message.Answer(host, queries(job).getLast().requestId(), reply.payload(), ""));
    }

    private static Simulation afterPeerLoss() {
        var job = new Simulation(2, "");
        job.plugins.add(new RealCauseFinder());
        job.start()
                .leaves
                .get(0)
                .send(new Message.Failed(
                        0, new Failure(14, "rank 0 lost it", List.of(), "", "rank 0", true, true, List.of())));
        job.timers.advance(FirstCause.REAL_CAUSE_MILLIS);
        return job;
    }

    @Test
    void peerLossEndsTheJobAtOnceIfNoRankSeemsToHaveFailed() {
        Simulation job = afterPeerLoss();

        answerLastQuery(job, 0);
        answerLastQuery(job, 1);

        assertThat(job.status).isEqualTo(14);
    }

    @Test
    void rankThatHasFailedAndNeverExitsIsBlamedInTheEnd() {
        Simulation job = afterPeerLoss();

        for (int looks = 0; looks < 200 && job.status == null; looks++) {
            answerLastQuery(job, 0);
            answerLastQuery(job, 1, new SuspectsQuery.Suspect("rank 1 on h1", "failed", false, List.of("ValueError")));
            job.timers.advance(250);
        }

        assertThat(job.stderr)
                .startsWith("jrun: rank 1 on h1 failed after 30 s")
                .containsSubsequence("ValueError", "rank 0 lost it, but had only lost a peer.");
    }

    @Test
    void rankThatMayHaveHandledItsExceptionIsAwaitedButNeverBlamed() {
        Simulation job = afterPeerLoss();
        int looks = 0;

        for (; looks < 200 && job.status == null; looks++) {
            answerLastQuery(job, 0);
            answerLastQuery(job, 1, new SuspectsQuery.Suspect("rank 1 on h1", "failed", true, List.of("ValueError")));
            job.timers.advance(250);
        }

        assertThat(looks).isBetween(120, 125);
        assertThat(job.stderr).startsWith("jrun: rank 0 lost it").doesNotContain("ValueError");
    }
}
