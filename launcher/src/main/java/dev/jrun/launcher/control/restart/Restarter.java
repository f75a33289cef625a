package dev.jrun.launcher.control.restart;

import dev.jrun.env.RankEnvironment;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.error.ReportLines;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.control.coordinator.AttemptStatus;
import dev.jrun.launcher.control.coordinator.JobPlugin;
import dev.jrun.launcher.plan.job.JobSettings;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.RestartPolicy;
import dev.jrun.launcher.plan.job.WorldSpec;
import dev.jrun.scheduler.Host;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Follows each attempt of a job, and decides what comes after it. Owned by the loop's thread. */
public final class Restarter implements JobPlugin {
    private final RestartPolicy restarts;
    private final String ownName;
    private final BooleanSupplier inputIsKept;

    private final int keptInputBytes;
    private final ResumePoint resumePoint;

    /** The hosts that have had the first cause of an attempt. */
    private final Set<Host> failedOnce = new HashSet<>();

    private int attempt = 1;
    private boolean isFirstRun = true;
    private @Nullable Failure firstCause;
    private List<String> firstDetails = List.of();
    private long spentMillis;

    /** What was left, when the last attempt ended, of the time in which a lost host may still have ranks. */
    private long lingerMillis;

    // These fields are of the current attempt.
    private @Nullable AttemptStatus status;
    private long startMillis;
    private boolean ranksStarted;
    private boolean outdated;
    private @Nullable JobSpec next;
    private @Nullable Failure preventedBy;

    public Restarter(RestartPolicy restarts, String ownName, BooleanSupplier inputIsKept, int keptInputBytes) {
        this.keptInputBytes = keptInputBytes;
        resumePoint = new ResumePoint(restarts);
        this.restarts = restarts;
        this.ownName = ownName;
        this.inputIsKept = inputIsKept;
    }

    /** The job's first attempt, which resumes if a checkpoint exists. */
    public JobSpec first(JobSpec job) {
        String problem = resumePoint.look();
        if (!problem.isEmpty()) {
            throw new LaunchException(problem, "Check that file system.");
        }
        return resumePoint.forNextAttempt(job);
    }

    /** Whether another attempt could follow the one that comes next. */
    public boolean mayRestart() {
        return attempt <= restarts.limit() || !restarts.hostCheck().isEmpty();
    }

    /** Counts time against the timeout that passed before the first attempt. */
    public void spend(long millis) {
        spentMillis += millis;
    }

    @Override
    public void starting(JobContext context) {
        status = context.attempt();

        startMillis = context.timers().nowMillis();
        ranksStarted = false;
        outdated = false;
        next = null;
        long timeoutMillis = context.spec().settings().timeoutMillis();
        if (!isFirstRun && timeoutMillis != JobSettings.UNSET) {
            context.attempt().timeOutAfter(Math.max(0, timeoutMillis - spentMillis));
        }
    }

    /** Waits until no lost host has ranks. Waiting inside the new attempt overlaps its logins, and obeys signals. */
    @Override
    public void ready(JobContext context, Runnable start) {
        if (lingerMillis <= 0) {
            start.run();
            return;
        }
        context.timers().after(Math.max(0, lingerMillis - ageMillis(context)), () -> {
            // The lost host's ranks may have written the first checkpoint since this attempt got its arguments.
            if (resumePoint.look().isEmpty() && resumePoint.isOutdated()) {
                outdated = true;
                context.blame(-1, Failure.ofJrun("the checkpoints changed while a lost host still had ranks", ""));
            } else {
                start.run();
            }
        });
    }

    @Override
    public void running(JobContext context) {
        ranksStarted = true;
        resumePoint.ranksStarted();
    }

    @Override
    public List<String> ended(JobContext context, @Nullable Failure cause) {
        spentMillis += ageMillis(context);
        lingerMillis = Math.max(lingerMillis - ageMillis(context), status().lingerMillis());
        isFirstRun = false;
        if (cause == null) {
            return List.of();
        }
        String verdict = verdictOn(context.spec(), cause);
        var lines = new ArrayList<>(next == null ? recap(cause) : List.of());
        if (!verdict.isEmpty()) {
            lines.add(verdict);
        }
        return lines;
    }

    /** The line that closes an attempt's report, or empty. */
    private String verdictOn(WorldSpec world, Failure cause) {
        if (outdated && status().restartBlocker() == null && !hasLostHosts()) {
            next = following(world.job(), world.jobId());
            return "starting attempt " + attempt + resumePoint.describe();
        } else if (!ranksStarted && !status().faultyHosts().isEmpty()) {
            return afterHostCheck(world);
        } else if (restarts.limit() == 0) {
            return "";
        } else if (Objects.equals(status().restartBlocker(), cause)) {
            return cause.message().isEmpty() ? "" : thisAttempt() + " was stopped; not restarting";
        }
        if (firstCause == null) {
            firstCause = cause;
            firstDetails = status().details();
        }
        return thisAttempt() + " failed; " + decide(world, cause);
    }

    /** What later attempts die of often only follows from the first failure. */
    private List<String> recap(Failure last) {
        if (firstCause == null
                || last.message().isEmpty()
                || (ReportLines.lines(firstCause).equals(ReportLines.lines(last))
                        && firstDetails.equals(status().details()))) {
            return List.of();
        }
        var lines = new ArrayList<>(ReportLines.lines(firstCause));
        lines.set(0, "the first attempt's failure was: " + lines.getFirst());
        firstDetails.forEach(detail -> lines.add("  " + detail));
        return lines;
    }

