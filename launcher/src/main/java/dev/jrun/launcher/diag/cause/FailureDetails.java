package dev.jrun.launcher.diag.cause;

import dev.jrun.launcher.agent.plugin.HostQuery;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.text.LastWords;
import dev.jrun.launcher.control.coordinator.JobPlugin;
import dev.jrun.launcher.control.inspect.CrashQuery;
import dev.jrun.launcher.plan.job.WorldSpec;
import dev.jrun.posix.libc.Signal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds to the report what the failed rank's own words don't say: the place of a crash, the error that rank 0 printed
 * for all, or what a victim's peers had done. It does nothing until a rank fails.
 */
public final class FailureDetails implements JobPlugin {
    private static final long LIMIT_MILLIS = 20_000;

    private final List<String> lines = new ArrayList<>();
    private Collection<SuspectsQuery.Reply> replies = List.of();
    private String failedRank = "";

    @Override
    public void ending(JobContext context, @Nullable Failure cause) {
        if (cause != null && cause.secondary()) {
            failedRank = cause.rank();
            // Before the ranks are told to end, which some answer with status 0.
            context.queries()
                    .ask(
                            new SuspectsQuery(),
                            RealCauseFinder.ANSWER_MILLIS,
                            answers -> replies = answers.byHost().values());
        }
        HostQuery<List<String>> query =
                cause == null || cause.rank().isEmpty() ? null : queryFor(cause, context.spec());
        if (cause != null && query != null) {
            failedRank = cause.rank();
            context.queries()
                    .askAfterRanks(
                            query,
                            LIMIT_MILLIS,
                            answers -> answers.byHost().values().forEach(lines::addAll));
        }
    }

    private static @Nullable HostQuery<List<String>> queryFor(Failure cause, WorldSpec world) {
        // A wrapper script passes its child's signal on as the same status.
        for (Signal signal : List.of(Signal.ILL, Signal.TRAP, Signal.ABRT, Signal.BUS, Signal.FPE, Signal.SEGV)) {
            if (cause.status() == ExitStatus.ofSignal(signal.number())) {
                return new CrashQuery(cause.rank());
            }
        }
        // In programs such as LAMMPS all ranks give up together, and only rank 0 says why.
        return cause.status() < ExitStatus.ofSignal(0)
                        && cause.hint().isEmpty()
                        && !cause.rank().equals(world.describeRank(0))
                        && LastWords.errorsIn(cause.quotedLines()).isEmpty()
                ? new RankZeroErrorQuery()
                : null;
    }

    @Override
    public List<String> ended(JobContext context, @Nullable Failure cause) {
        // A scheduler may since have said that it ended the job.
        if (cause == null || !cause.rank().equals(failedRank)) {
            return List.of();
        }
        context.attempt().addDetails(lines);
        if (replies.stream().anyMatch(reply -> reply.clearsHostOf(failedRank))) {
            context.attempt().clearHostOfCause();
        }
        return Stream.concat(lines.stream(), PeersOfVictim.describe(replies).stream())
                .toList();
    }
}
