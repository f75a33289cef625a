package dev.jrun.env;

import java.util.List;
import java.util.Map;

/**
 * Open MPI's parameter for how stdio buffers, from MPI_Init on. Its MPI_Abort doesn't flush, so a rank that writes to a pipe
 * would lose its last lines. A variable reaches the library through any wrapper or container. A terminal is the better
 * remedy where jrun can see Open MPI, since it changes nothing for output that a script redirects.
 */
public final class OpenMpiBuffering {
    /** Up to Open MPI 4, and from 5 on. */
    static final List<String> NAMES = List.of("OMPI_MCA_ess_base_stream_buffering", "OMPI_MCA_ompi_stream_buffering");

    /**
     * Spelled so that it can be told from a user's 0. Buffering by line would lose more: it holds back stderr too, and glibc's
     * puts goes on filling a buffer that was in use before MPI_Init.
     */
    private static final String UNBUFFERED = "00";

    private static final List<String> MODES = List.of("0", "1", "2");

    private OpenMpiBuffering() {}

    /** For a rank whose stdout is no terminal. A mode that the user has given under one name holds for every release. */
    public static void addDefaults(Map<String, String> variables, Map<String, String> alreadySet) {
        String mode = alreadySet.getOrDefault(NAMES.getFirst(), alreadySet.getOrDefault(NAMES.getLast(), ""));
        for (String name : NAMES) {
            if (!alreadySet.containsKey(name)) {
                variables.put(name, MODES.contains(mode) ? mode : UNBUFFERED);
            }
        }
    }

    /** Whether a process has jrun's default, which no script has changed. */
    public static boolean isDefaultIn(Map<String, String> environment) {
        return NAMES.stream().map(environment::get).allMatch(UNBUFFERED::equals);
    }
}
