/* Never calls MPI_Init. In each of two sessions it sums the ranks of the world, then those of the odd or even ones. */
#include <mpi.h>
#include <stdio.h>

static int sum_over(MPI_Group group, const char *tag, int rank) {
    MPI_Comm comm;
    int sum;
    MPI_Comm_create_from_group(group, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    return sum;
}

int main(void) {
    MPI_Session sessions[2];
    for (int i = 0; i < 2; i++) MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &sessions[i]);
    for (int i = 0; i < 2; i++) {
        MPI_Group world, half;
        int rank, size;
        MPI_Group_from_session_pset(sessions[i], "mpi://WORLD", &world);
        MPI_Group_rank(world, &rank);
        MPI_Group_size(world, &size);
        MPI_Group_range_incl(world, 1, (int[][3]){{rank % 2, size - 1, 2}}, &half);
        int all = sum_over(world, "all", rank);
        printf("%d of %d, sums %d and %d\n", rank, size, all, sum_over(half, rank % 2 ? "odd" : "even", rank));
    }
    for (int i = 0; i < 2; i++) MPI_Session_finalize(&sessions[i]);
    return 0;
}
