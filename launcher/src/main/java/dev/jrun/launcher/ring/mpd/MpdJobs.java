package dev.jrun.launcher.ring.mpd;

import dev.jrun.launcher.base.error.DirectOutput;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.cli.command.MpdArguments.JobChoice;
import dev.jrun.launcher.control.load.RankUsage;
import dev.jrun.launcher.control.socket.ControlRequest.Verb;
import dev.jrun.launcher.control.socket.ControlSocket;
import dev.jrun.launcher.ring.admin.KnownJobs;
import dev.jrun.launcher.ring.admin.KnownJobs.Answer;
import dev.jrun.launcher.ring.admin.KnownJobs.Job;
import dev.jrun.launcher.ring.admin.RingClient;
import dev.jrun.posix.libc.Signal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** mpdlistjobs, mpdkilljob and mpdsigjob. Each method returns the exit status. */
final class MpdJobs {
    private final JobChoice choice;
    private final RingClient ring;
    private final KnownJobs known;

    MpdJobs(JobChoice choice, RingClient ring) {
        this.choice = choice;
        this.ring = ring;
        known = KnownJobs.in(ring);
    }

    /** Lists the chosen jobs. Another {@code user} gets none, since a ring has only its owner's jobs. */
    int list(@Nullable String user, boolean brief) {
        var lines = new ArrayList<String>();
        for (Answer answer : user == null || user.equals(ControlSocket.ownerName()) ? described() : List.<Answer>of()) {
            if (answer.status().ranks().isEmpty()) {
                DirectOutput.say(List.of(
                        "job " + idOf(answer.job()) + " is " + answer.status().state() + ", and lists no ranks"));
            }
            DirectOutput.say(answer.status().notes());
            for (RankUsage rank : answer.status().ranks()) {
                // An exited rank has no session, and its pid may be another process's by now.
                if (rank.session() != 0) {
                    lines.addAll(
                            brief
                                    ? List.of(rank.host() + " " + rank.pid() + " " + rank.session())
                                    : entry(answer, rank));
                }
            }
        }
        return DirectOutput.printLines(lines);
    }

    private List<String> entry(Answer answer, RankUsage rank) {
        return List.of(
                "jobid    = " + idOf(answer.job()),
                "jobalias = " + Objects.requireNonNullElse(answer.status().alias(), ""),
                "username = " + ControlSocket.ownerName(),
                "host     = " + rank.host(),
                "pid      = " + rank.pid(),
                "sid      = " + rank.session(),
                "rank     = " + rank.rank(),
                "pgm      = " + programOf(answer, rank),
                "");
    }

    private static String programOf(Answer answer, RankUsage rank) {
        List<String> programs = answer.replyOrThrow().programs();
        return rank.world() == 0 && rank.rank() < programs.size() ? programs.get(rank.rank()) : rank.program();
    }

    private String idOf(Job job) {
        return job.id() + "@"
                + MpdCommands.idOf(
                        job.relay() == null ? ring.own() : job.relay().member());
    }

    int kill() {
        return give(Verb.KILL, Signal.KILL);
    }

    int signal(Signal signal, boolean toGroups) {
        return give(toGroups ? Verb.SIGNAL_GROUPS : Verb.SIGNAL_PROCESSES, signal);
    }

    /** Sends the request to the job with the id, or to every job that has the alias. */
    private int give(Verb verb, Signal signal) {
        List<Job> jobs = choice.alias() == null
                ? withId()
                : described().stream().map(Answer::job).toList();
        if (jobs.isEmpty()) {
            throw new LaunchException(
                    "job not found: none has the "
                            + (choice.alias() == null ? "id '" + choice.id() : "alias '" + choice.alias()) + "'",
                    "mpdlistjobs lists the jobs.");
        }
        known.call(verb, jobs, signal).forEach(Answer::replyOrThrow);
        return ExitStatus.SUCCESS;
    }

    private List<Answer> described() {
        return known.call(Verb.PS, withId(), null).stream()
                .filter(answer -> !answer.isGone())
                .filter(answer -> choice.alias() == null
                        || choice.alias().equals(answer.status().alias()))
                .toList();
    }

    /**
     * The jobs with exactly this id. A prefix doesn't count: a script that assumes mpd's job 1 must not hit an id like
     * 1f3a.
     */
    private List<Job> withId() {
        String id = choice.id();
        return id == null
                ? known.all()
                : known.beginningWith(id).stream()
                        .filter(job -> job.id().equals(id))
                        .toList();
    }
}
