package dev.jrun.launcher.diag.record;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The stored format, which docs/records.md describes. Records that users have kept must open in every later release,
 * so no component is ever renamed or changes its meaning, and a new one must be allowed to be missing.
 */
record RunRecord(
        String format,
        int version,
        String jrunVersion,
        List<String> command,
        String launcherHost,
        String launcher,
        Outcome outcome,
        Timings timings,
        Resources resources,
        List<Attempt> attempts,
        List<Program> programs,
        Map<String, String> options,
        List<HostShare> placement,
        Fabric fabric,
        Map<String, String> environment,
        List<Facts> hostEnvironment,
        List<Facts> systems,
        List<Software> software,
        List<Loaded> loaded,
        List<Rank> ranks) {

    static final String FORMAT = "jrun-record";
    static final int VERSION = 1;

    RunRecord {
        // The first release recorded no ranks.
        ranks = Objects.requireNonNullElse(ranks, List.of());
    }

    /** {@code world} is missing unless the rank was spawned, and {@code mpiShare} unless it was sampled. */
    record Rank(
            int rank,
            @Nullable Integer world,
            String host,
            double cpuSeconds,
            long peakResidentBytes,
            @Nullable Double mpiShare) {}

    /** {@code status} is missing while the job runs. */
    record Outcome(String state, @Nullable Integer status, String cause, List<String> lastLines) {
        static final Outcome RUNNING = new Outcome("running", null, "", List.of());
    }

    /** {@code ended} is empty while the job runs, and {@code startUpSeconds} missing until its ranks do. */
    record Timings(
            String started,
            String ended,
            @Nullable Double startUpSeconds,
            @Nullable Double seconds) {}

    record Resources(double userSeconds, double systemSeconds, long peakResidentBytes) {
        static final Resources NONE = new Resources(0, 0, 0);

        Resources plus(Resources other) {
            return new Resources(
                    Math.round((userSeconds + other.userSeconds) * 1e6) / 1e6,
                    Math.round((systemSeconds + other.systemSeconds) * 1e6) / 1e6,
                    Math.max(peakResidentBytes, other.peakResidentBytes));
        }
    }

    /** The first one's id is the job's. */
    record Attempt(
            int number,
            String id,
            List<String> hosts,
            List<List<String>> commands,
            Outcome outcome,
            Timings timings,
            Resources resources) {}

    /** {@code variables} are those that not every program has. */
    record Program(int rankCount, List<String> command, String directory, Map<String, String> variables) {}

    /** {@code ranks} is such as "0-3,8". */
    record HostShare(String host, int rankCount, String ranks) {}

    /** {@code requested} is the value of --fabric, or empty. */
    record Fabric(String requested, List<Facts> found) {}

    /** What these hosts agree on. */
    record Facts(List<String> hosts, Map<String, String> values) {}

    /** One program, numbered from 0, as these hosts find it. */
    record Software(
            List<String> hosts, int program, File file, String interpreter, List<String> mpi, List<File> libraries) {}

    /** What ranks on these hosts were seen to have loaded besides. */
    record Loaded(List<String> hosts, List<File> files) {}

    /** A missing file has an empty path, and one that could not be read an empty hash. */
    record File(String name, String path, String sha256) {}
}
