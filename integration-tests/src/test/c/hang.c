/*
 * hang barrier|poll
 * The last rank sleeps for good. The others wait for it in MPI_Barrier, or poll for it in a loop of their own.
 */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void count_to(int limit) {
    for (volatile int i = 0; i < limit; i++) {}
}

static void await_message(int from) {
    for (int arrived = 0; !arrived; count_to(50)) MPI_Iprobe(from, 0, MPI_COMM_WORLD, &arrived, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    int rank, size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);
    puts("ready");
    fflush(stdout);
    while (rank == size - 1) sleep(1000);
    if (strcmp(argv[1], "poll") == 0) await_message(size - 1);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