    /** A host that fails its check costs a spare, and no attempt. */
    private String afterHostCheck(WorldSpec world) {
        var swap = SpareHostSwap.of(world.job(), status().faultyHosts(), ownName);
        if (!swap.unreplaced().isEmpty()) {
            return "no rank was started, since no spare host can replace " + Format.some(swap.unreplaced());
        }
        preventedBy = status().restartBlocker();
        if (preventedBy != null) {
            return notRestarting(preventedBy);
        }
        next = following(swap.job(), world.jobId());
        return "going on with " + Format.some(swap.swaps());
    }

    private String decide(WorldSpec world, Failure cause) {
        var swap = SpareHostSwap.of(world.job(), hostsToReplace(world.job()), ownName);
        String obstacle = obstacle(cause, !swap.swaps().isEmpty());
        obstacle =
                obstacle.isEmpty() ? obstacleInCheckpoints(cause, !swap.swaps().isEmpty()) : obstacle;
        if (!obstacle.isEmpty()) {
            return obstacle;
        }
        preventedBy = status().restartBlocker();
        if (preventedBy != null) {
            return notRestarting(preventedBy);
        }
        attempt++;
        next = following(swap.job(), world.jobId());
        String wait = lingerMillis <= 0
                ? ""
                : " in " + Format.seconds(Math.ceilDiv(lingerMillis, 1000) * 1000)
                        + ", when no lost host has ranks left";
        return "starting attempt " + attempt + resumePoint.describe() + wait + swap.describe();
    }

    /** Those that are lost or faulty, and one that has had the first cause before if there is a spare. */
    private List<Integer> hostsToReplace(JobSpec job) {
        var hosts = new LinkedHashSet<>(status().lostHosts());
        hosts.addAll(status().faultyHosts());
        int blamed = status().hostOfCause();
        if (ranksStarted
                && blamed >= 0
                && blamed < job.hosts().size()
                && !failedOnce.add(job.hosts().get(blamed))
                && job.spareHosts().size() > hosts.size()) {
            hosts.add(blamed);
        }
        return List.copyOf(hosts);
    }

    /** Why there is no use in another attempt, or empty. */
    private String obstacle(Failure cause, boolean replacesHost) {
        if (attempt > restarts.limit()) {
            return "no restart is left";
        } else if (cause.status() == ExitStatus.CANNOT_RUN || cause.status() == ExitStatus.NOT_FOUND) {
            return "not restarting, since status " + cause.status() + " means that a program can't be run";
        } else if (!ranksStarted && !replacesHost && !(resumePoint.ranksHaveRun() && hasLostHosts())) {
            // Until a host has once been reached, its name may just be wrong.
            return "not restarting, since no rank could start" + (hasLostHosts() ? " and there is no spare host" : "");
        } else if (status().ranksWereWarned()) {
            return "not restarting, since the job's time is nearly over";
        } else if (!inputIsKept.getAsBoolean()) {
            return "not restarting, since jrun keeps only " + (keptInputBytes >> 20)
                    + " MiB of stdin to give again. Have the program read a file.";
        }
        return "";
    }

    private String obstacleInCheckpoints(Failure cause, boolean replacesHost) {
        String problem = resumePoint.look();
        if (!problem.isEmpty()) {
            return "not restarting, since " + problem;
        }
        return ranksStarted && resumePoint.failsAlikeAgain(cause, status()) && !replacesHost
                ? "not restarting, since two attempts failed alike from the same checkpoint"
                : "";
    }

    private JobSpec following(JobSpec job, String jobId) {
        var forwarded = new LinkedHashMap<>(job.forwarded());
        forwarded.put(RankEnvironment.ATTEMPT, Integer.toString(attempt));
        forwarded.put(RankEnvironment.JOB_ID, jobId);
        return resumePoint.forNextAttempt(job).withForwarded(forwarded);
    }

    /** Whether something has ended the job since its last attempt, such as jrun kill. */
    public boolean isCalledOff() {
        return status().restartBlocker() != null;
    }

    /** A signal can come while the report is written. If one came, calls off the restart and returns a line on that. */
    public List<String> reconsider() {
        Failure stop = status().restartBlocker();
        if (next == null || stop == null) {
            return List.of();
        }
        next = null;
        preventedBy = stop;
        return List.of(notRestarting(stop));
    }

    /** Null if the attempt that has just ended was the last. */
    public @Nullable JobSpec next() {
        return next;
    }

    /** If a signal or the timeout prevented a restart, that gives the status in place of the last attempt. */
    public int statusAfter(int ofLastAttempt) {
        return preventedBy == null ? ofLastAttempt : preventedBy.status();
    }

    private static String notRestarting(Failure stop) {
        return "not restarting: " + (stop.message().isEmpty() ? "the output has no reader" : stop.message());
    }

    private String thisAttempt() {
        return "attempt " + attempt + " of " + (restarts.limit() + 1);
    }

    private boolean hasLostHosts() {
        return !status().lostHosts().isEmpty();
    }

    private long ageMillis(JobContext context) {
        return context.timers().nowMillis() - startMillis;
    }

    private AttemptStatus status() {
        return Objects.requireNonNull(status);
    }
}
