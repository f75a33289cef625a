/*
 * simulation [MESSAGE [--resume]]
 * Broadcasts its input, and times a few steps on its last rank as NAMD does. With a MESSAGE, that rank prints it
 * and aborts after step 6, from where --resume goes on.
 */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
    static char input[1 << 20];
    int rank, size, resumes = argc > 2;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Bcast(input, sizeof input, MPI_CHAR, 0, MPI_COMM_WORLD);
    for (int step = resumes ? 7 : 1; step <= 8; step++) {
        double began = now();
        for (volatile int i = 0; i < 1000000; i++) {}
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank != size - 1) continue;
        printf("Info: Benchmark time: %d CPUs %f s/step, step %d\n", size, now() - began, step);
        if (argc > 1 && step == 6) {
            puts(argv[1]);
            fflush(stdout);
            MPI_Abort(MPI_COMM_WORLD, 1);
            /* MPICH 5 returns from it, and runs on until the launcher ends the rank. */
            return 1;
        }
        fflush(stdout);
    }
    return MPI_Finalize();
}
