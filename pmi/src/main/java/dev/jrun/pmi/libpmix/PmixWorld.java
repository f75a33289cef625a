package dev.jrun.pmi.libpmix;

import dev.jrun.pmi.World;
import java.util.List;

/**
 * A world, with the further facts that only PMIx passes on.
 *
 * @param topologyFile this host's topology in hwloc's XML, or empty
 * @param firstGlobalRank how many ranks the job's earlier worlds have had
 * @param spawnerRank the rank of {@link World#spawner} that spawned this world
 * @param faultTolerant whether the job may outlive a rank, once a fence has shown that the ranks know each other
 * @param locations one for each rank on this host, in order; none if they aren't bound
 */
public record PmixWorld(
        World world,
        String topologyFile,
        int firstGlobalRank,
        int spawnerRank,
        boolean faultTolerant,
        List<Program> programs,
        List<Location> locations) {
    public record Program(List<String> command, String directory) {}

    /**
     * Where a rank is bound.
     *
     * @param cpus such as {@code 0-1,8-9}
     * @param locality the objects that those CPUs touch, such as {@code SK0:L30:L20:L10:CR0:HT0-1:NM0}
     * @param packageRank its position among the host's ranks on the same socket
     */
    public record Location(String cpus, String locality, int packageRank) {}
}
