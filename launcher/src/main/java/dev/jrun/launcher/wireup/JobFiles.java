package dev.jrun.launcher.wireup;

import dev.jrun.launcher.job.Launch;
import dev.jrun.pmi.SharedMemoryFiles;
import dev.jrun.pmi.World;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The temporary files of a job on this host. Their names are fixed at the start, and most jobs never make them. */
public final class JobFiles {
    private static final String PREFIX = "jrun-";
    private static final String SHARED_MEMORY = "/dev/shm/";

    private final String directory;
    private final String sharedMemoryDirectory;

    public JobFiles(String jobId, int host, Map<String, String> hostEnvironment) {
        String name = PREFIX + jobId + "." + host + ".";
        String temporary = hostEnvironment.getOrDefault("TMPDIR", "");
        directory = (temporary.startsWith("/") && FileSystem.isDirectory(temporary) ? temporary : "/tmp") + "/" + name
                + "tmp";
        sharedMemoryDirectory = SHARED_MEMORY + name + "shm";
    }

    public static String worldName(String jobId, int world) {
        return World.nameOf(PREFIX + jobId, world);
    }

    /** How the paths begin of the files that libraries name after this world. */
    public static List<String> pathPrefixesOf(Launch launch) {
        var prefixes = new ArrayList<String>();
        for (String name : SharedMemoryFiles.namePrefixes(worldName(launch.id(), launch.world()))) {
            prefixes.add(SHARED_MEMORY + name);
        }
        return prefixes;
    }

    public String preloadPrefix() {
        return directory + ".program";
    }

    String directory() {
        return directory;
    }

    /** Leaves the user's own choice, but not one that was inherited from an outer jrun. */
    void redirectSharedMemory(Map<String, String> environment) {
        for (Map.Entry<String, String> variable :
                SharedMemoryFiles.redirectTo(sharedMemoryDirectory).entrySet()) {
            String chosen = environment.get(variable.getKey());
            if (chosen == null || chosen.startsWith(SHARED_MEMORY + PREFIX)) {
                environment.put(variable.getKey(), variable.getValue());
            }
        }
    }

    public List<String> directories() {
        return List.of(directory, sharedMemoryDirectory);
    }

    static void create(String privateDirectory) throws Errno {
        FileSystem.makeDirectory(privateDirectory, 0700);
    }
}
