package dev.jrun.launcher.control.restart;

import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.base.text.LastWords;
import dev.jrun.launcher.control.coordinator.AttemptStatus;
import dev.jrun.launcher.control.inspect.CrashQuery;
import dev.jrun.launcher.plan.job.AppSpec;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.RestartPolicy;
import dev.jrun.posix.libc.Signal;
import java.util.ArrayList;
import java.util.List;

/** Knows whether an attempt resumes from earlier work, and notices when resuming leads nowhere. */
final class ResumePoint {
    private final RestartPolicy restarts;
    private boolean ranksHaveRun;
    private boolean resumes;
    private Checkpoints atStart = Checkpoints.NONE;
    private Checkpoints latest = Checkpoints.NONE;

    /** How the last attempt failed, if it resumed and wrote no checkpoint; or empty. */
    private String fruitlessFailure = "";

    ResumePoint(RestartPolicy restarts) {
        this.restarts = restarts;
    }

    /** Looks for checkpoints. Returns why it could not, or empty. */
    String look() {
        Checkpoints found =
                restarts.checkpoint().isEmpty() ? latest : Checkpoints.matchingInTime(restarts.checkpoint());
        if (found == null) {
            return "the file system of --checkpoint gave no answer in " + Format.seconds(Checkpoints.LIMIT_MILLIS);
        }
        latest = found;
        return "";
    }

    /** Whether the last look shows that the current attempt has the wrong arguments. */
    boolean isOutdated() {
        return latest.exist() != atStart.exist();
    }

    /** The job with or without {@code --restart-args}. Without {@code --checkpoint}, it resumes once ranks have run. */
    JobSpec forNextAttempt(JobSpec job) {
        int added = resumes ? restarts.arguments().size() : 0;
        if (restarts.checkpoint().isEmpty()) {
            resumes = ranksHaveRun;
        } else {
            atStart = latest;
            resumes = atStart.exist();
        }
        var programs = new ArrayList<AppSpec>();
        for (AppSpec program : job.programs()) {
            var command = new ArrayList<>(
                    program.command().subList(0, program.command().size() - added));
            command.addAll(resumes ? restarts.arguments() : List.of());
            programs.add(program.withCommand(command));
        }
        return job.withPrograms(programs);
    }

    /** Continues a sentence about the next attempt. */
    String describe() {
        if (restarts.checkpoint().isEmpty()) {
            return "";
        }
        return resumes ? " from a checkpoint" : " afresh, as no checkpoint exists";
    }

    void ranksStarted() {
        ranksHaveRun = true;
    }

    boolean ranksHaveRun() {
        return ranksHaveRun;
    }

    /** Notes how an attempt's ranks failed. Returns whether the one before failed alike, and neither got any further. */
    boolean failsAlikeAgain(Failure cause, AttemptStatus status) {
        String before = fruitlessFailure;
        boolean fruitless = atStart.exist() && !latest.areNewerThan(atStart);
        fruitlessFailure = fruitless ? signatureOf(cause, status) : "";
        return fruitless && fruitlessFailure.equals(before);
    }

    /** Ranks, pids and times differ from run to run, but a frame's offset doesn't. */
    private static String signatureOf(Failure cause, AttemptStatus status) {
        List<String> errors = LastWords.errorsIn(cause.quotedLines());
        var lines = new ArrayList<>(errors.isEmpty() ? cause.quotedLines() : errors);
        boolean explained = !errors.isEmpty() || lines.stream().anyMatch(line -> line.contains("+0x"));
        for (String detail : status.details()) {
            if (!CrashQuery.namesCore(detail)) {
                lines.add(detail.replace(cause.rank(), ""));
                explained = true;
            }
        }
        String words = String.join("\n", lines).replaceAll("(\\+0x\\p{XDigit}+)|0x\\p{XDigit}+|[0-9]+", "$1");
        // These signals come from outside the program, whatever it has printed.
        boolean killed = cause.status() == ExitStatus.ofSignal(Signal.KILL.number())
                || cause.status() == ExitStatus.ofSignal(Signal.TERM.number());
        boolean hungOrCrashed = cause.status() == ExitStatus.TIMEOUT || cause.status() > ExitStatus.ofSignal(0);
        // With no words to compare, failures at different ranks have nothing in common.
        String place = killed || (hungOrCrashed && !explained) ? cause.rank() + status.hostOfCause() : "";
        return cause.status() + " " + place + " " + words;
    }
}
