package dev.jrun.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.jrun.it.harness.CPrograms;
import dev.jrun.it.harness.Disk;
import dev.jrun.it.harness.MemoryCgroup;
import dev.jrun.it.harness.Mpi;
import dev.jrun.it.harness.ProductTest;
import dev.jrun.it.harness.Result;
import dev.jrun.it.harness.Tools;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** --summary, and what a record says of each rank. The ranks of uneven.c measure their own time in MPI. */
class SummaryIT extends ProductTest {
    private static final String JRUN = "jrun --timeout 100 --summary ";

    private static String uneven(Mpi library) {
        return " " + library.program("uneven") + " 3 ";
    }

    private List<Double> recorded(String member) {
        String record = work.read("run.json");
        return Pattern.compile("\"" + member + "\": ([0-9.E-]+)")
                .matcher(record.substring(record.indexOf("\"ranks\": [")))
                .results()
                .map(found -> Double.valueOf(found.group(1)))
                .toList();
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5", "MPICH_5", "INTEL_MPI"})
    void rankThatTheOthersWaitForIsNamedBehindItsWrapper(Mpi library) {
        Tools.requireSampling(false);
        work.script("wrapper", "sleep 0.2; \"$@\"; exit");

        Result result = run("SLEEP=1 " + JRUN + "--record run.json -np 3 -host n1,n2,n3 ./wrapper" + uneven(library)
                        + "2")
                .hasStatus(0)
                .reports("summary of 3 ranks on 3 hosts", "the others wait for rank 2 on n3", "<- 2");

        assertThat(result.stdout()).doesNotContain("interrupted");
        assertThat(result.report()).hasSizeLessThan(12);
        assertThat(recorded("mpi_share")).hasSize(3);
    }

    @Test
    void ordinaryUserGetsTheShareThatTheRanksMeasureThoughMpiSpinsInTheKernel() {
        Tools.requireSampling(true);
        runLocally("cp -r '" + Tools.prefix() + "' copy && cp " + Mpi.OPEN_MPI_4.program("uneven")
                        + " . && chmod -R a+rwX .")
                .succeedsQuietly();

        Result result = work.start(
                        cluster().headAsGuest(),
                        "copy/bin/" + JRUN + "--record run.json -np 2 --mca pml ob1 --mca btl tcp,self ./uneven 6 1")
                .await()
                .hasStatus(0);

        for (int rank = 0; rank < 2; rank++) {
            String start = "share " + rank + " ";
            String own = result.lines().stream()
                    .filter(line -> line.startsWith(start))
                    .findFirst()
                    .orElseThrow();
            assertThat(recorded("mpi_share").get(rank))
                    .isCloseTo(Double.parseDouble(own.substring(start.length())), Offset.offset(0.2));
        }
    }

    @Test
    void hostWhoseRanksAreAllLateIsNamedAndABalancedJobGetsNoVerdict() {
        Tools.requireSampling(false);
        String job = "SLEEP=1 " + JRUN + "-np 4 -host n1,n2" + uneven(Mpi.OPEN_MPI_4);

        run(job + "23").hasStatus(0).reports("n2 is slower than the other hosts", "its ranks 2-3");
        Result balanced = run(job + "0123").hasStatus(0).reports("time in MPI  least");
        assertThat(balanced.report().stream().skip(1))
                .allMatch(line -> line.startsWith("jrun:   ") && !line.contains("<-"));
    }

    /** Other tests keep this machine's CPUs busy, so the host is shown idle counts that the ranks raise. */
    @Test
    void ranksOnOneCpuBesideAnIdleOneAreNamed() {
        assumeTrue(Runtime.getRuntime().availableProcessors() > 1, "there is only one CPU");
        work.write("stat", Disk.read(Path.of("/proc/stat")));
        cluster()
                .mount(
                        "n1",
                        "/proc/stat",
                        "--bind",
                        work.directory().resolve("stat").toString());
        work.script("app", """
        cpu=$(taskset -pc $$ | grep -oP ': \\K\\d+')
        taskset -c $cpu timeout 3 sh -c 'while :; do :; done'
        [ $JRUN_RANK = 1 ] || { awk -v cpu=cpu$cpu '$1 == cpu { $5 = sprintf("%d", $5 + 400) } 1' stat >next; cat next >stat; }
        """);

        run(JRUN + "-np 2 -host n1 ./app")
                .hasStatus(0)
                .reports("ranks 0-1 on n1 share CPU ", "while ", "no rank was seen to run a shared MPI library");
    }

    @Test
    void memoryNearItsCgroupsLimitIsNamed() {
        Tools.require("python3");
        work.write("fill.py", """
                import sys, time
                def used():
                    counts = dict(line.split() for line in open(sys.argv[1] + "/memory.stat"))
                    return int(counts.get("total_rss") or counts["anon"])
                kept = []
                while used() < 0.93 * (300 << 20): kept.append(b"x" * (1 << 20))
                time.sleep(1)
                """);

        try (var cgroup = new MemoryCgroup(300)) {
            runLocally(cgroup.joinCommand() + "; " + JRUN + "-np 1 python3 fill.py " + cgroup.directory())
                    .hasStatus(0)
                    .reports("is near its limit", "of the 300.0 MiB that the job's cgroup allows");
        }
    }

    @Test
    void trafficOnEthernetIsNamedOnlyWhereInfinibandIdles() {
        String job = JRUN + "-np 2 -host n1,n2 --mca pml ob1 --mca btl tcp,self " + Mpi.OPEN_MPI_4.program("uneven")
                + " 3 - 8192";
        run(job).hasStatus(0).doesNotReport("Ethernet");

        for (String host : List.of("n1", "n2")) {
            stage().plugIn(host, Map.of("ports/1/state", "4: ACTIVE", "ports/1/counters/port_xmit_data", "5000"));
        }
        run(job).hasStatus(0).reports("MPI probably runs over Ethernet");
    }

    @Test
    void whereSamplingIsForbiddenTheRestIsGiven() {
        run(CPrograms.plain("forbid") + " " + JRUN + "-np 2 " + Mpi.OPEN_MPI_4.program("uneven") + " 1 1")
                .hasStatus(0)
                .reports(
                        "not measured on head: the kernel forbids sampling",
                        "wall time",
                        "CPU use",
                        "peak memory",
                        "CPU time, by host and rank");
    }

    @Test
    void peakIsTheRanksOwnAndDiffShowsItsChange() {
        Tools.require("python3");
        String job =
                "jrun --timeout 100 -np 1 -host n1 true : -np 1 -host n2 python3 -c 'b\"x\" * (int(open(\"size\").read()) << 20)'";

        run("echo 5 >size; " + job.replace("jrun", "jrun --record before.json")).succeedsQuietly();
        run("echo 100 >size; " + job.replace("jrun", "jrun --record run.json")).succeedsQuietly();

        assertThat(recorded("peak_resident_bytes").getFirst()).isBetween(1e5, 5e6);
        assertThat(recorded("peak_resident_bytes").getLast()).isBetween(1e8, 1.3e8);
        assertThat(recorded("cpu_seconds")).hasSize(2);
        assertThat(recorded("mpi_share")).isEmpty();
        run("jrun diff before.json run.json").succeedsQuietly().mentions("peak memory of rank 1", "on n2");
    }

    @Test
    void failedJobKeepsItsReportAndStatus() {
        run(JRUN + "-np 2 -host n1,n2 sh -c '[ $JRUN_RANK = 0 ] && exec sleep 100; exit 3'")
                .hasStatus(3)
                .reports("rank 1 on n2 exited with status 3", "summary of 2 ranks");
        run(JRUN + "-np 1 ./missing").isRefused(127, "cannot find");
        work.write("broken", "#!/no/such/shell\n");
        run("chmod +x broken; " + JRUN + "-np 1 ./broken").hasStatus(126).reports("the interpreter of its first line");
    }
}
