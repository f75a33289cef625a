package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Running;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reaching the hosts over ssh. */
class LaunchIT extends ProductTest {
    private static final String SIX_HOSTS = "-np 6 -host n1,n2,n3,n4,n5,n6";
    private static final String WHERE = " sh -c 'echo $JRUN_RANK on $(hostname)'";

    @Test
    void hostsWithoutCountsGetEvenBlocks() {
        work.script("app", "echo $JRUN_RANK/$JRUN_SIZE $JRUN_LOCAL_RANK $JRUN_HOST $(hostname) $VAR");

        run("VAR=value jrun -np 16 -host n1,n2 -x VAR ./app")
                .succeedsQuietly()
                .printsPerRank(16, rank -> rank + "/16 " + rank % 8 + (rank < 8 ? " n1 n1" : " n2 n2") + " value");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-host n1:1,n2:3", "-hostfile hosts"})
    void countsSayHowManyRanksEachHostGets(String hosts) {
        work.write("hosts", "n1 slots=1\nn2 slots=3\n");

        run("jrun -np 4 " + hosts + WHERE).succeedsQuietly().printsLines("0 on n1", "1 on n2", "2 on n2", "3 on n2");
    }

    @Test
    void severalProgramsSpanTheHosts() {
        work.script("master", "echo master $JRUN_RANK $1 $(hostname)");
        work.script("worker", "echo worker $JRUN_RANK $1 $(hostname)");

        run("jrun -host n1:2,n2:2 -np 1 ./master a : -np 3 ./worker b")
                .succeedsQuietly()
                .printsLines("master 0 a n1", "worker 1 b n1", "worker 2 b n2", "worker 3 b n2");
    }

    @Test
    void eachHostHasOneSmallAgentAndTheLaunchersOwnNeedsNoLogin() {
        recordLogins();
        work.script("rank", "echo ready\n" + HOLD);

        Running job = start("jrun -np 48 -host head,n1,n2 ./rank").awaitOutput(48, "ready");

        assertThat(host("head").jvms()).hasSize(1);
        for (String name : List.of("n1", "n2")) {
            assertThat(host(name).jvm().arguments()).endsWith("--agent");
            assertThat(host(name).jvm().peakResidentMegabytes()).isLessThan(64);
        }
        release();
        job.await().succeedsQuietly();
        assertThat(logins()).map(Login::host).containsExactlyInAnyOrder("n1", "n2");
    }

    @Test
    void sshConfigurationMadeForOtherUsesDoesNotStopALaunch() {
        cluster().setSshConfig("""
                IgnoreUnknown UseKeychain
                UseKeychain yes
                SessionType none
                RemoteCommand tmux
                RequestTTY force
                """);

        run("jrun -np 1 -host n1" + WHERE).succeedsQuietly().printsLines("0 on n1");
    }

    @Test
    void timingShowsASlowLoginAndARankThatIsLateToJoin() {
        work.add(Mpi.MPICH_5.program("allreduce"));
        work.script("rank", "if [ $JRUN_HOST = n2 ]; then sleep 1; fi\n./allreduce");
        cluster().setLoginScript("if [ $(hostname) = n1 ]; then sleep 2; fi");

        String report =
                run("jrun --timing -np 2 -host n1,n2 ./rank").hasStatus(0).stderr();

        assertThat(report)
                .containsPattern("JVM start +[1-9]")
                .containsPattern("reaching hosts +\\d{4,}\\.\\d ms +slowest: n1")
                .containsPattern("wire-up +\\d{3,}\\.\\d ms +slowest: n[12]");
    }

    @Test
    void timingLeavesOutTheScriptThatBecameJrun() {
        String report =
                run("sleep 10; exec jrun --timing -np 1 true").hasStatus(0).stderr();

        assertThat(report).containsPattern("JVM start +\\d{1,4}\\.\\d ms");
    }

    @Test
    void linksOpenNoPortToTheNetwork() {
        work.script("rank", "ss -Hltn | awk '$4 !~ /^(127\\.|\\[::1\\]|\\[::ffff:127\\.)|:22$/'");

        run("jrun --fanout 1 -np 3 -host head,n1,n2 ./rank").succeedsQuietly().printsExactly("");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void agentsStartEachOtherInATree(int fanout) {
        recordLogins();

        run("jrun --fanout " + fanout + " " + SIX_HOSTS + WHERE)
                .succeedsQuietly()
                .printsPerRank(6, rank -> rank + " on n" + (rank + 1));

        assertThat(logins()).map(Login::host).containsExactlyInAnyOrder("n1", "n2", "n3", "n4", "n5", "n6");
        Map<String, Long> children =
                logins().stream().collect(Collectors.groupingBy(Login::from, Collectors.counting()));
        assertThat(children.values()).allSatisfy(count -> assertThat(count).isLessThanOrEqualTo(fanout));
    }

    @Test
    void launchGoesFlatWhenOnlyTheLauncherCanLogIn() {
        cluster().acceptLoginsOnlyFromHead();

        run("jrun -v --fanout 2 " + SIX_HOSTS + WHERE)
                .hasStatus(0)
                .reports("flat")
                .printsPerRank(6, rank -> rank + " on n" + (rank + 1));
    }

    @Test
    void flatLaunchIsQuietAndMakesFewLoginsAtATime() {
        cluster().acceptLoginsOnlyFromHead();
        cluster()
                .setLoginScript("echo 1 >> %1$s/logins; sleep 0.5; echo -1 >> %1$s/logins".formatted(work.directory()));

        run("jrun --fanout 2 " + SIX_HOSTS + " true").succeedsQuietly();

        int underWay = 0;
        for (String change : work.read("logins").lines().toList()) {
            underWay += Integer.parseInt(change);
            assertThat(underWay).isLessThanOrEqualTo(2);
        }
        assertThat(work.read("logins")).hasLineCount(12);
    }

    @Test
    void hostsNeedNotResolveTheLaunchersName() {
        run("unshare --uts sh -c 'hostname unlisted && exec jrun --fanout 1 -np 2 -host n1,n2 hostname'")
                .succeedsQuietly()
                .printsLines("n1", "n2");
    }

    @Test
    void whatLoginScriptsPrintIsNotTheJobsOutput() {
        cluster().setLoginScript("""
                echo Welcome to the cluster
                echo quota warning >&2
                seq 3000
                printf '\\0\\377\\033[31m no newline'
                """);

        run("jrun --fanout 1 -np 2 -host n1,n2 hostname").succeedsQuietly().printsLines("n1", "n2");
    }

    @Test
    void sshAgentIsNotForwarded() {
        cluster().setLoginScript("echo ${SSH_AUTH_SOCK-none} >> " + work.directory() + "/sockets");

        run("ssh-agent jrun --fanout 1 -np 2 -host n1,n2 true").succeedsQuietly();

        assertThat(work.read("sockets")).isEqualTo("none\nnone\n");
    }

    @Test
    void jrunStartedByARankIsAJobOfItsOwn() {
        work.add(Mpi.MPICH_5.program("allreduce"));
        work.script("outer", """
                inner=$(jrun -np 1 printenv JRUN_JOB_ID)
                [[ $inner && $inner != "$JRUN_JOB_ID" ]] || echo the jobs share an id
                jrun -np 3 -host n3:1,n4:2 ./allreduce
                """);

        List<String> inner = List.of(
                "0 of 3, one of 1 on n3, program 0, sum 3",
                "1 of 3, one of 2 on n4, program 0, sum 3",
                "2 of 3, one of 2 on n4, program 0, sum 3");
        run("jrun --stdin none -np 2 -host n1,n2 ./outer").succeedsQuietly().printsPerRank(6, n -> inner.get(n % 3));
    }

    @Test
    void innerPmixJobDoesNotJoinTheOuterOne() {
        work.add(Mpi.OPEN_MPI_4.program("allreduce"));

        run("jrun -np 1 -host n1 jrun -np 2 ./allreduce")
                .succeedsQuietly()
                .printsPerRank(2, rank -> rank + " of 2, one of 2 on n1, program 0, sum 1");
    }

    private record Login(String host, String from) {}

    private void recordLogins() {
        cluster().setLoginScript("echo $(hostname) $SSH_CLIENT >> " + work.directory() + "/logins");
    }

    private List<Login> logins() {
        return work.read("logins")
                .lines()
                .map(line -> line.split(" "))
                .map(words -> new Login(words[0], words[1]))
                .toList();
    }
}
