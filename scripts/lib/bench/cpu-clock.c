/* cpu-clock PID: prints the microseconds of CPU time that a process has used. Unlike schedstat, this counts threads that have ended. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(int argc, char **argv) {
    clockid_t clock;
    struct timespec used;
    if (argc != 2 || clock_getcpuclockid(atoi(argv[1]), &clock) != 0 || clock_gettime(clock, &used) != 0) return 1;
    printf("%lld\n", used.tv_sec * 1000000LL + used.tv_nsec / 1000);
    return 0;
}
