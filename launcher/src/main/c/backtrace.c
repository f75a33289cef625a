/*
 * --backtrace preloads this library into the ranks. On a crash it prints the return addresses in glibc's form, which
 * PrintedBacktrace reads, and lets the signal take its course. It is linked to no library, so it loads with any glibc.
 */
#define _GNU_SOURCE

#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <stddef.h>
#include <ucontext.h>
#include <unistd.h>

#define MAX_FRAMES 64

/* The handler needs a stack of its own once the main thread has overflowed its stack. */
static char handler_stack[128 << 10];

/* Before glibc 2.34 it is in libdl, which a program may lack. */
#pragma weak dladdr

/* A return through a smashed stack looks like a bad call, but leaves no address of a caller. */
static int is_loaded(unsigned long address) {
    Dl_info object;
    return dladdr && dladdr((void *) address, &object);
}

/* No unwinder gets past an address that holds no code, so a call through a bad pointer is shown at the caller. */
static void undo_bad_call(const void *fault, mcontext_t *registers) {
#if defined __x86_64__
    if ((void *) registers->gregs[REG_RIP] == fault && is_loaded(*(greg_t *) registers->gregs[REG_RSP])) {
        registers->gregs[REG_RIP] = *(greg_t *) registers->gregs[REG_RSP] - 1;
        registers->gregs[REG_RSP] += sizeof(greg_t);
    }
#elif defined __aarch64__
    if ((void *) registers->pc == fault && is_loaded(registers->regs[30])) registers->pc = registers->regs[30] - 4;
#endif
}

static void print_backtrace(int number, siginfo_t *signal, void *context) {
    void *frames[MAX_FRAMES];
    mcontext_t *registers = &((ucontext_t *) context)->uc_mcontext;
    mcontext_t at_crash = *registers;
    if (number == SIGSEGV && signal->si_code > 0) undo_bad_call(signal->si_addr, registers);
    int count = backtrace(frames, MAX_FRAMES);
    *registers = at_crash;
    /* The first frame is this handler's. */
    if (count > 1) backtrace_symbols_fd(frames + 1, count - 1, STDERR_FILENO);
    raise(number);
}

__attribute__((constructor)) static void install_handlers(void) {
    static const int numbers[] = {SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV};
    /* The first call loads the unwinder, which a signal handler can't do safely. */
    void *frame;
    backtrace(&frame, 1);

    stack_t stack = {.ss_sp = handler_stack, .ss_size = sizeof handler_stack};
    sigaltstack(&stack, NULL);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
            action.sa_sigaction = print_backtrace;
            action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
            sigaction(numbers[i], &action, NULL);
        }
    }
}
