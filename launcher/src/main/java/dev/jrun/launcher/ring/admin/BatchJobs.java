package dev.jrun.launcher.ring.admin;

import dev.jrun.launcher.base.error.DirectOutput;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.process.PathSearch;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.launcher.base.text.Json;
import dev.jrun.launcher.control.socket.JobStatus;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.SignalMask;
import dev.jrun.posix.libc.Terminals;
import dev.jrun.scheduler.HelperCommand;
import dev.jrun.scheduler.SlurmJobs;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Reaches the jobs that the user's Slurm jobs have started on other hosts, by running jrun there as a step. */
final class BatchJobs {
    /** Each costs Slurm a step. */
    private static final int MAX_ASKED = 16;

    private static final Duration LIMIT = Duration.ofSeconds(20);

    /** A kill lasts as long as the job's grace. */
    private static final Duration KILL_LIMIT = Duration.ofMinutes(10);

    /** A job, and the Slurm job through which it is reached. */
    record Found(JobStatus status, SlurmJobs.Job through) {}

    private final ProcessContext process;
    private final @Nullable SlurmJobs slurm;
    private final List<SlurmJobs.Job> running;

    /** Asks Slurm, if this host has it. */
    BatchJobs(ProcessContext process) {
        this.process = process;
        String srun = PathSearch.find("srun", process.environment());
        slurm = srun == null ? null : new SlurmJobs(srun, process.environment());
        running = Objects.requireNonNullElse(slurm == null ? null : slurm.running(), List.of());
    }

    boolean isEmpty() {
        return running.isEmpty();
    }

    SlurmJobs.@Nullable Job withId(String id) {
        return running.stream()
                .filter(job -> job.id().equals(id) || job.arrayId().equals(id))
                .findFirst()
                .orElse(null);
    }

    List<Found> all() {
        if (running.size() > MAX_ASKED) {
            DirectOutput.say(List.of("looked only in the newest " + MAX_ASKED + " of your " + running.size()
                    + " running Slurm jobs; give another's id to see it"));
        }
        return in(running.subList(0, Math.min(MAX_ASKED, running.size())));
    }

    /** All at once. */
    List<Found> in(List<SlurmJobs.Job> jobs) {
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            List<CompletableFuture<List<Found>>> asked = jobs.stream()
                    .map(job -> CompletableFuture.supplyAsync(() -> ask(job), threads))
                    .toList();
            return asked.stream().flatMap(answer -> answer.join().stream()).toList();
        }
    }

    private List<Found> list(SlurmJobs.Job job) throws IOException {
        SlurmJobs slurm = Objects.requireNonNull(this.slurm);
        String output = HelperCommand.outputOf(
                slurm.commandIn(job, false, List.of(process.jrunPath(), "ps", "--json")), slurm.environment(), LIMIT);
        // A site's prolog may print first.
        return Json.read(output.substring(Math.max(0, output.indexOf("{\n"))), JobCommands.Listing.class)
                .jobs()
                .stream()
                .filter(status -> job.id().equals(status.slurmJob()))
                .map(status -> new Found(status, job))
                .toList();
    }

    private List<Found> ask(SlurmJobs.Job job) {
        try {
            return list(job);
        } catch (IOException unanswered) {
            DirectOutput.say(List.of("cannot look into Slurm job " + job.arrayId() + " on " + job.host()
                    + ". To see why, try srun --overlap --jobid " + job.id() + " " + process.jrunPath() + " ps"));
            return List.of();
        }
    }

    /** Returns what to print. The script may end with its jrun, and Slurm then kills the step that waits for the reply. */
    String end(Found job, List<String> arguments) {
        SlurmJobs slurm = Objects.requireNonNull(this.slurm);
        var command = new ArrayList<>(List.of(process.jrunPath()));
        command.addAll(arguments);
        String id = job.status().id();
        try {
            return HelperCommand.outputOf(
                            slurm.commandIn(job.through(), false, command), slurm.environment(), KILL_LIMIT)
                    .strip();
        } catch (IOException noReply) {
            if (mayStillRun(job)) {
                throw new LaunchException(
                        "job " + id + " did not answer, and may still run",
                        "scancel " + job.through().id() + " ends its Slurm job.");
            }
            return "job " + id + " has ended";
        }
    }

    private boolean mayStillRun(Found job) {
        BooleanSupplier isListed = () -> {
            List<SlurmJobs.Job> now = Objects.requireNonNull(slurm).running();
            return now == null || now.contains(job.through());
        };
        try {
            return isListed.getAsBoolean()
                    && list(job.through()).stream()
                            .anyMatch(left ->
                                    left.status().id().equals(job.status().id()));
        } catch (IOException unanswered) {
            return isListed.getAsBoolean();
        }
    }

    /** Becomes an srun of jrun with these arguments, which then has the caller's streams and gives the status. */
    void becomeCommandIn(SlurmJobs.Job job, boolean interactive, List<String> arguments) throws Errno {
        SlurmJobs slurm = Objects.requireNonNull(this.slurm);
        var command = new ArrayList<>(List.of(process.jrunPath()));
        command.addAll(arguments);
        boolean withTerminal =
                interactive && Terminals.size(Descriptors.STDIN) != null && Terminals.size(Descriptors.STDOUT) != null;
        List<String> line = new ArrayList<>(slurm.commandIn(job, withTerminal, command));
        if (!interactive) {
            // srun would take the input of a script's loop.
            line.add(1, "--input=none");
        }
        if (withTerminal && arguments.getFirst().equals("top")) {
            // Slurm kills the step when its job ends, and top can't then restore the screen itself.
            line.addAll(
                    0,
                    List.of(
                            "/bin/sh",
                            "-c",
                            "leave=$1; shift; \"$@\" || { status=$?; printf %s \"$leave\"; exit $status; }",
                            "jrun",
                            TopCommand.LEAVE));
        }
        Descriptors.closeAllOnExec();
        SignalMask.unblock();
        SignalMask.exec(line.getFirst(), line, ProcessContext.entries(slurm.environment()));
    }
}
