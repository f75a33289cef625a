package dev.jrun.env;

import java.util.List;
import java.util.Map;

/**
 * Open MPI's parameter for how stdio buffers, from MPI_Init on. Its MPI_Abort doesn't flush, so a rank that writes to a pipe
 * would lose its last lines. This remedy is the last resort, since it also applies to what a script redirects: a line then takes
 * several writes, which ranks that share a log interleave.
 */
public final class OpenMpiBuffering {
    /** Up to Open MPI 4, and from 5 on. */
    static final List<String> NAMES = List.of("OMPI_MCA_ess_base_stream_buffering", "OMPI_MCA_ompi_stream_buffering");

    /** Buffering by line holds back stderr too, and glibc's puts goes on filling a buffer that was in use before MPI_Init. */
    private static final String UNBUFFERED = "0";

    private OpenMpiBuffering() {}

    /** Adds nothing if the user has chosen. */
    public static void addDefaults(Map<String, String> variables, Map<String, String> alreadySet) {
        if (!isChosenIn(alreadySet)) {
            NAMES.forEach(name -> variables.put(name, UNBUFFERED));
        }
    }

    public static boolean isChosenIn(Map<String, String> environment) {
        return environment.containsKey(NAMES.getFirst()) || environment.containsKey(NAMES.getLast());
    }
}
