package dev.jrun.launcher.control.load;

import dev.jrun.launcher.control.coordinator.HostQueries;
import dev.jrun.launcher.control.inspect.StackDump;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/**
 * What all hosts said about their ranks.
 *
 * @param gaps a line for each reason why something is unknown
 */
public record RankSnapshot(List<RankUsage> found, List<String> verdicts, List<String> gaps) {
    public static final RankSnapshot NONE = new RankSnapshot(List.of(), List.of(), List.of());

    private static final long SLACK_MILLIS = 3_000;

    /** The hosts watch their ranks for {@code millis}. */
    public static void take(HostQueries queries, long millis, Consumer<RankSnapshot> then) {
        queries.ask(new RankUsageQuery(millis), millis + SLACK_MILLIS, answers -> {
            var ranks = new ArrayList<RankUsage>();
            answers.byHost().values().forEach(reply -> ranks.addAll(reply.ranks()));
            ranks.sort(Comparator.comparingInt(RankUsage::world).thenComparingInt(RankUsage::rank));
            var verdicts = new Verdicts(answers.byHost().values().stream()
                    .map(RankUsageQuery.Reply::host)
                    .toList());
            var gaps = new ArrayList<>(StackDump.gapsOf(answers));
            verdicts.refusals().forEach(refusal -> gaps.add("time in MPI is " + refusal));
            then.accept(new RankSnapshot(ranks, verdicts.lines(), gaps));
        });
    }
}
