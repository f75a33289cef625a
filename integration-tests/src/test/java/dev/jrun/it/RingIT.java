package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.jrun.it.harness.Await;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Result;
import dev.jrun.it.harness.RingStatus;
import dev.jrun.it.harness.Running;
import dev.jrun.it.harness.TestHost;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The commands of a healthy ring. A start is dear, so each test follows one ring through several steps. */
class RingIT extends ProductTest {
    private static final String WARM = "jrun --launcher ring ";

    @BeforeEach
    void writeRank() {
        work.script("hold", "echo on $(hostname)\n" + HOLD);
    }

    private Result runOn(TestHost host, String script) {
        return work.start(host, script).await();
    }

    @Test
    void ringServesWithoutLoginsChangesItsMembersAndStopsWithoutATrace() {
        work.write("hosts", "# the ring\r\nn1 slots=2\r\nn2\tslots=1\r\n");
        run("jrun ring start -hostfile hosts").succeedsQuietly().printsLines("ring 'default': 2 members, on n1, n2");
        run("jrun ring start -host n3").isRefused(125, "already running", "n1");
        run("jrun ring add n1").isRefused(125, "n1 is already a member");
        run("jrun ring remove n3").isRefused(125, "n3 is not a member");
        runOn(host("n1"), "jrun ring add n3:3").succeedsQuietly().mentions("3 members, on n1, n2, n3");
        cluster().refuseAllLogins();

        run("jrun hostname").succeedsQuietly().printsLines("n1", "n1", "n2", "n3", "n3", "n3");
        runOn(host("n3"), "jrun -host head,n2 hostname").succeedsQuietly().printsLines("head", "n2");
        run("jrun ring test").succeedsQuietly().mentions("a message went round 4 hosts in ");

        Running onN2 = start("jrun -host n1,n2 ./hold").awaitOutput(2, "on ");
        Running elsewhere = start("jrun -host n1,n3 ./hold").awaitOutput(2, "on ");
        run("jrun ring remove n2").succeedsQuietly().mentions("2 members, on n1, n3");
        assertThat(host("n2").processes()).isEmpty();
        onN2.endsPromptly().hasStatus(125).reports("member on n2 was stopped");
        run(WARM + "-host n2 hostname").isRefused(125, "no member on n2");
        assertThat(run("jrun ring status").succeedsQuietly().stdout())
                .startsWith("ring 'default': 2 members, 1 job\n")
                .containsPattern("n3 +up +\\d+ +3 +\\d+ +[\\d.]+ +1 +1\n")
                .containsPattern("job \\w+  from head  2 ranks on n1, n3  \\./hold\n");

        runOn(host("n3"), "jrun ring stop").succeedsQuietly();
        assertThat(cluster().hosts()).allSatisfy(host -> {
            assertThat(host.rankProcesses()).isEmpty();
            assertThat(host.temporaryFiles()).isEmpty();
        });
        elsewhere.endsPromptly().wasEndedByRingStop();
    }

    @Test
    void jobsSideBySideSpreadOverFreeSlotsFromAnyMember() {
        run("jrun ring start -host head:2,n1:2,n2:2").succeedsQuietly();
        Running first = start("jrun -np 3 ./hold").awaitOutput(3, "on ");
        Running second = start("jrun -np 1 ./hold").awaitOutput("on ");
        Await.within(
                Await.PATIENCE,
                () -> assertThat(RingStatus.on(host("n1"), work).jobs())
                        .extracting(RingStatus.Job::startedOn, RingStatus.Job::ranks)
                        .containsExactly(tuple("head", Map.of("head", 2, "n1", 1)), tuple("head", Map.of("n1", 1))));
        Running third = work.start(host("n1"), "jrun -np 2 ./hold").awaitOutput(2, "on ");

        RingStatus status = RingStatus.on(host("n2"), work);
        assertThat(status.entrance()).isNull();
        assertThat(status.members())
                .extracting(RingStatus.Member::host, RingStatus.Member::slots, RingStatus.Member::ranks)
                .containsExactly(tuple("head", 2, 2), tuple("n1", 2, 2), tuple("n2", 2, 2));
        release();
        first.await().succeedsQuietly().printsLines("on head", "on head", "on n1");
        second.await().succeedsQuietly().printsLines("on n1");
        third.await().succeedsQuietly().printsLines("on n2", "on n2");
        run("jrun ring stop").succeedsQuietly();
    }

