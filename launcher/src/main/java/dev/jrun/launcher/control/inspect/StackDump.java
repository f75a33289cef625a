package dev.jrun.launcher.control.inspect;

import dev.jrun.launcher.control.coordinator.HostQueries;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where all of a job's ranks were at one time.
 *
 * @param gaps a line for each reason why hosts said nothing
 */
public record StackDump(List<StackGroup> groups, List<String> gaps) {
    /** For a host to finish after its unwinders' time is over. */
    private static final long WIND_UP_MILLIS = 2_000;

    /** The calls in which a rank waits for its peers outside MPI, or for a GPU that does so. */
    private static final Pattern WAITS_FOR_PEERS = Pattern.compile(
            "c10d::|gloo::|^nccl[A-Z]|\\(libnccl\\.|^(cu|hip)\\w*Synchronize|\\bdistributed_c10d\\.py:");

    /** The ranks that are where the others are not. {@code first} is such as "rank 1 on b", and {@code host} is its host. */
    public record OddRanks(String all, String first, String host) {}

    public static void take(HostQueries queries, Consumer<StackDump> then) {
        queries.ask(new StacksQuery(), Stacks.LIMIT_MILLIS + WIND_UP_MILLIS, answers -> {
            var groups = new ArrayList<StackGroup>();
            answers.byHost().values().forEach(reply -> groups.addAll(reply.groups()));
            then.accept(new StackDump(StackGroup.merge(groups), gapsOf(answers)));
        });
    }

    /** The report's lines, which are not yet escaped. */
    public List<String> lines() {
        var lines = new ArrayList<>(StackReport.of(groups));
        lines.addAll(gaps);
        return lines;
    }

    public boolean anyRankRuns() {
        return groups.stream().anyMatch(group -> group.place().kind() != StackGroup.Kind.EXITED);
    }

    /**
     * The few ranks that the others wait for: those outside communication if they are all in one place, or else a lone
     * rank that is in another call than all the rest. Null if there are none such, or if a host said nothing.
     *
     * @param saidItWaited whether a rank has itself complained of its peers
     */
    public @Nullable OddRanks oddOneOut(Predicate<StackGroup.Member> saidItWaited) {
        var waiting = new ArrayList<StackGroup>();
        var elsewhere = new ArrayList<StackGroup>();
        int rankCount = 0;
        for (StackGroup group : groups) {
            rankCount += group.members().size();
            List<StackGroup.Member> silent =
                    group.members().stream().filter(saidItWaited.negate()).toList();
            if (group.place().kind() != StackGroup.Kind.EXITED && !silent.isEmpty()) {
                (communicates(group) ? waiting : elsewhere).add(new StackGroup(group.place(), group.example(), silent));
            }
        }
        boolean othersWait = !waiting.isEmpty()
                || groups.stream().flatMap(group -> group.members().stream()).anyMatch(saidItWaited);
        List<StackGroup.Member> odd = elsewhere.isEmpty() ? lone(waiting) : inOnePlace(elsewhere);
        if (odd.isEmpty() || 2 * odd.size() > rankCount || !othersWait || !gaps.isEmpty()) {
            return null;
        }
        return new OddRanks(describe(odd), odd.getFirst().name(), odd.getFirst().host());
    }

    private static boolean communicates(StackGroup group) {
        List<StackFrame> stack = group.example().stack();
        return !group.example().state().equals(RankProcess.STOPPED)
                && (StackFrame.mpiEntry(stack) >= 0
                        || stack.stream()
                                .anyMatch(frame ->
                                        WAITS_FOR_PEERS.matcher(frame.text()).find()));
    }

    private static List<StackGroup.Member> lone(List<StackGroup> waiting) {
        List<StackGroup> alone =
                waiting.stream().filter(group -> group.members().size() == 1).toList();
        return waiting.size() == 2 && alone.size() == 1 ? alone.getFirst().members() : List.of();
    }

    /** Ranks that compute are caught anywhere in their loop. Ranks without a stack may be anywhere, so only a lone one counts. */
    private static List<StackGroup.Member> inOnePlace(List<StackGroup> groups) {
        List<StackGroup.Member> members = StackReport.members(groups);
        boolean together = groups.stream().allMatch(group -> group.place().kind() == StackGroup.Kind.BUSY)
                || (groups.size() == 1 && groups.getFirst().place().kind() == StackGroup.Kind.WAITING);
        return together || members.size() == 1 ? members : List.of();
    }

    private static String describe(List<StackGroup.Member> members) {
        return StackReport.ranks(members) + " on " + StackReport.hosts(members);
    }

    public static List<String> gapsOf(HostQueries.Answers<?> answers) {
        return answers.gaps().stream()
                .map(gap -> "nothing is known of the ranks on " + gap)
                .toList();
    }
}
