package dev.jrun.it.soak;

import dev.jrun.it.harness.Mpi;

/** What the ranks run. Each kind prints "RANK ready", waits for the file "go", and prints "RANK done". */
enum Workload {
    SHELL,
    RAW_PMI,
    MPICH,
    OPEN_MPI;

    private static final String HOLD = """
            echo $JRUN_RANK ready
            until [ -e go ]; do sleep 0.05; done
            echo $JRUN_RANK done
            """;

    private static final String PMI_EXCHANGE = """
            ask() { echo "cmd=$*" >&3 && read -r reply <&3 || exec sleep 600; }
            next=$(((PMI_RANK + 1) % PMI_SIZE))
            ask init pmi_version=1 pmi_subversion=1
            ask get_my_kvsname
            [[ $reply =~ \\ (kvsname=[^ ]+) ]] && store=${BASH_REMATCH[1]}
            ask put $store key=k$PMI_RANK value=v$PMI_RANK
            ask barrier_in
            ask get $store key=k$next
            [[ $reply == *value=v$next* ]] || echo $JRUN_RANK got "$reply"
            """;

    boolean isMpi() {
        return this == MPICH || this == OPEN_MPI;
    }

    /** The end of a rank's script. */
    String script() {
        return switch (this) {
            case SHELL -> HOLD;
            case RAW_PMI -> PMI_EXCHANGE + HOLD + "ask finalize";
            case MPICH -> "exec " + Mpi.MPICH_5.program("hold");
            case OPEN_MPI -> "exec " + Mpi.OPEN_MPI_4.program("hold");
        };
    }
}
