package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.Await;
import dev.jrun.it.harness.CPrograms;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.RingStatus;
import dev.jrun.it.harness.Running;
import dev.jrun.it.harness.Tools;
import dev.jrun.it.harness.Warm;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Jobs in one member share no umask, directory, limit or lock, and none can fill its heap. */
@Warm
class WarmIsolationIT extends ProductTest {
    private static final String ON_TWO = "jrun -np 2 -host head,n1 ";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            out  | -outfile-pattern out ./mark | KILL | 137
            out  | -outfile-pattern out ./mark | TERM | 143
            mark | ./mark                      | KILL | 137
            """)
    void jobThatHangsOnAFileHoldsUpNoOtherAndNeverStartsOnceItsClientIsGone(
            String file, String job, String signal, int status) {
        work.add(CPrograms.plain("lease"));
        work.script("mark", "touch started");
        work.write("out", "");
        Running lease = start("./lease " + file).awaitOutput("leased");
        // cat ends only when nothing holds the client's output.
        Running stuck = start("(echo $BASHPID >client; exec " + ON_TWO + job + ") | cat; exit ${PIPESTATUS[0]}");
        lease.awaitOutput("blocked");

        start(ON_TWO + "-errfile-pattern err hostname")
                .endsPromptly()
                .succeedsQuietly()
                .printsLines("head", "n1");
        run("kill -" + signal + " $(<client)").succeedsQuietly();
        stuck.endsPromptly().hasStatus(status);
        if (file.equals("mark")) {
            awaitNoJob();
        }
        lease.type("\n").await().hasStatus(0);

        awaitNoJob();
        run("test -e started").hasStatus(1);
    }

    private void awaitNoJob() {
        Await.within(
                Await.PROMPTLY,
                () -> assertThat(RingStatus.on(host("head"), work).members())
                        .allMatch(member -> Integer.valueOf(0).equals(member.jobs())));
    }

    @Test
    void jobLeavesNothingOnAMemberEvenIfItsRanksCannotStart() {
        work.write("broken", "#!/absent\n");
        List<String> before = stateOfMembers();

        run("umask 071; ulimit -Ss 3000 -Sc 77 -Sl 8 -Sn 99; " + ON_TWO + "--output-dir logs true")
                .succeedsQuietly();
        run("chmod +x broken; " + ON_TWO + "./broken").isRefused(126, "the interpreter of its first line");

        assertThat(stateOfMembers()).isEqualTo(before).allMatch(state -> state.startsWith("/\n"));
        run("find logs -type f -printf '%m\\n' | sort -u").printsLines("606");
    }

    private List<String> stateOfMembers() {
        return RingStatus.on(host("head"), work).members().stream()
                .limit(2)
                .map(member -> work.start(
                                host(member.host()),
                                "cd /proc/" + member.pid() + "; readlink cwd; grep Umask status; cat limits")
                        .await()
                        .succeedsQuietly()
                        .stdout())
                .toList();
    }

    @Test
    void whereUnshareIsForbiddenOnlyAJobThatMakesFilesWithAnotherUmaskGoesCold() {
        work.add(CPrograms.plain("forbid"));
        work.script("contained", """
                set -e
                export JRUN_RING=contained
                umask 022; jrun ring start >/dev/null; trap 'jrun ring stop' EXIT
                umask 027; jrun -np 1 sh -c umask
                jrun -np 1 -outfile-pattern out true; stat -c %a out
                """);

        run("./forbid ./contained").succeedsQuietly().printsLines("0027", "640");

        assertThat(ring().takeColdLaunches()).singleElement().asString().contains("with your umask");
    }

    @Test
    void memberWithoutAClientStillGivesRanksTheirStateAndKeepsNone() {
        String client = run("echo '" + Tools.prefix() + "'/lib/jrun/image-*/bin/jrun-client")
                .lines()
                .getFirst();
        cluster().mount("n4", client, "--bind", "/dev/null");
        work.write("broken", "#!/absent\n");
        run("chmod +x broken; jrun ring start --name plain -host n4").succeedsQuietly();
        String member = "cd /proc/$(pgrep -f 'jrun [-]-ring-member'); readlink cwd; grep Umask status; cat limits";
        String before = work.start(host("n4"), member).await().succeedsQuietly().stdout();

        String job = "umask 071; ulimit -Ss 3000; jrun --ring plain ";
        run(job + "bash -c 'echo $(umask) $(ulimit -s) $(ls broken)'")
                .succeedsQuietly()
                .printsLines("0071 3000 broken");
        run(job + "./broken").isRefused(126, "the interpreter of its first line");

        work.start(host("n4"), member).await().printsExactly(before);
        run("jrun ring stop --name plain").succeedsQuietly();
    }

    @Test
    void preloadsBeyondTheMembersShareOfTheHeapGoCold() {
        work.script("hold", "echo up\n" + HOLD);
        run("truncate -s 10M ten; truncate -s 90M ninety").succeedsQuietly();
        Running first = start(ON_TWO + "--preload ten ./hold").awaitOutput(2, "up");

        for (String file : List.of("ten", "ninety")) {
            run(ON_TWO + "--preload " + file + " hostname").succeedsQuietly().printsLines("head", "n1");
            assertThat(ring().takeColdLaunches()).singleElement().asString().contains("KiB of preloaded files");
        }
        run(ON_TWO + "--preload hold true").succeedsQuietly();
        release();
        first.await().succeedsQuietly();

        run(ON_TWO + "--preload ten true").succeedsQuietly();
        // Other tests bound a member's peak size, so they get new members.
        run("jrun ring stop").succeedsQuietly();
    }

    @Test
    void stdinThatRestartsWouldKeepBeyondAQuarterOfTheHeapGoesCold() {
        work.script("hold", "echo up\n" + HOLD);
        run("truncate -s 60M big").succeedsQuietly();
        String job = "jrun -np 1 -host head --restart 1 ";
        Running four = start("for i in 1 2 3 4; do " + job + "./hold <big & done; wait")
                .awaitOutput(4, "up");

        for (String line : List.of(job + "true <big", "echo | " + job + "true")) {
            run(line).succeedsQuietly();
            assertThat(ring().takeColdLaunches()).singleElement().asString().contains("MiB of stdin");
        }
        run(job + "true <hold && " + job + "true </dev/null").succeedsQuietly();
        release();
        four.await().succeedsQuietly();

        run(job + "true <big").succeedsQuietly();
        run("jrun ring stop").succeedsQuietly();
    }

    @Test
    void jobThatWritesFilesKeepsToTheCallersLimitOnFileSize() {
        for (String job : List.of("-outfile-pattern big seq 100000", "seq 100000 >big")) {
            run("(ulimit -Sf 10; jrun -np 1 -host head " + job + ") 2>&1 | cat >err; stat -c %s big; rm big")
                    .printsLines("10240");
            assertThat(ring().takeColdLaunches()).singleElement().asString().contains("limit on file size");
        }
    }

    @Test
    void secretInAProgramsPathOrDirectoryIsNeitherShownNorRecorded() {
        run("mkdir hunter2hunter2").succeedsQuietly();
        work.script("hunter2hunter2/hold", "echo up\n" + HOLD);
        String jrun = "export MY_TOKEN=hunter2hunter2; jrun -np 1 -host head ";
        Running job = start(jrun + "$MY_TOKEN/hold").awaitOutput("up");
        Await.within(Await.PROMPTLY, () -> run("jrun ring status").mentions("<redacted>/hold"));
        assertThat(run("jrun ring status --json").stdout()).doesNotContain("hunter2");
        release();
        job.await().succeedsQuietly();

        for (String rest : List.of("--dry-run true", "--dry-run --json true", "--record r.json true; cat r.json")) {
            assertThat(run(jrun + "-wdir $PWD/$MY_TOKEN " + rest).stdout())
                    .contains("/<redacted>")
                    .doesNotContain("hunter2");
        }
    }

    @Test
    void burstOfFiftyJobsIsServedWarm() {
        run("for i in {1..50}; do jrun -np 3 -host head,n1,n2 hostname || echo failed & done | sort | uniq -c | xargs")
                .succeedsQuietly()
                .printsLines("50 head 50 n1 50 n2");
        run("jrun ring stop").succeedsQuietly();
    }
}
