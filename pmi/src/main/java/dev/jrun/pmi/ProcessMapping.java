package dev.jrun.pmi;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The value of PMI_process_mapping, from which MPICH and its relatives learn which ranks share a host. */
final class ProcessMapping {
    static final String KEY = "PMI_process_mapping";

    /** MPICH 4.0 crashes on a longer one. */
    static final int MAX_LENGTH = 673;

    private ProcessMapping() {}

    /** Consecutive ranks on one host. */
    private record Run(int node, int rankCount) {}

    /**
     * Covers every rank, since Intel MPI 2021 does not repeat a pattern. Gives null if that is too long, and the
     * libraries then compare host names.
     */
    static @Nullable String of(int[] hostOfRank) {
        List<Run> runs = runs(hostOfRank);
        var text = new StringBuilder("(vector");
        int start = 0;
        while (start < runs.size()) {
            Run first = runs.get(start);
            int nodeCount = 1;
            while (start + nodeCount < runs.size()
                    && runs.get(start + nodeCount).node() == first.node() + nodeCount
                    && runs.get(start + nodeCount).rankCount() == first.rankCount()) {
                nodeCount++;
            }
            text.append(",(" + first.node() + "," + nodeCount + "," + first.rankCount() + ")");
            start += nodeCount;
        }
        text.append(')');
        return text.length() <= MAX_LENGTH ? text.toString() : null;
    }

    /** Numbers the hosts as they appear, because MPICH takes the highest number for their count. */
    private static List<Run> runs(int[] hostOfRank) {
        var nodeOfHost = new HashMap<Integer, Integer>();
        var runs = new ArrayList<Run>();
        int start = 0;
        for (int end = 1; end <= hostOfRank.length; end++) {
            if (end == hostOfRank.length || hostOfRank[end] != hostOfRank[start]) {
                int node = nodeOfHost.getOrDefault(hostOfRank[start], nodeOfHost.size());
                nodeOfHost.put(hostOfRank[start], node);
                runs.add(new Run(node, end - start));
                start = end;
            }
        }
        return runs;
    }
}
