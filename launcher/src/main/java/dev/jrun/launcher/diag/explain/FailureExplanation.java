package dev.jrun.launcher.diag.explain;

import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.control.coordinator.AttemptStatus;
import dev.jrun.launcher.control.coordinator.HostQueries;
import dev.jrun.launcher.control.coordinator.JobPlugin;
import dev.jrun.launcher.plan.job.CallerContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Asks a failed job's hosts what their ranks last printed. Owned by the loop's thread. */
final class FailureExplanation {
    private static final long LIMIT_MILLIS = 3_000;

    private final JobPlugin.JobContext context;
    private final Failure cause;
    private final FailureKind ending;
    private final CatalogFiles files;
    private final List<ExplanationFormatter.Seen> seen = new ArrayList<>();

    private FailureExplanation(JobPlugin.JobContext context, Failure cause, FailureKind ending, CatalogFiles files) {
        this.context = context;
        this.cause = cause;
        this.ending = ending;
        this.files = files;
    }

    /** Null if the cause is no matter of the ranks', such as a lost host: all they print then follows from it. */
    static @Nullable FailureExplanation open(
            JobPlugin.JobContext context, Failure cause, CallerContext caller, String jrunPath) {
        FailureKind ending = endingBy(cause);
        if (ending == null) {
            return null;
        }
        ErrorCatalog.readAhead();
        String prefix = jrunPath.substring(0, jrunPath.lastIndexOf('/') + 1) + "..";
        var explanation =
                new FailureExplanation(context, cause, ending, new CatalogFiles(caller, prefix.replace("/bin/..", "")));
        var query = new KnownErrorsQuery(ending, cause.rank(), explanation.files.texts());
        if (ending == FailureKind.RANK_FAILED) {
            context.queries().askAfterRanks(query, LIMIT_MILLIS, explanation::take);
        } else {
            // What ranks print as they are ended says nothing of why they hung.
            context.queries().ask(query, LIMIT_MILLIS, explanation::take);
        }
        return explanation;
    }

    private static @Nullable FailureKind endingBy(Failure cause) {
        if (!cause.rank().isEmpty()) {
            return FailureKind.RANK_FAILED;
        }
        if (cause.status() == ExitStatus.TIMEOUT) {
            return FailureKind.TIMEOUT;
        }
        return cause.status() > ExitStatus.ofSignal(0) && !cause.message().isEmpty() ? FailureKind.INTERRUPT : null;
    }

    private void take(HostQueries.Answers<List<ErrorMatch>> answers) {
        List<String> hostNames = context.queries().hostNames();
        for (Map.Entry<Integer, List<ErrorMatch>> reply : answers.byHost().entrySet()) {
            for (ErrorMatch match : reply.getValue()) {
                seen.add(new ExplanationFormatter.Seen(hostNames.get(reply.getKey()), match));
            }
        }
    }

    /** A scheduler may since have said that it ended the job. What a rank then died of is no cause. */
    List<String> report(@Nullable Failure finalCause, AttemptStatus attempt) {
        var lines = new ArrayList<String>();
        boolean stands = finalCause != null && finalCause.message().equals(cause.message());
        if ((stands || ending != FailureKind.RANK_FAILED)
                && seen.stream().anyMatch(ExplanationFormatter.Seen::isKnown)) {
            boolean silent = seen.stream().allMatch(each -> each.found().line().isEmpty());
            var formatter = new ExplanationFormatter(
                    silent ? ErrorCatalog.forSilentRanks(files.texts()) : ErrorCatalog.of(files.texts()),
                    ending,
                    cause,
                    seen);
            lines.addAll(formatter.lines());
            for (String host : formatter.faultyHosts()) {
                attempt.markFaulty(context.queries().hostNames().indexOf(host));
            }
        }
        lines.addAll(files.faults());
        return lines;
    }
}
