package dev.jrun.pmi;

import java.util.BitSet;
import java.util.List;
import java.util.Map;

/**
 * The ranks of one {@code MPI_COMM_WORLD}, as one host sees them.
 *
 * @param name unique on every host, since libraries derive the names of shared-memory files from it
 * @param hostOfRank for each rank, an index into {@code hostNames}
 * @param programSizes the rank count of each program; programs take consecutive ranks
 * @param localHost this host's index
 * @param oversubscribed whether this host has more ranks than CPUs
 * @param spawner the name of the world that spawned this one, or empty for a job's first
 * @param initialValues what the spawner put in this world's PMI store
 */
@SuppressWarnings("ArrayRecordComponent") // A million boxed ranks would cost more than the rest of the agent.
public record World(
        String name,
        List<String> hostNames,
        int[] hostOfRank,
        List<Integer> programSizes,
        int universeSize,
        int localHost,
        boolean oversubscribed,
        String spawner,
        Map<String, String> initialValues) {
    /** Open MPI 5 keeps the number in 16 bits. */
    public static final int MAX_SPAWNED = 65_535;

    /** Open MPI 5 tells a job's worlds apart by the number after the "@". The first has none. */
    public static String nameOf(String jobName, int number) {
        return number == 0 ? jobName : jobName + "@" + number;
    }

    public String jobName() {
        return isSpawned() ? name.substring(0, name.lastIndexOf('@')) : name;
    }

    public boolean isSpawned() {
        return !spawner.isEmpty();
    }

    public int size() {
        return hostOfRank.length;
    }

    /** The index of the rank's program, which MPI calls its appnum. */
    public int programOf(int rank) {
        int program = 0;
        for (int end = programSizes.getFirst(); end <= rank; end += programSizes.get(program)) {
            program++;
        }
        return program;
    }

    public BitSet localRanks() {
        var ranks = new BitSet();
        for (int rank = 0; rank < size(); rank++) {
            ranks.set(rank, hostOfRank[rank] == localHost);
        }
        return ranks;
    }

    public BitSet allRanks() {
        var ranks = new BitSet();
        ranks.set(0, size());
        return ranks;
    }

    public BitSet hostsOf(BitSet ranks) {
        var hosts = new BitSet();
        for (int rank = ranks.nextSetBit(0); rank >= 0; rank = ranks.nextSetBit(rank + 1)) {
            hosts.set(hostOfRank[rank]);
        }
        return hosts;
    }
}
