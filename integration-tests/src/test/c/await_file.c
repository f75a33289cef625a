/* Sleeps until there is a file "go". Unlike a script's loop, it is one process for a debugger to hold. */
#include <stdio.h>
#include <unistd.h>

int main(void) {
    puts("up");
    fflush(stdout);
    while (access("go", F_OK) != 0) usleep(50000);
    puts("done");
    return 0;
}
