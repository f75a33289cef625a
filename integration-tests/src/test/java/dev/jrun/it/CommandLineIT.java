package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import dev.jrun.it.harness.ProductTest;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The command line, and the plan that it gives. None of this needs a cluster. */
class CommandLineIT extends ProductTest {
    @ParameterizedTest
    @ValueSource(strings = {"-np", "-n"})
    void startsThatManyRanks(String flag) {
        runLocally("jrun " + flag + " 4 sh -c 'echo $JRUN_RANK of $JRUN_SIZE'")
                .succeedsQuietly()
                .printsPerRank(4, rank -> rank + " of 4");
    }

    @Test
    void localJobNeedsNoSsh() {
        work.script("bin/ssh", "touch contacted; exit 255");

        runLocally("PATH=$PWD/bin:$PATH jrun -np 2 echo hello")
                .succeedsQuietly()
                .printsLines("hello", "hello");

        assertThat(work.has("contacted")).isFalse();
    }

    /** The client starts Java itself, unless there is a limit for the start script to look at. */
    @Test
    void clientAndStartScriptStartTheSameJvm() {
        work.script(
                "show",
                "cat /proc/$PPID/{cmdline,environ} | tr '\\0' '\\n' | grep -v ^JRUN_ENVIRONMENT_FD=; grep ^Sig[BI] /proc/$PPID/status");

        assertThat(runLocally("jrun -np 1 ./show").succeedsQuietly().stdout())
                .contains("/lib/jrun.aot\n")
                .isEqualTo(runLocally("ulimit -f 9999999; jrun -np 1 ./show")
                        .succeedsQuietly()
                        .stdout());
    }

    @Test
    void plainLaunchDoesWithoutTheStartScriptsTools() {
        runLocally("unshare --mount bash -c 'mount --bind /bin/false /usr/bin/base64 && jrun -np 2 /bin/echo up'")
                .succeedsQuietly()
                .printsLines("up", "up");
    }

    @Test
    void laterRanksStartAsTheFirstDoes() {
        work.script(
                "show",
                "echo $(pwd; umask; ls /proc/self/fd; grep ^Sig[BI] /proc/self/status; cat /proc/self/limits) $(($(ps -o pgid= $$) - $$))");

        assertThat(runLocally("umask 027; ulimit -Sn 99; ulimit -Ss 4096; jrun -np 4 -wdir /usr $PWD/show")
                        .succeedsQuietly()
                        .stdout()
                        .lines()
                        .distinct())
                .singleElement()
                .asString()
                .startsWith("/usr 0027 0 1 2 3 4 SigBlk: 0000000000000000 SigIgn: 0000000000000000 ")
                .contains("stack size 4194304", "open files 99 ")
                .endsWith(" 0");
    }

    @Test
    void laterRankThatCannotStartSaysWhy() {
        work.script("once", "rm -f $0");

        runLocally("jrun -np 200 --keep-going ./once").reports("cannot run ", "once: No such file or directory");
    }

    @Test
    void helpNamesTheOptions() {
        runLocally("jrun --help=all")
                .succeedsQuietly()
                .mentions("-np", "-host", "-hostfile", "-x", "-wdir", "--dry-run", "--fanout", "--grace", "--stdin");
    }

    @Test
    void versionNamesJrun() {
        assertThat(runLocally("jrun --version").succeedsQuietly().stdout()).containsPattern("^jrun \\d+\\.\\d+");
    }

    @Test
    void optionsAfterTheProgramAreItsOwn() {
        runLocally("jrun -np 1 printf '%s\\n' -np 3 --help --version -v")
                .succeedsQuietly()
                .printsExactly("-np\n3\n--help\n--version\n-v\n");
    }

    @Test
    void programsJoinedByColonAreOneJob() {
        runLocally(
                        "jrun -np 1 sh -c 'echo master $JRUN_RANK/$JRUN_SIZE' : -np 2 sh -c 'echo worker $JRUN_RANK/$JRUN_SIZE'")
                .succeedsQuietly()
                .printsLines("master 0/3", "worker 1/3", "worker 2/3");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -np 16 -host a,b      | a a a a a a a a b b b b b b b b
            -np 6 -host a,b,c     | a a b b c c
            -np 4 -host a:2,b:2   | a a b b
            -np 4 -host a:1,b:3   | a b b b
            -np 4 -hostfile hosts | a a a b
            """)
    void dryRunPlacesRanksInBlocks(String options, String hosts) {
        work.write("hosts", "a slots=3\nb slots=1\n");

        String plan = runLocally("jrun --dry-run --json " + options + " ./absent")
                .succeedsQuietly()
                .stdout();

        List<JsonElement> ranks = JsonParser.parseString(plan)
                .getAsJsonObject()
                .getAsJsonArray("ranks")
                .asList();
        assertThat(ranks)
                .map(rank -> rank.getAsJsonObject().get("host").getAsString())
                .containsExactly(hosts.split(" "));
        assertThat(ranks)
                .map(rank -> rank.getAsJsonObject().get("rank").getAsInt())
                .isEqualTo(IntStream.range(0, ranks.size()).boxed().toList());
    }

    @Test
    void dryRunShowsThePlanAndContactsNothing() {
        work.script("bin/ssh", "touch contacted; exit 255");

        runLocally("PATH=$PWD/bin:$PATH jrun --dry-run -np 4 -host alpha,beta ./absent")
                .succeedsQuietly()
                .mentions("alpha", "beta", "./absent");
        runLocally("jrun --dry-run -np 1 touch contacted").succeedsQuietly();

        assertThat(work.has("contacted")).isFalse();
    }

    @Test
    void verboseDryRunShowsWhereEachValueCameFrom() {
        List<String> plan = runLocally("UCX_TLS=self,sm jrun --dry-run -v -np 2 -host a,b -x GIVEN=42 ./absent")
                .hasStatus(0)
                .lines();

        assertThat(plan).anySatisfy(line -> assertThat(line).contains("GIVEN", "42", "-x"));
        assertThat(plan)
                .anySatisfy(line -> assertThat(line)
                        .contains("UCX_TLS", "self,sm")
                        .containsPattern("environment|forwarded|inherited"));
    }

    @Test
    void bareNameIsLookedUpOnPathAndThenInTheDirectory() {
        work.script("bin/both", "echo from PATH");
        work.script("both", "echo from the directory");
        work.script("only-here", "echo from the directory");

        runLocally("PATH=$PWD/bin:$PATH jrun -np 1 both : -np 1 only-here")
                .succeedsQuietly()
                .printsLines("from PATH", "from the directory");
    }
}
