/* pieces LENGTH LINES PIECES: writes lines of this rank's own letter, each in that many writes, with pauses between. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
    size_t length = atoi(argv[1]), lines = atoi(argv[2]), pieces = atoi(argv[3]);
    char *line = malloc(length + 1);

    memset(line, 'a' + atoi(getenv("JRUN_RANK")), length);
    line[length] = '\n';
    while (lines-- > 0) {
        for (size_t piece = 0; piece < pieces; piece++) {
            size_t from = (length + 1) * piece / pieces, to = (length + 1) * (piece + 1) / pieces;
            fwrite(line + from, 1, to - from, stdout);
            fflush(stdout);
            usleep(length / 100);
        }
    }
    return ferror(stdout);
}
