/*
 * Prints "RANK ready", then "RANK got TERM" and the like for every signal, and ends only when a file named "go"
 * appears. A shell's traps would not do: they merge signals that arrive close together.
 */
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static const struct {
    int number;
    const char *name;
} SIGNALS[] = {{SIGHUP, "HUP"}, {SIGINT, "INT"}, {SIGTERM, "TERM"}, {SIGUSR1, "USR1"}, {SIGUSR2, "USR2"}};
static const int COUNT = sizeof SIGNALS / sizeof *SIGNALS;

int main(void) {
    const char *rank = getenv("JRUN_RANK");
    const struct timespec tick = {.tv_nsec = 20000000};
    sigset_t awaited;

    sigemptyset(&awaited);
    for (int i = 0; i < COUNT; i++) {
        sigaddset(&awaited, SIGNALS[i].number);
    }
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    setlinebuf(stdout);
    printf("%s ready\n", rank);
    for (int number = 0; number > 0 || access("go", F_OK) != 0;) {
        number = sigtimedwait(&awaited, NULL, &tick);
        for (int i = 0; i < COUNT; i++) {
            if (SIGNALS[i].number == number) {
                printf("%s got %s\n", rank, SIGNALS[i].name);
            }
        }
    }
    printf("%s done\n", rank);
    return 0;
}
