package dev.jrun.launcher.ring.admin;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.control.socket.JobNames;
import dev.jrun.scheduler.SlurmJobs;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the jobs that a user's word stands for. The first of these that fits decides: the whole id of a job in reach, a Slurm job's
 * id, a name, and the start of an id.
 */
final class JobFinder {
    private static final String WHERE_TO_LOOK = "Run jrun ps on the host where the job was started, as its user.";

    private static final int SURE_PREFIX = 4;

    /** A job that is either in reach, or behind a Slurm job. */
    record Match(String id, KnownJobs.@Nullable Job near, BatchJobs.@Nullable Found far) {}

    private final KnownJobs known;
    private final ProcessContext process;
    private @Nullable BatchJobs batch;

    JobFinder(KnownJobs known, ProcessContext process) {
        this.known = known;
        this.process = process;
    }

    BatchJobs batch() {
        batch = batch == null ? new BatchJobs(process) : batch;
        return batch;
    }

    String scope() {
        return known.scope() + (batch == null || batch.isEmpty() ? "" : " or in a Slurm job");
    }

    List<Match> all() {
        return merge(known.all(), far());
    }

    /** Inside a Slurm job the others are left out, since an array's tasks have the same names. That also keeps a listing from going round. */
    private List<BatchJobs.Found> far() {
        return process.environment().containsKey("SLURM_JOB_ID") ? List.of() : batch().all();
    }

    private static List<Match> merge(List<KnownJobs.Job> near, List<BatchJobs.Found> far) {
        var byId = new LinkedHashMap<String, Match>();
        near.forEach(job -> byId.put(job.id(), new Match(job.id(), job, null)));
        far.forEach(job ->
                byId.putIfAbsent(job.status().id(), new Match(job.status().id(), null, job)));
        return List.copyOf(byId.values());
    }

    /** At least one. */
    List<Match> matching(String word) {
        String prefix = word.toLowerCase(Locale.ROOT);
        List<KnownJobs.Job> begun = known.beginningWith(prefix);
        if (begun.size() == 1 && begun.getFirst().id().equals(prefix)) {
            return merge(begun, List.of());
        }
        List<KnownJobs.Job> near = known.all();
        SlurmJobs.Job slurmJob = word.matches("[0-9]+(_[0-9]+)?") ? batch().withId(word) : null;
        if (slurmJob != null) {
            return inSlurmJob(slurmJob, near);
        }
        Predicate<JobNames> named = names -> word.equals(names.alias()) || word.equals(names.slurmJob());
        List<Match> found = select(near, List.of(), named);
        // A few characters begin an id by chance, where a batch job may have them as its name.
        if (found.isEmpty() && (begun.isEmpty() || word.length() < SURE_PREFIX)) {
            List<BatchJobs.Found> far = far();
            found = select(near, far, named);
            found = found.isEmpty() ? select(near, far, names -> names.id().startsWith(prefix)) : found;
        }
        found = found.isEmpty() ? merge(begun, List.of()) : found;
        if (found.isEmpty()) {
            throw new LaunchException(
                    "you have no job on " + scope() + " whose name is " + Format.quoted(word)
                            + ", or whose id begins so",
                    WHERE_TO_LOOK);
        }
        return found;
    }

    private List<Match> inSlurmJob(SlurmJobs.Job job, List<KnownJobs.Job> near) {
        List<Match> here = select(near, List.of(), names -> job.id().equals(names.slurmJob()));
        List<Match> found = here.isEmpty() ? merge(List.of(), batch().in(List.of(job))) : here;
        if (found.isEmpty()) {
            throw new LaunchException(
                    "no jrun was found on " + job.host() + ", where the script of Slurm job " + job.arrayId() + " runs",
                    "The script may not have got that far yet.");
        }
        return found;
    }

    private static List<Match> select(List<KnownJobs.Job> near, List<BatchJobs.Found> far, Predicate<JobNames> wanted) {
        return merge(
                near.stream().filter(job -> wanted.test(job.names())).toList(),
                far.stream().filter(job -> wanted.test(job.status().names())).toList());
    }

    /** With no word, the only job. */
    Match one(@Nullable String word) {
        List<Match> found = word == null ? all() : matching(word);
        if (found.isEmpty()) {
            throw new LaunchException("you have no job on " + scope(), WHERE_TO_LOOK);
        }
        if (found.size() > 1) {
            throw new LaunchException(
                    "you have " + found.size() + " jobs"
                            + (word == null ? "" : " that " + Format.quoted(word) + " fits") + ": "
                            + Format.some(found.stream().map(Match::id).toList()),
                    "Give enough of an id to tell them apart. jrun ps shows what each runs.");
        }
        return found.getFirst();
    }
}
