package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Running;
import org.junit.jupiter.api.Test;

class RecordIT extends ProductTest {
    /** A path is such as "attempts.0.hosts". */
    private JsonElement at(String file, String path) {
        JsonElement found = JsonParser.parseString(work.read(file));
        for (String step : path.split("\\.")) {
            found = found instanceof JsonObject object
                    ? object.get(step)
                    : found.getAsJsonArray().get(Integer.parseInt(step));
        }
        return found;
    }

    private String text(String file, String path) {
        return at(file, path).getAsString();
    }

    @Test
    void likeRunsDoNotDifferAndAChangedLibraryOnOneHostIsNamedFirst() {
        work.add(Mpi.OPEN_MPI_4.program("allreduce"));
        cluster().setLoginScript("export UCX_TLS=tcp,self SITE_TOKEN=of-the-login");
        String job = "jrun -host n1,n2 -x LD_LIBRARY_PATH=$PWD/lib --record ";
        run("mkdir lib other && " + job + "a ./allreduce && " + job + "b ./allreduce")
                .hasStatus(0);

        run("jrun diff a b").hasStatus(0).printsExactly("").reports("no differences");
        assertThat(at("a", "software").getAsJsonArray()).hasSize(1);
        assertThat(at("a", "software.0.hosts")).hasToString("[\"n1\",\"n2\"]");
        assertThat(text("a", "software.0.file.sha256"))
                .isEqualTo(run("sha256sum allreduce").stdout().split(" ")[0]);
        assertThat(text("a", "software.0.mpi.0")).startsWith("Open MPI at /");
        assertThat(text("a", "host_environment.0.values.UCX_TLS")).isEqualTo("tcp,self");
        assertThat(text("a", "systems.0.values.kernel"))
                .isEqualTo(run("uname -r").stdout().strip());
        assertThat(work.read("a")).doesNotContain("of-the-login");

        run("cp $(ldd allreduce | awk '/libmpi.so/ {print $3}') other && echo >>other/libmpi.so.40")
                .hasStatus(0);
        cluster().mount("n2", work.directory() + "/lib", "--bind", work.directory() + "/other");
        run("MXM_OOB_FIRST_SL=0 " + job + "c ./allreduce").hasStatus(0);

        assertThat(run("jrun diff a c").hasStatus(1).stdout())
                .containsSubsequence(
                        "Libraries",
                        "libmpi.so.40",
                        "+ " + work.directory() + "/lib/libmpi.so.40",
                        "on n2",
                        "MXM_OOB_FIRST_SL",
                        "+ 0")
                .doesNotContain("libc.so", "Hosts", "Outcome");
    }

    @Test
    void recordIsThereWhileTheJobRunsAndTellsOfAnInterrupt() {
        Running job = start("umask 0; jrun -np 1 --record run sh -c 'echo up; sleep 100'")
                .awaitOutput("up");
        assertThat(text("run", "outcome.state")).isEqualTo("running");
        assertThat(text("run", "software.0.file.name")).isEqualTo("sh");

        signalJrun("INT");

        job.endsPromptly().hasStatus(130);
        assertThat(text("run", "outcome.status")).isEqualTo("130");
        assertThat(text("run", "outcome.cause")).contains("SIGINT");
        runLocally("stat -c %a run; ls -A | grep jrun-record").printsExactly("600\n");
    }

    @Test
    void attemptsResourcesAndLoadedLibrariesAreKeptAndSecretsAreNot() {
        work.script("app", """
                [ $JRUN_ATTEMPT = 2 ] || { echo refused $A_TOKEN >&2; exit 3; }
                exec perl -MPOSIX -e '$held = "x" x 100e6; 1 until (times)[0] > 0.3; sleep 1'
                """);

        runLocally(
                        "A_TOKEN=hidden-one PROXY=http://ann:hidden@proxy UCX_IB_PKEY=0x7fff jrun -np 1 --restart 1 --record run"
                                + " -x B_KEY=hidden -env DB_PASS hidden --restart-args '--token hidden' ./app --password=hidden")
                .hasStatus(0);

        assertThat(work.read("run")).doesNotContain("hidden");
        assertThat(text("run", "environment.UCX_IB_PKEY")).isEqualTo("0x7fff");
        assertThat(text("run", "attempts.0.outcome.last_lines.0")).isEqualTo("refused <redacted>");
        assertThat(text("run", "attempts.1.outcome.state")).isEqualTo("succeeded");
        assertThat(at("run", "resources.user_seconds").getAsDouble()).isGreaterThanOrEqualTo(0.3);
        assertThat(at("run", "resources.peak_resident_bytes").getAsLong()).isGreaterThan(100_000_000);
        assertThat(at("run", "loaded.0.files").toString()).containsPattern("/POSIX.so\",\"sha256\":\"[0-9a-f]{64}");
    }

    @Test
    void directoryGetsEveryRunAlsoOneThatCannotStart() {
        runLocally("""
                export JRUN_RECORD_DIR=records/new
                jrun -np 1 true & jrun -np 1 true & jrun -np 1 ./missing; jrun -np 1 --output-dir /dev/null/out true
                wait; grep -h -m1 '"status"' records/new/*.json | tr -dc '0-9\\n'
                """).printsLines("0", "0", "127", "125");
    }

    @Test
    void recordThatCannotBeWrittenStartsNothingAndHarmsNothing() {
        work.script("app", "echo ran");

        runLocally("jrun --record missing/run ./app").isRefused(125, "cannot write the record", "No such file");
        runLocally("jrun --record . ./app").isRefused(125, "it is a directory");
        runLocally("mkfifo pipe; jrun --record pipe ./app").isRefused(125, "not a regular file");
        runLocally("jrun --record ./app true").isRefused(125, "it is a program");
        runLocally("JRUN_RECORD_DIR=app jrun ./app").isRefused(125, "JRUN_RECORD_DIR");
        runLocally("mkdir d; jrun -np 1 --record d/run rm -r d")
                .hasStatus(0)
                .reports("cannot write the record", "is the job's own");
        runLocally("jrun diff app missing").isRefused(125, "app is not a record");
    }
}
