/* Prints a line and never flushes it, as most programs don't. Ends when a file named "go" appears. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(void) {
    printf("%s ready\n", getenv("JRUN_RANK"));
    while (access("go", F_OK) != 0) {
        usleep(20000);
    }
    return 0;
}
