/* An MPI job that stays up, without spinning, until a file named "go" appears. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

static void meet(int rank, int size, const char *stage) {
    int sum;
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    printf("%d %s\n", rank, sum == size * (size - 1) / 2 ? stage : "has a wrong sum");
    fflush(stdout);
}

int main(int argc, char **argv) {
    int rank, size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    meet(rank, size, "ready");
    while (access("go", F_OK) != 0) {
        usleep(20000);
    }
    meet(rank, size, "done");
    MPI_Finalize();
    return 0;
}
