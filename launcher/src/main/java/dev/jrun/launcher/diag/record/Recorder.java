package dev.jrun.launcher.diag.record;

import dev.jrun.env.SecretRedactor;
import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.text.Json;
import dev.jrun.launcher.control.coordinator.JobPlugin;
import dev.jrun.launcher.control.load.HostLoad;
import dev.jrun.launcher.control.run.JobRunner;
import dev.jrun.launcher.diag.record.RunRecord.Outcome;
import dev.jrun.launcher.diag.record.RunRecord.Resources;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.launcher.plan.job.JobSecrets;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.RecordSettings;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Errno;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Keeps the record of one run, through all its attempts. Owned by the loop's thread. */
public final class Recorder implements JobPlugin {
    private final RecordSettings recording;
    private JobSpec job;
    private final JobRunner runner;
    private final String launcherHost;
    private final String launcher;
    private final SecretRedactor secrets;
    private final List<String> command;
    private final List<RecordFile> files = new ArrayList<>();
    private final Stopwatch stopwatch = new Stopwatch();
    private final List<RunRecord.Attempt> earlier = new ArrayList<>();
    private List<RunRecord.Rank> ranks = List.of();
    private @Nullable AttemptLog attempt;
    private @Nullable Failure surveyFailure;

    /** The job, with this among the plug-ins of each attempt. */
    public interface Run {
        int status() throws Errno;
    }

    public Recorder(RecordSettings recording, JobSpec job, List<String> arguments, JobRunner runner) throws Errno {
        CallerContext caller = runner.caller();
        this.runner = runner;
        this.recording = recording;
        this.job = job;
        launcherHost = caller.hostName();
        launcher = runner.process().isResident() ? "ring" : RecordedPlan.launcher(job.settings());
        secrets = JobSecrets.of(job, caller.environment());
        var commandLine = new ArrayList<>(List.of("jrun"));
        commandLine.addAll(secrets.hide(arguments));
        command = List.copyOf(commandLine);
        if (!recording.file().isEmpty()) {
            files.add(RecordFile.at(recording.file(), runner.client()));
        }
        if (!recording.directory().isEmpty()) {
            files.add(RecordFile.in(recording.directory(), Instant.now(), launcherHost));
        }
    }

    /** Returns the run's status. It doesn't start unless the record can be written. */
    public int record(Run run) throws Errno {
        int status;
        try {
            List<LaunchException> faults = write(Outcome.RUNNING);
            if (!faults.isEmpty()) {
                throw faults.getFirst();
            }
            status = run.status();
        } catch (LaunchException fault) {
            stopwatch.stop();
            var _ = write(AttemptLog.outcome(Failure.of(fault), secrets));
            throw fault;
        }
        stopwatch.stop();
        for (LaunchException fault :
                write(AttemptLog.outcome(attempt == null ? surveyFailure : attempt.causeOf(status), secrets))) {
            runner.say(
                    List.of(fault.message(), "It lacks the job's end. The status, " + status + ", is the job's own."));
        }
        return status;
    }

    /** The plug-in for a survey of the hosts, which can end the run before any attempt. */
    public JobPlugin ofSurvey() {
        return new JobPlugin() {
            @Override
            public List<String> ended(JobContext context, @Nullable Failure cause) {
                surveyFailure = cause;
                return List.of();
            }
        };
    }

    /** Replaces the provisional job with the one that a survey has planned. */
    public void planned(JobSpec plannedJob) {
        job = plannedJob;
    }

    /** Takes what the ranks of an attempt used. The last attempt's is kept. */
    public void takeLoads(List<HostLoad> hosts) {
        ranks = RecordedRanks.of(hosts);
    }

    @Override
    public void starting(JobContext context) {
        if (attempt != null) {
            earlier.add(attempt.entry(earlier.size() + 1, secrets));
        }
        ranks = List.of();
        attempt = new AttemptLog(context, context.attempt());
    }

    @Override
    public void ready(JobContext context, Runnable go) {
        attempt().askForManifests(() -> {
            for (LaunchException fault : write(Outcome.RUNNING)) {
                if (earlier.isEmpty()) {
                    context.fail(Failure.of(fault));
                    return;
                }
                context.say(List.of(fault.message() + "; the job goes on"));
            }
            go.run();
        });
    }

    @Override
    public void running(JobContext context) {
        stopwatch.started();
        attempt().running();
    }

    @Override
    public void ending(JobContext context, @Nullable Failure cause) {
        attempt().ending();
    }

    @Override
    public List<String> ended(JobContext context, @Nullable Failure cause) {
        attempt().ended(cause);
        return List.of();
    }

    private AttemptLog attempt() {
        return Objects.requireNonNull(attempt);
    }

    /** Returns what went wrong. */
    private List<LaunchException> write(Outcome outcome) {
        byte[] content = ByteText.bytes(Json.document(current(outcome)));
        var faults = new ArrayList<LaunchException>();
        for (RecordFile file : files) {
            try {
                file.write(content);
            } catch (LaunchException fault) {
                faults.add(fault);
            }
        }
        return faults;
    }

    private RunRecord current(Outcome outcome) {
        var attempts = new ArrayList<>(earlier);
        if (attempt != null) {
            attempts.add(attempt.entry(earlier.size() + 1, secrets));
        }
        HostRecords hostRecords = attempt == null ? new HostRecords(job) : attempt.hostRecords;
        var options = new TreeMap<String, String>();
        recording.options().forEach((name, value) -> options.put(name, secrets.hide(value)));
        return new RunRecord(
                RunRecord.FORMAT,
                RunRecord.VERSION,
                recording.jrunVersion(),
                command,
                launcherHost,
                launcher,
                outcome,
                stopwatch.timings(),
                attempts.stream().map(RunRecord.Attempt::resources).reduce(Resources.NONE, Resources::plus),
                attempts,
                RecordedPlan.programs(job, secrets),
                options,
                RecordedPlan.placement(attempt == null ? job : attempt.job()),
                new RunRecord.Fabric(job.settings().fabric(), hostRecords.facts(HostManifest::fabric)),
                secrets.hide(RecordedPlan.environment(job)),
                hostRecords.facts(HostManifest::variables),
                hostRecords.facts(HostManifest::system),
                hostRecords.software(),
                hostRecords.loaded(),
                ranks);
    }
}
