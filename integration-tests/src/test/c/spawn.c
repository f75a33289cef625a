/* Spawns copies of itself, and prints who took part. The first argument says how. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *self;
static char host[MPI_MAX_PROCESSOR_NAME];
static int rank, size;

static int attribute(int key) {
    int *value, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, key, &value, &found);
    return found ? *value : -1;
}

/* Counts the ranks on both sides, which needs a way between each pair of hosts. */
static int count_both_sides(MPI_Comm link, int high) {
    MPI_Comm all;
    int one = 1, count;
    MPI_Intercomm_merge(link, high, &all);
    MPI_Allreduce(&one, &count, 1, MPI_INT, MPI_SUM, all);
    MPI_Comm_free(&all);
    return count;
}

/* Takes hints as KEY VALUE KEY VALUE. */
static MPI_Info info_of(char **words) {
    MPI_Info info;
    MPI_Info_create(&info);
    for (; words[0] && words[1]; words += 2) MPI_Info_set(info, words[0], words[1]);
    return info;
}

static MPI_Comm spawn(char *program, char *role, int count, char **hints) {
    MPI_Comm children;
    char *arguments[] = {role, NULL};
    MPI_Comm_spawn(program, arguments, count, info_of(hints), 0, MPI_COMM_WORLD, &children, MPI_ERRCODES_IGNORE);
    return children;
}

static void meet(MPI_Comm children) {
    int count = count_both_sides(children, 0);
    if (rank == 0) printf("parent saw %d\n", count);
    MPI_Comm_disconnect(&children);
}

static void be_child(MPI_Comm parent, char *role) {
    char directory[4096], *variable = getenv("V");
    int count = count_both_sides(parent, 1);
    if (!strcmp(role, "fail") && rank == size - 1) {
        fputs("child gives up\n", stderr);
        exit(3);
    }
    if (!strcmp(role, "hold")) {
        puts("holding");
        fflush(stdout);
        for (;;) pause();
    }
    if (!strcmp(role, "nest")) meet(spawn(self, "grandchild", 1, (char *[]){"host", "n1", NULL}));
    if (!strcmp(role, "where")) {
        printf("in %s with V=%s\n", strrchr(getcwd(directory, sizeof directory), '/') + 1, variable ? variable : "");
    } else {
        printf("%s %d of %d on %s, program %d, saw %d\n", role, rank, size, host, attribute(MPI_APPNUM), count);
    }
    MPI_Comm_disconnect(&parent);
    if (!strcmp(role, "linger")) {
        sleep(1);
        puts("still here");
    }
}

int main(int argc, char **argv) {
    MPI_Comm parent, children;
    int length;
    MPI_Init(&argc, &argv);
    self = realpath(argv[0], NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Get_processor_name(host, &length);
    MPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL) {
        be_child(parent, argv[1]);
    } else if (!strcmp(argv[1], "universe")) {
        meet(spawn(self, "child", attribute(MPI_UNIVERSE_SIZE) - size, argv + 2));
    } else if (!strcmp(argv[1], "multiple")) {
        char *programs[] = {self, self}, *first[] = {"first", NULL}, *second[] = {"second", NULL};
        char **arguments[] = {first, second};
        int counts[] = {1, 2};
        MPI_Info infos[] = {info_of((char *[]){"host", "n2", NULL}), info_of((char *[]){"host", "n1", NULL})};
        MPI_Comm_spawn_multiple(2, programs, arguments, counts, infos, 0, MPI_COMM_WORLD, &children,
                                MPI_ERRCODES_IGNORE);
        meet(children);
    } else if (!strcmp(argv[1], "hold")) {
        count_both_sides(spawn(self, "hold", 1, argv + 2), 0);
        for (;;) pause();
    } else if (!strcmp(argv[1], "repeat")) {
        for (int i = atoi(argv[2]); i > 0; i--) meet(spawn(self, "child", 1, argv + 3));
    } else if (!strcmp(argv[1], "program")) {
        int error;
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
        if (MPI_Comm_spawn(argv[2], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children, &error) || error) {
            puts("refused");
            meet(spawn(self, "child", 1, argv + 3));
        }
    } else {
        meet(spawn(self, argv[1], atoi(argv[2]), argv + 3));
    }
    return MPI_Finalize();
}
