package dev.jrun.it.harness;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The MPI libraries that jrun is tested with. Open MPI starts through PMIx, and the others through PMI. */
public enum Mpi {
    OPEN_MPI_4,
    OPEN_MPI_5,
    MPICH_4,
    MPICH_5,
    MVAPICH,
    INTEL_MPI;

    /** A program of src/test/c, built against this library. */
    public Path program(String name, String... moreFlags) {
        return CPrograms.compile(
                name, Stream.concat(flags().stream(), Stream.of(moreFlags)).toList());
    }

    /** As {@link #program}, with files and lines. */
    public Path debuggable(String name) {
        return program(name, "-g");
    }

    /** The library's own mpiexec. */
    public Path launcher() {
        return switch (this) {
            case OPEN_MPI_4 -> Tools.require(Path.of("/usr/bin/mpiexec.openmpi"));
            case OPEN_MPI_5 -> condaLauncher("openmpi5");
            case MPICH_4 -> condaLauncher("mpich4");
            case MPICH_5 -> condaLauncher("mpich5");
            case MVAPICH -> condaLauncher("mvapich");
            case INTEL_MPI -> condaLauncher("impi");
        };
    }

    private static Path condaLauncher(String environment) {
        return Tools.environment(environment).resolve("bin/mpiexec");
    }

    public static Path intelBenchmarks() {
        return Tools.require(Tools.environment("impi").resolve("bin/IMB-MPI1"));
    }

    private List<String> flags() {
        return switch (this) {
            case OPEN_MPI_4 -> systemOpenMpi();
            case OPEN_MPI_5 -> conda("openmpi5", "openmpi5");
            case MPICH_4 -> conda("mpich4", "mpich4");
            case MPICH_5 -> conda("mpich5", "mpich5");
            case MVAPICH -> conda("mvapich", "mvapich");
            // Intel's runtime comes without headers, and has MPICH's binary interface.
            case INTEL_MPI -> conda("mpich4", "impi");
        };
    }

    private static List<String> systemOpenMpi() {
        Tools.require("mpicc.openmpi");
        String flags = Tools.execute("sh", "-c", "mpicc.openmpi --showme:compile && mpicc.openmpi --showme:link");
        return List.of(flags.strip().split("\\s+"));
    }

    /** Conda's mpicc would want conda's compiler. */
    static List<String> conda(String headers, String library) {
        Path lib = Tools.environment(library).resolve("lib");
        return List.of(
                "-I" + Tools.environment(headers).resolve("include"),
                "-L" + lib,
                "-Wl,-rpath," + lib,
                "-Wl,--allow-shlib-undefined",
                "-lmpi");
    }
}
