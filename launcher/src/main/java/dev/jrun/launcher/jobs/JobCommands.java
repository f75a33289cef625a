package dev.jrun.launcher.jobs;

import dev.jrun.launcher.cli.JobCommandLine;
import dev.jrun.launcher.control.JobStatus;
import dev.jrun.launcher.control.Order;
import dev.jrun.launcher.control.Order.Verb;
import dev.jrun.launcher.control.Reply;
import dev.jrun.launcher.job.ExitStatus;
import dev.jrun.launcher.job.LaunchException;
import dev.jrun.launcher.json.Json;
import dev.jrun.launcher.loop.EventLoop;
import dev.jrun.launcher.runner.OwnOutput;
import dev.jrun.launcher.runner.Runner;
import dev.jrun.launcher.text.Words;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Signal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The subcommands that deal with jobs which are running. */
public final class JobCommands {
    private static final String WHERE_TO_LOOK = "Run jrun ps on the host where the job was started, as its user.";

    private record Listing(List<JobStatus> jobs) {}

    private final EventLoop loop;
    private final String hostName;

    private JobCommands(Runner runner) {
        loop = runner.machine().loop();
        hostName = runner.caller().hostName();
    }

    public static int ps(List<String> arguments, Runner runner) {
        JobCommandLine line = JobCommandLine.ofPs(arguments);
        return line.help() ? OwnOutput.print(JobCommandLine.HELP) : new JobCommands(runner).list(line);
    }

    public static int stacks(List<String> arguments, Runner runner) {
        JobCommandLine line = JobCommandLine.ofStacks(arguments);
        return line.help() ? OwnOutput.print(JobCommandLine.HELP) : new JobCommands(runner).give(Verb.STACKS, line);
    }

    public static int kill(List<String> arguments, Runner runner) {
        List<Signal> signals =
                Stream.concat(Order.ENDING.stream(), Order.PASSED_ON.stream()).toList();
        JobCommandLine line = JobCommandLine.ofKill(arguments, signals);
        return line.help() ? OwnOutput.print(JobCommandLine.HELP) : new JobCommands(runner).give(Verb.KILL, line);
    }

    private int list(JobCommandLine line) {
        List<String> ids = line.job() == null ? JobClient.ids() : List.of(choose(line.job()));
        List<JobStatus> jobs = call(Verb.PS, ids, null).stream()
                .filter(result -> result.end() != JobClient.End.GONE)
                .map(JobCommands::statusOf)
                .sorted(Comparator.comparing((JobStatus job) -> -Objects.requireNonNullElse(job.elapsedSeconds(), 0L))
                        .thenComparing(JobStatus::id))
                .toList();
        if (line.json()) {
            return OwnOutput.print(Json.document(new Listing(jobs)));
        }
        if (jobs.isEmpty()) {
            OwnOutput.say(List.of("you have no job that was started on " + hostName));
            return ExitStatus.SUCCESS;
        }
        return print(JobTable.of(jobs, line.job() != null));
    }

    private static JobStatus statusOf(JobClient.Result result) {
        JobStatus status = result.reply() == null ? null : result.reply().status();
        String state = result.end() == JobClient.End.STOPPED ? "stopped" : "unresponsive";
        return status != null ? status : JobStatus.unanswered(result.job(), state, result.pid());
    }

    private int give(Verb verb, JobCommandLine line) {
        JobClient.Result result =
                call(verb, List.of(choose(line.job())), line.signal()).getFirst();
        Reply reply = result.reply();
        if (reply == null) {
            throw failure(result);
        }
        if (!reply.refusal().isEmpty()) {
            throw new LaunchException("job " + result.job() + " can't do that: " + reply.refusal(), "");
        }
        return print(reply.lines());
    }

    private static LaunchException failure(JobClient.Result result) {
        String job = "job " + result.job();
        String process = result.pid() > 0 ? "Its jrun is pid " + result.pid() + "." : "";
        return switch (result.end()) {
            case GONE -> new LaunchException(job + " ended before it could answer", "");
            case STOPPED ->
                new LaunchException(job + " is stopped", "Continue it with fg, or kill -CONT " + result.pid() + ".");
            case SILENT -> new LaunchException(job + " does not answer", process);
            case GARBLED, ANSWERED ->
                new LaunchException("cannot read the answer of " + job, "Use the jrun that started it.");
        };
    }

    /** With no prefix, the only job. */
    private String choose(@Nullable String prefix) {
        String start = prefix == null ? "" : prefix.toLowerCase(Locale.ROOT);
        List<String> ids = JobClient.ids().stream()
                .filter(id -> id.startsWith(start) && JobClient.isOwn(id))
                .toList();
        String which = prefix == null ? "" : " whose id begins with '" + prefix + "'";
        if (ids.isEmpty()) {
            throw new LaunchException("you have no job on " + hostName + which, WHERE_TO_LOOK);
        }
        if (ids.size() > 1) {
            throw new LaunchException(
                    "you have " + ids.size() + " jobs" + which + ": " + Words.some(ids),
                    "Give enough of an id to tell them apart. jrun ps shows what each runs.");
        }
        return ids.getFirst();
    }

    /** All at once, so that jobs which don't answer cost one wait. */
    private List<JobClient.Result> call(Verb verb, List<String> ids, @Nullable Signal signal) {
        var results = new ArrayList<JobClient.Result>();
        for (String id : ids) {
            JobClient.call(loop, new Order(verb, id, signal), result -> {
                results.add(result);
                if (results.size() == ids.size()) {
                    loop.stop(ExitStatus.SUCCESS);
                }
            });
        }
        if (!ids.isEmpty()) {
            loop.run();
        }
        return results;
    }

    private static int print(List<String> lines) {
        return OwnOutput.print(
                lines.stream().map(line -> ByteText.printable(line) + "\n").collect(Collectors.joining()));
    }
}
