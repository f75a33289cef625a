package dev.jrun.it;

import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Tools;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An installed copy stands by itself. */
class InstallIT extends ProductTest {
    @BeforeEach
    void copyTheInstallation() {
        runLocally("cp -a '" + Tools.prefix() + "' copy").succeedsQuietly();
    }

    @Test
    void worksAfterItWasUsedAndMoved() {
        run("""
                copy/bin/jrun -np 1 true && mv copy moved &&
                moved/bin/jrun --fanout 1 -np 3 -host head,n1,n2 hostname
                """).succeedsQuietly().printsLines("head", "n1", "n2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"C", "C.UTF-8"})
    void worksFromAPathWithSpacesAndNonAsciiLetters(String locale) {
        run("""
                prefix=$'Jos\\xc3\\xa9\\'s $tools \\xe5\\xb7\\xa5\\xe5\\x85\\xb7'
                mv copy "$prefix"
                LANG=%s "$prefix/bin/jrun" --fanout 1 -np 3 -host head,n1,n2 hostname
                """.formatted(locale)).succeedsQuietly().printsLines("head", "n1", "n2");
    }

    @Test
    void worksThroughALink() {
        runLocally("ln -s copy/bin/jrun link && ./link -np 1 echo hello")
                .succeedsQuietly()
                .printsLines("hello");
    }

    @Test
    void needsNoSystemJavaNoCheckoutAndNotTheOriginal() {
        work.script("isolated", """
                for hidden; do [ ! -d "$hidden" ] || mount -t tmpfs tmpfs "$hidden"; done
                JAVA_HOME=/nowhere copy/bin/jrun -np 2 echo hello
                """);

        run("unshare --mount ./isolated '%s' '%s' '%s' /usr/lib/jvm"
                        .formatted(
                                Tools.prefix(),
                                Path.of("").toAbsolutePath().getParent(),
                                System.getProperty("java.home")))
                .succeedsQuietly()
                .printsLines("hello", "hello");
    }

    @Test
    void userWithoutPrivilegesAndWithAReadOnlyHomeRunsMpi() {
        work.add(Mpi.OPEN_MPI_4.program("allreduce"));
        runLocally("chmod a+rx copy").succeedsQuietly();
        cluster().makeGuestHomeReadOnly();

        work.start(
                        cluster().headAsGuest(),
                        "test ! -w ~ && copy/bin/jrun --fanout 1 -np 3 -host head,n1,n2 ./allreduce")
                .await()
                .succeedsQuietly()
                .printsLines(
                        "0 of 3, one of 1 on head, program 0, sum 3",
                        "1 of 3, one of 1 on n1, program 0, sum 3",
                        "2 of 3, one of 1 on n2, program 0, sum 3");
    }

    @Test
    void userWithoutPrivilegesLeavesNothingAfterAFailure() {
        runLocally("chmod a+rx copy").succeedsQuietly();
        work.script("rank", """
                setsid sleep 600 &>/dev/null &
                if ((JRUN_RANK == 1)); then exit 3; fi
                sleep 600
                """);

        work.start(cluster().headAsGuest(), "copy/bin/jrun -np 2 -host head,n1 ./rank")
                .await()
                .hasStatus(3)
                .reports("rank 1", "n1");
    }
}
