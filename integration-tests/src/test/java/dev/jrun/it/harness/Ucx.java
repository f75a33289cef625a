package dev.jrun.it.harness;

import java.nio.file.Path;

/** The builds of UCX that the transport runtime is tested with. */
public enum Ucx {
    DEBIAN,
    CONDA_FORGE;

    /** Where its libucp is. */
    public Path directory() {
        if (this == CONDA_FORGE) {
            return Tools.environment("mpich5").resolve("lib");
        }
        Tools.require("ucx_info");
        return Path.of("/usr/lib");
    }

    /** jrun's options that give the ranks this build, and no other transport. */
    public String options() {
        Path directory = directory();
        return "-x JRUN_TRANSPORT=ucx" + (this == CONDA_FORGE ? " -x LD_LIBRARY_PATH=" + directory : "");
    }
}
