package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.it.harness.CPrograms;
import dev.jrun.it.harness.Images;
import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.OneAtATime;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Result;
import dev.jrun.it.harness.Running;
import dev.jrun.it.harness.Tools;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ranks in real Apptainer containers, for a user without privileges, on hosts that have no MPI library and no libpmix. */
@OneAtATime
class ContainersIT extends ProductTest {
    private static final String SYSTEM_LIBRARIES =
            "/usr/lib/" + System.getProperty("os.arch").replace("amd64", "x86_64") + "-linux-gnu";

    private Path image;

    @BeforeEach
    void hostsHaveOnlyTheImage() {
        image = Images.withMpi();
        work.add(image);
        for (String host : List.of("n1", "n2")) {
            for (Path directory : List.of(
                    Tools.environment(""), Path.of(SYSTEM_LIBRARIES, "pmix2"), Path.of(SYSTEM_LIBRARIES, "openmpi"))) {
                cluster().mount(host, directory.toString(), "-t", "tmpfs", "tmpfs");
            }
        }
    }

    private Running startAsGuest(String script) {
        return work.start(cluster().headAsGuest(), "PATH=" + Images.apptainer() + ":$PATH; " + script);
    }

    private Result asGuest(String script) {
        return startAsGuest(script).await();
    }

    private void install(String library, String program) {
        Images.install(
                library.equals("BUILT_IN_PMIX")
                        ? CPrograms.withBuiltInPmix(program)
                        : Mpi.valueOf(library).program(program),
                image,
                "app");
    }

    private static void isOneWorld(Result job) {
        assertThat(job.hasStatus(0).lines().stream().filter(line -> !line.contains("UCX  WARN")))
                .as("%s", job)
                .containsExactlyInAnyOrder("0 of 4", "1 of 4", "2 of 4", "3 of 4");
    }

