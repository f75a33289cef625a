/* Rank 0 publishes a port and accepts. The last rank looks it up and connects. */
#include <mpi.h>
#include <stdio.h>

static const char *look_up(char *port) {
    return MPI_Lookup_name("service", MPI_INFO_NULL, port) == MPI_SUCCESS ? "found" : "not found";
}

int main(int argc, char **argv) {
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm link;
    int rank, size, number = 42;
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0) {
        MPI_Open_port(MPI_INFO_NULL, port);
        MPI_Publish_name("service", MPI_INFO_NULL, port);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &link);
        MPI_Send(&number, 1, MPI_INT, 0, 0, link);
        MPI_Comm_disconnect(&link);
        MPI_Unpublish_name("service", MPI_INFO_NULL, port);
    } else if (rank == size - 1) {
        printf("published: %s\n", look_up(port));
        number = 0;
        MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &link);
        MPI_Recv(&number, 1, MPI_INT, 0, 0, link, MPI_STATUS_IGNORE);
        printf("received %d\n", number);
        MPI_Comm_disconnect(&link);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == size - 1) printf("withdrawn: %s\n", look_up(port));
    return MPI_Finalize();
}
