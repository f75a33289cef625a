/* A thread prints numbered lines throughout MPI_Init, and the last line gives their count. */
#define _DEFAULT_SOURCE
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static volatile int initialised;

static void *print_lines(void *unused) {
    int count = 0;
    while (!initialised) {
        printf("%d\n", ++count);
        usleep(10);
    }
    printf("of %d\n", count);
    return unused;
}

int main(int argc, char **argv) {
    int provided;
    pthread_t printer;

    if (pthread_create(&printer, NULL, print_lines, NULL) != 0) return 1;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    initialised = 1;
    pthread_join(printer, NULL);
    return MPI_Finalize();
}
