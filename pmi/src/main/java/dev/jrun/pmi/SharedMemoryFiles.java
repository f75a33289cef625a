package dev.jrun.pmi;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Tells the files that one world's killed ranks leave in /dev/shm from those of any other. */
public final class SharedMemoryFiles {
    private static final List<String> OPEN_MPI_COMPONENTS =
            List.of("btl_vader", "btl_sm", "osc_sm", "osc_rdma", "osc_ucx");

    private SharedMemoryFiles() {}

    /** How the names begin of the files that libraries name after the world. */
    public static List<String> namePrefixes(String worldName) {
        String id = Integer.toHexString(mpichWorldId(worldName));
        return List.of("mpich_shm_" + id + "_", "mpich_vci_" + id + "_");
    }

    /** Variables that move Open MPI's files to a directory, which must exist once its PMIx server has started. */
    public static Map<String, String> redirectTo(String directory) {
        var variables = new LinkedHashMap<String, String>();
        for (String component : OPEN_MPI_COMPONENTS) {
            variables.put("OMPI_MCA_" + component + "_backing_directory", directory);
        }
        return variables;
    }

    /** The 32-bit FNV-1a hash. */
    private static int mpichWorldId(String worldName) {
        int hash = 0x811c9dc5;
        for (int i = 0; i < worldName.length(); i++) {
            hash = (hash ^ worldName.charAt(i)) * 0x01000193;
        }
        return hash;
    }
}