    @ParameterizedTest
    @ValueSource(strings = {"MPICH_4", "MPICH_5", "OPEN_MPI_4", "BUILT_IN_PMIX", "OPEN_MPI_5"})
    void ranksAreOneWorldHoweverMuchIsContained(String library) {
        install(library, "exchange");

        isOneWorld(asGuest("jrun -np 4 -host n1,n2 apptainer exec root app").succeedsQuietly());
        isOneWorld(asGuest("jrun -np 4 -host n1,n2 apptainer exec --cleanenv root app"));
        // With --compat every rank is process 1. The hosts' containers would share this machine's boot id, so one host
        // it is.
        isOneWorld(asGuest("jrun -np 4 -host n1 apptainer exec --compat root app"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"OPEN_MPI_4", "OPEN_MPI_5"})
    void openMpiLosesNoLineAtItsAbort(String library) {
        install(library, "crash");

        asGuest("jrun -np 2 -host n1,n2 apptainer exec --cleanenv root app give-up")
                .hasStatus(3)
                .reports("stdout: FATAL: mesh.dat not found");
    }

    @ParameterizedTest
    @ValueSource(strings = {"OPEN_MPI_4", "OPEN_MPI_5"})
    void scriptInsideTheImageAppendsWholeLinesToASharedLog(String library) {
        install(library, "flushed_lines");
        work.write("entry", "#!/bin/sh\nexec app >>log\n");
        run("chmod +x entry").hasStatus(0);
        Images.install(work.directory().resolve("entry"), image, "entry");

        asGuest(
                        "rm entry; jrun -np 2 -host n1,n2 apptainer exec --cleanenv root entry; grep -cx stepped log; wc -l <log")
                .printsLines("40000", "40000");
    }

    @Test
    void scriptMayHoldTheCallAndItsOptions() {
        install("MPICH_4", "exchange");
        work.script("wrapper", "options=--containall\nexec apptainer exec $options root app");

        isOneWorld(asGuest("jrun -np 4 -host n1,n2 ./wrapper"));
    }

    @Test
    void optionsReachACleanEnvironmentAsTextAndTheCallersVariablesDoNot() {
        asGuest(
                        "MINE=1 jrun -host n1 -x 'GIVEN=$(echo a) `b` \\c \"d\"' apptainer exec -e root sh -c 'echo \"$JRUN_RANK $MINE $GIVEN\"'")
                .succeedsQuietly()
                .printsExactly("0  $(echo a) `b` \\c \"d\"\n");
    }

    @Test
    void privateSharedMemoryIsRefusedWhereTheLibraryNeedsIt() {
        install("MPICH_5", "exchange");
        work.script("wrapper", "mkdir own$JRUN_RANK; exec apptainer exec --bind own$JRUN_RANK:/dev/shm root app");

        asGuest("jrun -np 2 -host n1 ./wrapper")
                .hasStatus(125)
                .reports("on n1 has a private /dev/shm in its container");
    }

    @Test
    void libpmixOfAnImageWithANewerGlibcServesItsRanks() {
        Path newer = Images.root(List.of(
                Tools.environment("openmpi5").resolve("lib"),
                Tools.environment("openmpi5").resolve("share")));
        Path glibc = Tools.environment("glibc").resolve("x86_64-conda-linux-gnu/sysroot");
        Images.install(Mpi.OPEN_MPI_5.program("exchange"), newer, "app");
        // libpmix needs this library, which is made to need a function of glibc 2.38.
        Path needed = newer.resolve(Tools.environment("openmpi5").toString().substring(1))
                .resolve("lib/libevent_pthreads-2.1.so.7");
        work.write(
                "new.c",
                "long __isoc23_strtol(const char *, char **, int); long f(void) { return __isoc23_strtol(\"1\", 0, 10); }");
        runLocally("""
                set -e; mv -T "$(readlink -f %1$s)" "$(dirname %1$s)/libreal.so"; rm -f %1$s
                cp --remove-destination "$(dirname %1$s)/libreal.so" libreal.so; sed -i 's/libevent_pthreads-2.1.so.7/libevent_pthreads-2.1.so.9/' libreal.so
                cp libreal.so "$(dirname %1$s)/libevent_pthreads-2.1.so.9"
                gcc -shared -fPIC -nostdlib -Wl,--no-as-needed,-rpath,'$ORIGIN' -o %1$s new.c libreal.so %2$s/lib64/libc.so.6
                cp -L --remove-destination %2$s/lib64/lib{c.so.6,m.so.6,dl.so.2,pthread.so.0,rt.so.1,util.so.1,resolv.so.2} %3$s%4$s
                cp -L --remove-destination %2$s/lib64/ld-linux-x86-64.so.2 %3$s/lib64
                """.formatted(needed, glibc, newer, SYSTEM_LIBRARIES)).succeedsQuietly();

        isOneWorld(asGuest("jrun -np 4 -host n1,n2 apptainer exec --env LD_LIBRARY_PATH=" + SYSTEM_LIBRARIES + " "
                + newer + " app"));
    }

    @Test
    void stacksNameTheFunctionsOfTheContainersProgram() {
        Tools.require("gdb");
        install("MPICH_4", "hang");

        Result job = asGuest("""
                jrun -np 2 -host n1 --timeout 50 apptainer exec root app poll >out 2>&1 &
                until [ "$(grep -c ready out)" = 2 ]; do sleep 0.1; done
                jrun stacks; kill $!; wait""");

        job.mentions("await_message", "rank 1 in sleep", "main");
    }

    @Test
    void explanationsLookIntoTheContainer() {
        install("MPICH_4", "exchange");
        work.script(
                "small",
                "mount -t tmpfs -o size=1m tmpfs /dev/shm; head -c 2M /dev/zero >/dev/shm/all; sleep 0.2; kill -BUS $$");

        asGuest("jrun -host n1 unshare -rm ./small").hasStatus(135).reports("/dev/shm has 0 KiB free of 1024 KiB");
        asGuest("mkdir empty; jrun -host n1 apptainer exec --bind empty:" + Tools.environment("mpich4") + " root app")
                .hasStatus(127)
                .reports("app needs libmpi.so.12, which the loader can't find");
    }

    @Test
    void recordHasTheProgramAndLibrariesOfTheImage() {
        install("OPEN_MPI_5", "exchange");

        asGuest("jrun -host n1 --record a.json apptainer exec root app word").succeedsQuietly();
        String hash = runLocally("sha256sum <root/bin/app").stdout().split(" ", 2)[0];

        assertThat(work.read("a.json"))
                .contains("\"/bin/app\"", hash, "Open MPI at " + Tools.environment("openmpi5"), "Test image")
                .doesNotContain("/starter");
    }

    @Test
    void doctorChecksTheProgramAndSharedMemoryOfTheContainer() {
        install("MPICH_4", "exchange");
        work.write("small/.keep", "");
        cluster().mount("n2", work.directory().resolve("small").toString(), "-t", "tmpfs", "-o", "size=1m", "tmpfs");

        asGuest("jrun doctor -host n1,n2 apptainer exec --bind small:/dev/shm root app")
                .hasStatus(1)
                .mentions("with MPICH", "1 MiB free", "the libraries of app");
        asGuest("jrun --preflight -host n1 apptainer exec root missing")
                .hasStatus(125)
                .reports("the container of root has no missing");
    }
}