    @Test
    void ringsOfOtherNamesAndOtherUsersAreApart() {
        TestHost guest = cluster().headAsGuest();
        run("chmod 755 .; jrun ring start -host n1").succeedsQuietly();

        runOn(guest, WARM + "id -un").isRefused(125, "you have no ring on head");
        runOn(guest, "jrun ring status").isRefused(1, "you have no ring");
        runOn(guest, "jrun ring stop").hasStatus(0).reports("you have no ring");
        runOn(guest, "jrun ring start -host n1").succeedsQuietly();
        run("jrun ring start --name other -host n2").succeedsQuietly().mentions("ring 'other'");

        String who = "sh -c 'echo $(id -un) $(hostname)'";
        runOn(guest, WARM + who).succeedsQuietly().printsLines("guest n1");
        run(WARM + "--ring other " + who).succeedsQuietly().printsLines("root n2");
        run("JRUN_RING=other " + WARM + who).succeedsQuietly().printsLines("root n2");
        runOn(guest, "jrun ring stop").succeedsQuietly();
        run("JRUN_RING=other jrun ring stop").succeedsQuietly();
        run(WARM + who).succeedsQuietly().printsLines("root n1");
        run("jrun ring stop").succeedsQuietly();
    }

    @Test
    void startThatFailsOnOneHostLeavesNoMemberAnywhere() {
        run("jrun ring start -host n1,nowhere").isRefused(125, "nowhere");
        run("jrun ring start -host n1,10.77.0.1").isRefused(125, "already has a member", "only once");
    }

    @Test
    void commandsSayWhenThereIsNoRingOrTheLineIsBad() {
        for (String command : List.of("test", "add a")) {
            runLocally("jrun ring --name absent " + command).isRefused(1, "you have no ring 'absent'", "ring start");
        }
        runLocally("jrun ring strat").isRefused(125, "no command 'strat'");
        runLocally("jrun ring --help").succeedsQuietly().mentions("jrun ring add HOST");
    }

    @Test
    void jobsThatStartTogetherOnDifferentHostsGetDifferentSlotsAndTheRestQueue() {
        work.script("hold", "echo on $(hostname) >>ranks\n" + HOLD);
        run("touch ranks; jrun ring start -host n1:2,n2:2,n3:2").succeedsQuietly();
        String gate = "until [ -e gate ]; do sleep 0.01; done; ";
        List<Running> jobs = Stream.of("n1", "n2", "n3")
                .map(name -> work.start(host(name), gate + "jrun -np 2 ./hold"))
                .toList();
        work.write("gate", "");
        Await.within(
                Await.PATIENCE,
                () -> assertThat(work.read("ranks").lines())
                        .containsExactlyInAnyOrder("on n1", "on n1", "on n2", "on n2", "on n3", "on n3"));

        runOn(host("n2"), "jrun --nooversubscribe -np 1 true").isRefused(125, "too few slots are free");
        run("jrun --wait -np 7 true").isRefused(125, "can never fit");
        run("jrun -np 1 true").succeedsQuietly();
        Running killed =
                start("echo $$ >pid; exec jrun --wait -np 6 touch never").awaitMessage("waiting for free slots");
        // Only a cold launch can read a pipe.
        Running cold = start("jrun --wait --app <(echo -np 6 hostname)").awaitMessage("behind 1 job");
        run("kill -KILL $(cat pid)").hasStatus(0);
        killed.await();
        release();

        cold.await().hasStatus(0).printsLines("n1", "n1", "n2", "n2", "n3", "n3");
        jobs.forEach(job -> job.await().succeedsQuietly());
        assertThat(work.has("never")).isFalse();
        run("jrun ring stop").succeedsQuietly();
    }

