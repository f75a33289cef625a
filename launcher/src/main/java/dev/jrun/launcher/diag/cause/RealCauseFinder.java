package dev.jrun.launcher.diag.cause;

import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.control.coordinator.JobPlugin;
import dev.jrun.launcher.control.inspect.StackDump;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Looks for the rank at fault when all that has failed so far is a rank that lost a peer or waited for one. It does
 * nothing in any other ending. Owned by the loop's thread.
 *
 * <ol>
 *   <li>If a collective timed out, the stacks are shown, and the odd one out is blamed.
 *   <li>Otherwise, while a running rank shows signs of having failed, the end is put off. That rank's exit then gives the cause.
 *   <li>If it doesn't exit in time, it is blamed as it is, unless it may have handled its failure.
 * </ol>
 */
public final class RealCauseFinder implements JobPlugin {
    static final long EXIT_WAIT_MILLIS = 30_000;

    /** For a rank that has only printed something like an error, which it may well outlive. */
    static final long DOUBTFUL_WAIT_MILLIS = 5_000;

    static final long ANSWER_MILLIS = 2_000;
    private static final long POLL_MILLIS = 250;

    /** A host that misses one look, as it may while it writes a core, keeps its last answer. */
    private final Map<Integer, SuspectsQuery.Reply> replies = new TreeMap<>();

    private long startMillis;
    private boolean ending;

    @Override
    public void beforeEnd(JobContext context, Failure reason, Runnable end) {
        if (reason.secondary()) {
            startMillis = context.timers().nowMillis();
            look(context, reason, end);
        } else {
            end.run();
        }
    }

    @Override
    public void ending(JobContext context, @Nullable Failure cause) {
        ending = true;
    }

    private void look(JobContext context, Failure victim, Runnable end) {
        context.queries().ask(new SuspectsQuery(), ANSWER_MILLIS, answers -> {
            if (ending) {
                return;
            }
            replies.putAll(answers.byHost());
            if (replies.values().stream().anyMatch(SuspectsQuery.Reply::timedOut)) {
                StackDump.take(context.queries(), dump -> blameOddOneOut(context, dump, victim, end));
            } else {
                awaitSuspects(context, victim, end);
            }
        });
    }

    private void awaitSuspects(JobContext context, Failure victim, Runnable end) {
        long waitedMillis = context.timers().nowMillis() - startMillis;
        boolean waits = false;
        for (Map.Entry<Integer, SuspectsQuery.Reply> reply : replies.entrySet()) {
            for (SuspectsQuery.Suspect suspect : reply.getValue().suspects()) {
                if (!suspect.sign().isEmpty() && !suspect.mayGoOn() && waitedMillis >= EXIT_WAIT_MILLIS) {
                    String message =
                            suspect.rank() + " " + suspect.sign() + " after " + Format.seconds(EXIT_WAIT_MILLIS);
                    context.blame(
                            reply.getKey(),
                            inPlaceOf(
                                    victim,
                                    message,
                                    suspect.lastLines(),
                                    victim.message() + ", but had only lost a peer.",
                                    suspect.rank()));
                    return;
                }
                waits |= waitedMillis < (suspect.sign().isEmpty() ? DOUBTFUL_WAIT_MILLIS : EXIT_WAIT_MILLIS);
            }
        }
        if (waits) {
            context.timers().after(POLL_MILLIS, () -> look(context, victim, end));
        } else {
            end.run();
        }
    }

    private void blameOddOneOut(JobContext context, StackDump dump, Failure victim, Runnable end) {
        if (ending) {
            return;
        }
        if (dump.anyRankRuns()) {
            context.say(List.of("a collective timed out, and the ranks are here:"));
            context.say(dump.lines());
        }
        Set<String> complainers = replies.values().stream()
                .flatMap(reply -> reply.complainers().keySet().stream())
                .collect(Collectors.toSet());
        StackDump.OddRanks odd = dump.oddOneOut(member -> complainers.contains(member.name()));
        if (odd == null) {
            end.run();
        } else {
            context.blame(
                    context.queries().hostNames().indexOf(odd.host()),
                    inPlaceOf(
                            victim,
                            odd.all() + " kept the others waiting until a collective timed out",
                            lastLinesOf(odd.first()),
                            victim.message() + ", but had only waited. The stacks above show where " + odd.first()
                                    + " was.",
                            odd.first()));
        }
    }

    private List<String> lastLinesOf(String rank) {
        return replies.values().stream()
                .flatMap(reply -> reply.suspects().stream())
                .filter(suspect -> suspect.rank().equals(rank))
                .flatMap(suspect -> suspect.lastLines().stream())
                .toList();
    }

    /** The rank at fault has no status yet, so the job keeps its victim's. */
    private static Failure inPlaceOf(Failure victim, String message, List<String> lastLines, String hint, String rank) {
        return new Failure(victim.status(), message, lastLines, hint, rank, false, false, List.of());
    }
}
