package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Result;
import dev.jrun.it.harness.Running;
import dev.jrun.it.harness.Tools;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Hosts that lack jrun get a copy. The directory "cache" is one that the hosts share, unless a test hides it. */
class SelfCopyIT extends ProductTest {
    private static final String JRUN = "JRUN_CACHE_DIR=$PWD/cache jrun ";
    private static final String ON_N1 = JRUN + "-np 1 -host n1 hostname";
    private static final String COPIED = "gets a copy";
    /** Prints what the JVM above the rank has mapped, by which a test tells which jrun runs there. */
    private static final String MAPPED_AOT_CACHE = "grep -o '/.*agent.aot' /proc/$PPID/maps | sort -u";

    @BeforeEach
    void hideJrunFromN1AndN2() {
        runLocally("mkdir cache").succeedsQuietly();
        List.of("n1", "n2").forEach(host -> hide(host, Tools.prefix().toString(), "rw"));
    }

    private void hide(String host, String directory, String options) {
        cluster().mount(host, directory, "-t", "tmpfs", "-o", options, "tmpfs");
    }

    private String cache() {
        return work.directory() + "/cache";
    }

    private static long copies(Result result) {
        return result.report().stream().filter(line -> line.contains(COPIED)).count();
    }

    private void cacheHoldsOneCopy() {
        assertThat(runLocally("ls -A cache/jrun-0").stdout()).matches("[0-9a-f]{32}\nlock\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ssh", "jsch"})
    void copyTravelsDownTheTreeOnceAndWithNoSecondLogin(String launcher) {
        List.of("n1", "n2").forEach(host -> hide(host, cache(), "rw"));
        cluster().setLoginScript("echo $(hostname) ${SSH_CLIENT%% *} >>" + work.directory() + "/logins; echo Welcome");
        work.add(Mpi.MPICH_5.program("allreduce"));
        work.script("where", MAPPED_AOT_CACHE + " | sed 's|/jrun-0/.*||; s|/lib/jrun/.*||'");
        String launch = JRUN + "--launcher " + launcher + " --fanout 1 -np 3 -host n1,n2,n3 ";

        Result first = run(launch + "./allreduce")
                .hasStatus(0)
                .reports("n1 lacks this jrun", "n2 lacks this jrun")
                .printsPerRank(3, rank -> rank + " of 3, one of 1 on n" + (rank + 1) + ", program 0, sum 3");

        assertThat(copies(first)).isEqualTo(2);
        assertThat(work.read("logins")).isEqualTo("n1 10.77.0.254\nn2 10.77.0.1\nn3 10.77.0.2\n");
        run(launch + "./where")
                .succeedsQuietly()
                .printsLines(cache(), cache(), Tools.prefix().toString());
    }

    @Test
    void launchesAtOnceMakeOnePrivateCopyInASharedHome() {
        Result result = run("""
                trap 'rm -rf ~/.cache' EXIT
                jrun -np 2 -host n1,n2 true & jrun -np 2 -host n2,n1 true && wait $! &&
                ls ~/.cache/jrun | wc -l && find ~/.cache/jrun -perm /077
                """).hasStatus(0).printsLines("2");

        assertThat(copies(result)).isOne();
    }

    @Test
    void slowCopyShowsProgressAndAnInterruptedOneLeavesNothing() {
        work.script("stall", "{ dd bs=64k count=100 status=none; sleep 600; } | ssh \"$@\"");

        Running job = start(JRUN + "-r ./stall -np 1 -host n1 true")
                .until("progress", it -> it.stderr().matches("(?s).*copying jrun to n1: \\d{1,2}%.*"));
        signalJrun("KILL");
        job.await();

        run("while ls -d cache/*/unfinished-* &>/dev/null; do sleep 0.05; done; ls cache/jrun-0")
                .printsLines("lock");
        run(ON_N1).hasStatus(0).reports(COPIED).printsLines("n1");
        cacheHoldsOneCopy();
    }