    @Test
    void restartOntoABusySpareWaitsForItsSlotUntilTheJobIsEnded() {
        run("jrun ring start -host n1,n2").succeedsQuietly();
        Running holder = start("jrun -np 1 -host n2 ./hold").awaitOutput("on n2");
        work.script("app", "[ $(hostname) = n2 ] && ls go");
        String job = "jrun --wait --restart 2 -np 1 ./app";
        Running killed = start(job.replace("--wait", "--wait -a night")).awaitMessage("waiting for free slots");
        run("jrun kill night").hasStatus(0);
        killed.await().hasStatus(143).reports("not restarting");
        Running ended = start("echo $$ >pid; exec " + job).awaitMessage("waiting for free slots");
        run("kill -INT $(cat pid)").hasStatus(0);
        ended.await().hasStatus(130);

        Running moved = start(job.replace("--wait", "--wait --timeout 4")).awaitMessage("waiting for free slots");
        release();

        moved.await().hasStatus(0).printsLines("go").reports("with n2 in place of n1");
        holder.await().succeedsQuietly();
        run("jrun ring stop").succeedsQuietly();
    }

    @Test
    void claimsOutliveTheMemberThatKeptTheLedger() {
        run("jrun ring start -host n1,n2").succeedsQuietly();
        Running first = work.start(host("n2"), "jrun -np 1 ./hold").awaitOutput("on n1");

        host("head").jvm().signal("KILL");

        Await.within(
                Await.PATIENCE, () -> runOn(host("n1"), "jrun -np 1 hostname").printsLines("n2"));
        release();
        first.await().succeedsQuietly();
        runOn(host("n1"), "jrun ring stop").hasStatus(0);
    }

    @Test
    void boundJobsSideBySideGetDifferentCoresAndGpus() {
        assumeTrue(Runtime.getRuntime().availableProcessors() > 1, "there is only one CPU");
        work.script("hold", "echo on $(grep Cpus_allowed_list /proc/self/status) $CUDA_VISIBLE_DEVICES\n" + HOLD);
        run("jrun ring start -host n1:4").succeedsQuietly();
        String job = "jrun -np 1 --bind-to hwthread -x CUDA_VISIBLE_DEVICES=4,5 --gpus-per-rank 1 ";
        Running first = start(job + "./hold").awaitOutput("\n");
        Running second = start(job + "./hold").awaitOutput("\n");

        assertThat(first.stdout()).endsWith(" 4\n");
        assertThat(second.stdout())
                .endsWith(" 5\n")
                .doesNotStartWith(first.stdout().replace(" 4\n", " "));
        run(job + "--nooversubscribe true").isRefused(125, "1 GPU on n1, which has 2, with 2 in use");
        release();
        List.of(first, second).forEach(each -> each.await().succeedsQuietly());
        run(job + "./hold; jrun ring stop").printsExactly(first.stdout());
    }

    @Test
    void queueGoesOnAfterAStopThatWasInterrupted() {
        run("jrun ring start -host n1,n2").succeedsQuietly();
        Running first = start("jrun -np 1 -host n1 ./hold").awaitOutput("on n1");
        host("n2").jvm().signal("STOP");
        // The command closes the queue, and then waits a second for n2.
        run("timeout -s KILL 0.9 jrun ring stop").hasStatus(137);
        host("n2").jvm().signal("CONT");
        release();
        first.await().hasStatus(0);

        run("jrun --wait -np 1 true").hasStatus(0);
        run("jrun ring stop").succeedsQuietly();
    }

    @Test
    void queuedJobsFailWhenTheirRingStops() {
        run("jrun ring start -host n1").succeedsQuietly();
        Running first = start("jrun -np 1 ./hold").awaitOutput("on n1");
        List<Running> queued =
                List.of(start("jrun --wait -np 1 touch never"), start("jrun --wait --app <(echo -np 1 touch never)"));
        queued.forEach(job -> job.awaitMessage("waiting for free slots"));

        run("jrun ring stop").succeedsQuietly();

        first.await();
        queued.forEach(job -> job.await().hasStatus(125));
        assertThat(work.has("never")).isFalse();
    }
}
