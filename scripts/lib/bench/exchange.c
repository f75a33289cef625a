/*
 * The ranks of scripts/bench's large jobs. Each puts a value of argv[1] bytes over PMI-1, fences, and checks the
 * values of 32 peers. With -DWITH_MPI they sum their numbers instead. Each then prints its agent's peak resident kB
 * and CPU ticks, and its own share of memory. Rank 0 holds the job open until its input ends.
 */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

static FILE *open_about(pid_t process, const char *name) {
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/%s", process, name);
    FILE *file = fopen(path, "r");
    require(file != NULL, path);
    return file;
}

static long find_kb(FILE *file, const char *format) {
    char line[256];
    long kb;

    do require(fgets(line, sizeof line, file) != NULL, format);
    while (sscanf(line, format, &kb) != 1);
    return kb;
}

static void report_and_hold(void) {
    long user, kernel;
    FILE *agent = open_about(getppid(), "stat");

    require(fscanf(agent, "%*[^)]) %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %ld %ld", &user, &kernel) == 2, "CPU time");
    printf("%ld %ld %ld\n", find_kb(open_about(getppid(), "status"), "VmHWM: %ld"), user + kernel,
           find_kb(open_about(getpid(), "smaps_rollup"), "Pss: %ld") + find_kb(open_about(getpid(), "status"), "VmPTE: %ld"));
    fflush(stdout);
    while (getchar() != EOF) {}
}

#ifdef WITH_MPI
#include <mpi.h>
#include <sys/prctl.h>

int main(int argc, char **argv) {
    int rank, size, sum;

    /* Open MPI 4 waits for a fence in sleeps of 0.1 ms, and hundreds of ranks that do so leave no CPU for the rest. */
    prctl(PR_SET_TIMERSLACK, 500000000UL);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    require(size == atoi(getenv("PMI_SIZE")) && sum == size * (size - 1) / 2, "the sum of all ranks");
    report_and_hold();
    MPI_Finalize();
    return 0;
}
#else
enum { PEERS = 32 };

static int pmi_fd;
static FILE *replies;

static const char *ask(const char *format, ...) {
    static char reply[2048];
    va_list values;

    va_start(values, format);
    vdprintf(pmi_fd, format, values);
    va_end(values);
    require(fgets(reply, sizeof reply, replies) != NULL, format);
    return reply;
}

int main(int argc, char **argv) {
    char world[257], expected[1100];

    require(argc == 2 && getenv("PMI_FD"), "usage: jrun exchange BYTES");
    int rank = atoi(getenv("PMI_RANK")), size = atoi(getenv("PMI_SIZE")), bytes = atoi(argv[1]);
    pmi_fd = atoi(getenv("PMI_FD"));
    replies = fdopen(pmi_fd, "r");
    ask("cmd=init pmi_version=1 pmi_subversion=1\n");
    const char *name = strstr(ask("cmd=get_my_kvsname\n"), " kvsname=");
    require(name && sscanf(name, " kvsname=%256s", world) == 1, "the world's name");
    ask("cmd=put kvsname=%s key=k%d value=%0*d\n", world, rank, bytes, rank);
    ask("cmd=barrier_in\n");
    for (int step = 1; step <= PEERS; step++) {
        int peer = (rank + step * size / PEERS) % size;
        snprintf(expected, sizeof expected, "value=%0*d", bytes, peer);
        require(strstr(ask("cmd=get kvsname=%s key=k%d\n", world, peer), expected) != NULL, "a peer's value");
    }
    report_and_hold();
    ask("cmd=finalize\n");
    return 0;
}
#endif
