/*
 * flushed_lines [early]
 * Every rank prints 20,000 lines and flushes each. Without a buffer, puts writes a line's text and its newline apart.
 * With "early", one more line comes before MPI_Init.
 * With BY_LINE defined, the program asks for a line buffer itself.
 */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
#ifdef BY_LINE
    setvbuf(stdout, NULL, _IOLBF, 0);
    setvbuf(stderr, NULL, _IONBF, 0);
#endif
    if (argc > 1) puts("stepped");
    MPI_Init(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < 20000; i++) {
        /* Eight bytes, so that a reader such as tee cuts no line at the end of its own buffer. */
        puts("stepped");
        fflush(stdout);
    }
    return MPI_Finalize();
}