    @Test
    void damagedCopyIsReplacedAndOnlyWhatIsLongUnusedIsRemoved() {
        run(ON_N1).hasStatus(0);
        runLocally("""
                cd cache/jrun-0 && truncate -s 0 */lib/jrun/*/lib/libnio.so &&
                mkdir old recent unfinished-stale1 unfinished-fresh1 &&
                touch -d '100 days ago' old/last-used unfinished-stale1 && touch -d '80 days ago' recent/last-used
                """).succeedsQuietly();

        run(ON_N1).hasStatus(0).reports(COPIED).printsLines("n1");

        assertThat(runLocally("ls cache/jrun-0").stdout()).matches("[0-9a-f]{32}\nlock\nrecent\nunfinished-fresh1\n");
        run("touch -d '100 days ago' cache/*/*/last-used && " + ON_N1
                        + " && find cache -name last-used -mtime 0 | wc -l")
                .succeedsQuietly()
                .printsLines("n1", "1");
    }

    @Test
    void anotherBuildAtThePathIsNotRun() {
        work.write("other/bin/.jrun-start", "#!/bin/sh\njrun_sources=0\ntouch " + work.directory() + "/ran\n");
        runLocally("chmod +x other/bin/.jrun-start").succeedsQuietly();
        cluster().mount("n1", Tools.prefix().toString(), "--bind", work.directory() + "/other");

        run(ON_N1).hasStatus(0).reports(COPIED).printsLines("n1");

        assertThat(work.has("ran")).isFalse();
    }

    @Test
    void anyLoginShellPassesOddPathsOnAsText() {
        Tools.require("dash", "tcsh", "fish", "zsh");
        for (String shell : List.of("dash", "tcsh", "fish", "zsh")) {
            run("sed -E '/^root:/s|[^:]*$|/usr/bin/" + shell + "|' /etc/passwd >" + shell)
                    .succeedsQuietly();
            List.of("n1", "n3")
                    .forEach(host -> cluster().mount(host, "/etc/passwd", "--bind", work.directory() + "/" + shell));

            run("JRUN_CACHE_DIR=$PWD/cache/$'it\\'s a \\\\n \"$(touch ran)\" !! *' jrun -np 2 -host n1,n3 hostname")
                    .hasStatus(0)
                    .printsLines("n1", "n3");
        }
        runLocally("ls cache").printsLines("it's a \\n \"$(touch ran)\" !! *");
    }

    @Test
    void cacheThatIsNoexecOrFullOrNotPrivateIsNamed() {
        hide("n1", cache(), "noexec");
        hide("n2", cache(), "size=5m");

        run(ON_N1).isRefused(125, "cannot start an agent on n1", cache(), "noexec", "JRUN_CACHE_DIR");
        run(JRUN + "-np 1 -host n2 true").isRefused(125, "on n2: cannot copy jrun to " + cache(), "No space left");
        run("ssh n2 ls " + cache() + "/jrun-0").printsLines("lock");

        String elsewhere = "JRUN_CACHE_DIR=$PWD jrun -np 1 -host n1 true";
        run("mkdir -m 777 jrun-0 && " + elsewhere).isRefused(125, "others may write to");
        run("chown guest jrun-0 && " + elsewhere).isRefused(125, "belongs to another user");
    }

    @Test
    void anotherArchitectureIsNamedAndNothingIsCopied() {
        work.script("as-i686", "exec ssh \"$1\" \"exec setarch i686 ${2#exec }\"");

        run(JRUN + "-r ./as-i686 -np 1 -host n1 true")
                .isRefused(125, "on n1: it is an i686 machine, and this jrun is built for x86_64");

        runLocally("ls cache").printsExactly("");
    }

    @Test
    void sharedInstallationThatAHostCannotRunIsNamed() {
        runLocally("sed 's|/ld-linux|/ld-foreign|' '" + Tools.prefix()
                        + "/bin/.jrun-start' >foreign && chmod +x foreign")
                .succeedsQuietly();
        cluster().mount("n3", Tools.prefix() + "/bin/.jrun-start", "--bind", work.directory() + "/foreign");

        run("jrun -np 1 -host n3 true").isRefused(125, "cannot start an agent on n3", "is built for", "ld-foreign");
    }
}
