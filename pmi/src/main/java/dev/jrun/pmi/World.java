package dev.jrun.pmi;

import java.util.List;

/**
 * The ranks of one {@code MPI_COMM_WORLD}, as one host sees them.
 *
 * @param name unique on every host, since libraries derive the names of shared-memory files from it
 * @param hostOfRank for each rank, an index into {@code hostNames}
 * @param programSizes the rank count of each program; programs take consecutive ranks
 * @param localHost this host's index
 * @param oversubscribed whether this host has more ranks than CPUs
 */
@SuppressWarnings("ArrayRecordComponent") // A million boxed ranks would cost more than the rest of the agent.
public record World(
        String name,
        List<String> hostNames,
        int[] hostOfRank,
        List<Integer> programSizes,
        int universeSize,
        int localHost,
        boolean oversubscribed) {}
