package dev.jrun.launcher.ring.admin;

import dev.jrun.launcher.base.error.DirectOutput;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.text.Json;
import dev.jrun.launcher.cli.command.JobCommandLine;
import dev.jrun.launcher.control.run.JobRunner;
import dev.jrun.launcher.control.socket.ControlRequest;
import dev.jrun.launcher.control.socket.ControlRequest.Verb;
import dev.jrun.launcher.control.socket.JobStatus;
import dev.jrun.posix.libc.Errno;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The subcommands that deal with jobs which are running. */
public final class JobCommands {
    /** What ps --json prints. */
    record Listing(List<JobStatus> jobs) {}

    private final JobRunner runner;
    private final KnownJobs known;
    private final JobFinder finder;

    private JobCommands(JobRunner runner) {
        this.runner = runner;
        known = KnownJobs.inEveryRing(runner.process());
        finder = new JobFinder(known, runner.process());
    }

    /** {@code name} is ps, top, stacks, debug or kill. Returns the exit status. */
    public static int run(String name, List<String> arguments, JobRunner runner) throws Errno {
        JobCommandLine line =
                switch (name) {
                    case "ps" -> JobCommandLine.ofPs(arguments);
                    case "top" -> JobCommandLine.ofTop(arguments);
                    case "stacks" -> JobCommandLine.ofStacks(arguments);
                    case "debug" -> JobCommandLine.ofDebug(arguments);
                    default ->
                        JobCommandLine.ofKill(
                                arguments,
                                Stream.concat(ControlRequest.ENDING.stream(), ControlRequest.PASSED_ON.stream())
                                        .toList());
                };
        if (line.help()) {
            return DirectOutput.print(JobCommandLine.HELP);
        }
        var commands = new JobCommands(runner);
        return name.equals("ps") ? commands.list(line) : commands.runOnOne(name, line);
    }

    private int list(JobCommandLine line) {
        List<JobFinder.Match> chosen = line.job() == null ? finder.all() : finder.matching(line.job());
        List<KnownJobs.Job> near = chosen.stream()
                .map(JobFinder.Match::near)
                .filter(Objects::nonNull)
                .toList();
        List<JobStatus> jobs = Stream.concat(
                        known.call(Verb.PS, near, null).stream()
                                .filter(answer -> !answer.isGone())
                                .map(KnownJobs.Answer::status),
                        chosen.stream()
                                .map(JobFinder.Match::far)
                                .filter(Objects::nonNull)
                                .map(BatchJobs.Found::status))
                .sorted(Comparator.comparing((JobStatus job) -> -Objects.requireNonNullElse(job.elapsedSeconds(), 0L))
                        .thenComparing(JobStatus::id))
                .toList();
        if (line.json()) {
            return DirectOutput.print(Json.document(new Listing(jobs)));
        }
        if (jobs.isEmpty()) {
            DirectOutput.say(List.of("you have no job that was started on " + finder.scope()));
            return ExitStatus.SUCCESS;
        }
        return DirectOutput.printLines(
                JobTable.of(jobs, line.job() != null, runner.caller().hostName()));
    }

    private int runOnOne(String name, JobCommandLine line) throws Errno {
        JobFinder.Match match = finder.one(line.job());
        if (match.far() != null) {
            var arguments = new ArrayList<>(List.of(name));
            arguments.addAll(line.argumentsFor(match.id()));
            if (line.signal() != null && ControlRequest.ENDING.contains(line.signal())) {
                return DirectOutput.printLines(
                        finder.batch().end(match.far(), arguments).lines().toList());
            }
            finder.batch()
                    .becomeCommandIn(match.far().through(), name.equals("top") || name.equals("debug"), arguments);
        }
        KnownJobs.Job job = Objects.requireNonNull(match.near());
        return switch (name) {
            case "top" -> new TopCommand(runner, known, job, line.sortKey()).run();
            case "debug" -> new DebugCommand(runner, known, job, line.rest()).run();
            default ->
                DirectOutput.printLines(
                        known.call(name.equals("kill") ? Verb.KILL : Verb.STACKS, List.of(job), line.signal())
                                .getFirst()
                                .replyOrThrow()
                                .lines());
        };
    }
}
