/* A PMIx client whose agent stands still from before its PMIx_Finalize until after its exit. */
#include <signal.h>
#include <stddef.h>
#include <unistd.h>

int PMIx_Init(void *self, void *directives, size_t count);
int PMIx_Finalize(const void *directives, size_t count);

int main(void) {
    pid_t agent = getppid(), rank = getpid();

    if (fork() == 0) {
        while (getppid() == rank) usleep(10000);
        return kill(agent, SIGCONT);
    }
    if (PMIx_Init(NULL, NULL, 0) != 0) return 1;
    kill(agent, SIGSTOP);
    PMIx_Finalize(NULL, 0);
    return 0;
}
