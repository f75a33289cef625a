package dev.jrun.launcher.agent.wireup;

import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.net.protocol.Message.WireupProgress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** How far each of a host's ranks has come in the start-up protocols. */
final class StartupProgress {
    private final Map<Integer, RankState> ranks = new LinkedHashMap<>();
    private boolean anyExcused;

    private static final class RankState {
        int step = WireupProgress.NOT_JOINED;
        boolean inSession;
        boolean fenced;
        boolean needsPeers;
        boolean exited;
        boolean excused;
    }

    StartupProgress(List<Integer> localRanks) {
        for (int rank : localRanks) {
            ranks.put(rank, new RankState());
        }
    }

    void joined(int rank) {
        RankState state = of(rank);
        state.step = Math.max(state.step, 0);
        state.inSession = true;
    }

    void awaitsPeers(int rank) {
        of(rank).needsPeers = true;
    }

    void enteredBarrier(int rank) {
        of(rank).needsPeers = true;
        of(rank).step++;
    }

    /** A fence has ended with all the sessions that are open. */
    void fenced() {
        for (RankState state : ranks.values()) {
            state.fenced = state.inSession;
        }
    }

    void finalized(int rank) {
        of(rank).inSession = false;
        of(rank).fenced = false;
        of(rank).needsPeers = false;
    }

    void exited(int rank) {
        of(rank).exited = true;
    }

    void excuse(int rank) {
        of(rank).excused = true;
        anyExcused = true;
    }

    boolean anyExcused() {
        return anyExcused;
    }

    boolean hasJoined(int rank) {
        return of(rank).step != WireupProgress.NOT_JOINED;
    }

    boolean hasExited(int rank) {
        return of(rank).exited;
    }

    boolean owesFinalize(int rank) {
        return of(rank).inSession;
    }

    boolean isFenced(int rank) {
        return of(rank).fenced;
    }

    /** How many ranks have neither finalized their session nor been seen to exit. */
    int sessionCount() {
        int count = 0;
        for (RankState state : ranks.values()) {
            count += state.inSession && !state.exited ? 1 : 0;
        }
        return count;
    }

    WireupProgress summary(int world, int host, boolean charm) {
        int waitingStep = WireupProgress.NOT_JOINED;
        int leftRank = -1;
        int leftStep = Integer.MAX_VALUE;
        var unjoined = new ArrayList<Integer>();
        for (Map.Entry<Integer, RankState> entry : ranks.entrySet()) {
            RankState state = entry.getValue();
            if (state.excused) {
                continue;
            }
            if (state.exited) {
                leftRank = state.step < leftStep ? entry.getKey() : leftRank;
                leftStep = Math.min(leftStep, state.step);
            } else if (state.step == WireupProgress.NOT_JOINED) {
                unjoined.add(entry.getKey());
            } else if (state.needsPeers) {
                waitingStep = Math.max(waitingStep, state.step);
            }
        }
        List<Integer> firstUnjoined = List.copyOf(unjoined.subList(0, Math.min(unjoined.size(), Format.MAX_NAMED)));
        return new WireupProgress(world, host, waitingStep, leftRank, leftStep, unjoined.size(), firstUnjoined, charm);
    }

    private RankState of(int rank) {
        return Objects.requireNonNull(ranks.get(rank));
    }
}
