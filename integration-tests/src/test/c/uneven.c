/*
 * Ranks compute and then meet, for a number of seconds. Usage: uneven SECONDS SLOW_RANKS [KIB_TO_EXCHANGE]
 *
 * The ranks whose digits are in SLOW_RANKS work ten times as long. Work is a sleep if SLEEP is set, so that more ranks than
 * CPUs stay even. Each rank prints the share of its time that it has measured in MPI.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static volatile double sink;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static void work(int millis) {
    struct timespec pause = {.tv_nsec = millis * 1000000L};
    if (getenv("SLEEP")) {
        if (nanosleep(&pause, NULL) != 0) puts("interrupted");
        return;
    }
    for (double end = now() + millis / 1e3; now() < end;) {
        for (int step = 0; step < 10000; step++) sink += step;
    }
}

int main(int argc, char **argv) {
    int rank;
    double began = now();
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int count = 1 + (argc > 3 ? atoi(argv[3]) * 128 : 0);
    double *values = calloc(count, sizeof *values);
    double start = now(), outside = 0;
    printf("%d is up\n", rank);
    fflush(stdout);
    do {
        double before = now();
        work(strchr(argv[2], '0' + rank) ? 70 : 7);
        outside += now() - before;
        values[0] = now() - start;
        MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    } while (values[0] < atof(argv[1]));
    MPI_Finalize();
    printf("share %d %.2f\n", rank, 1 - outside / (now() - began));
    return 0;
}
