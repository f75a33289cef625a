/*
 * crash segfault|abort|null-call|give-up [early]
 * Rank 1 fails in the given way, while the others wait for it. Tests expect the line numbers, which #line fixes.
 * With "early", stdio is in use before MPI_Init.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static __attribute__((noinline)) void solve(volatile int *cell) {
#line 100
    *cell = 1;
}

/* With a frame pointer, as -O0 gives every function. */
static __attribute__((noinline, optimize("O0"))) void notify(void (*callback)(void)) {
#line 150
    callback();
}

int main(int argc, char **argv) {
    int rank;
    int *volatile nowhere = NULL;
    void (*volatile callback)(void) = NULL;

    if (argc > 2) puts("starting");
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
#line 200
    if (rank == 1 && strcmp(argv[1], "segfault") == 0) solve(nowhere);
    if (rank == 1 && strcmp(argv[1], "abort") == 0) abort();
    if (rank == 1 && strcmp(argv[1], "null-call") == 0) notify(callback);
    if (rank == 1) {
        printf("\033[31mFATAL: mesh.dat not found\033[0m\n");
        MPI_Abort(MPI_COMM_WORLD, 3);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
