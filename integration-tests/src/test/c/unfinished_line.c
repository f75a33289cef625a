/* Rank 1 aborts in the middle of a line on both streams. Without -DBUFFERED, it turns buffering off before MPI_Init. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank;

#ifndef BUFFERED
    setvbuf(stdout, NULL, _IONBF, 0);
#endif
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1) {
        fputs("no newline follows", stdout);
        fputs("no newline follows", stderr);
        MPI_Abort(MPI_COMM_WORLD, 3);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
