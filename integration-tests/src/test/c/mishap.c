/*
 * mishap RANK exit|abort|segfault|skip-init [STATUS]
 * One rank prints "failing" and fails in the given way, while the others wait for it inside MPI.
 */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void announce(void) {
    puts("failing");
    fflush(stdout);
}

int main(int argc, char **argv) {
    int victim = atoi(argv[1]), status = argc > 3 ? atoi(argv[3]) : 0, rank;
    const char *how = argv[2];

    if (strcmp(how, "skip-init") == 0 && atoi(getenv("PMI_RANK")) == victim) {
        announce();
        return status;
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == victim) {
        announce();
        if (strcmp(how, "abort") == 0) {
            MPI_Abort(MPI_COMM_WORLD, status);
        } else if (strcmp(how, "segfault") == 0) {
            raise(SIGSEGV);
        }
        return status;
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
