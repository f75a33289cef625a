/*
 * The native half of OverlappedSpawn, in the same library as calls.c. It starts a child as posix_spawn does, in this
 * process's memory, but doesn't wait for the exec, and the child takes its own directory, umask and limits.
 *
 * The child shares the thread-local data of its parent's thread, so it calls nothing in libc.
 */
#define _GNU_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <jni.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STACK_BYTES = 16384, SIGNALS = 64, MAX_DESCRIPTORS = 5, MAX_LIMITS = 16, CANNOT_RUN = 126, CLOSE_RANGE = 436 };
enum { TEXT_BYTES = 1024, ERRORS = 132 };

/* As OverlappedSpawn lays it out. */
struct numbers {
    /* If it reports, the last descriptor gets the errno of a failure as one byte, and is closed by the exec. */
    int64_t umask, reports, descriptor_count, descriptors[MAX_DESCRIPTORS], limit_count;
    struct {
        int64_t resource;
        uint64_t values[2];
    } limits[MAX_LIMITS];
};

/* All that a child reads. Its strings and its stack follow. */
struct child {
    struct child *next;
    /* The kernel clears this once the child has left this process's memory. */
    volatile pid_t in_memory;
    struct numbers numbers;
    char *path, *directory, **arguments, **environment;
};

/* The caller holds a lock. */
static struct child *children;

/* A child can't ask strerror. */
static const char *error_texts[ERRORS];

static void free_finished(void) {
    for (struct child **link = &children, *child; (child = *link);) {
        if (child->in_memory) {
            link = &child->next;
        } else {
            *link = child->next;
            free(child);
        }
    }
}

/* Returns minus the error. libc's own function would set the errno of the parent's thread. */
static long call(long number, long a, long b, long c, long d) {
#if defined __x86_64__
    register long fourth __asm__("r10") = d;
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(fourth) : "rcx", "r11", "memory");
    return number;
#else
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c, x3 __asm__("x3") = d;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
#endif
}

/* Returns only if a step fails, with minus the error. */
static long exec_program(const struct child *child) {
    static const uint64_t default_action[4], no_signals;
    const struct numbers *numbers = &child->numbers;
    for (long signal = 1; signal <= SIGNALS; signal++) call(SYS_rt_sigaction, signal, (long)default_action, 0, SIGNALS / 8);
    long result = call(SYS_setpgid, 0, 0, 0, 0);
    for (long fd = 0; fd < numbers->descriptor_count && result >= 0; fd++) {
        long flags = numbers->reports && fd == numbers->descriptor_count - 1 ? O_CLOEXEC : 0;
        result = call(SYS_dup3, numbers->descriptors[fd], fd, flags, 0);
    }
    for (long i = 0; i < numbers->limit_count && result >= 0; i++) {
        result = call(SYS_prlimit64, 0, numbers->limits[i].resource, (long)numbers->limits[i].values, 0);
    }
    call(SYS_umask, numbers->umask, 0, 0, 0);
    /* An exec may hang, and would close the other descriptors only afterwards. Linux has this call from 5.9 on. */
    call(CLOSE_RANGE, numbers->descriptor_count, UINT32_MAX, 0, 0);
    if (result >= 0) result = call(SYS_chdir, (long)child->directory, 0, 0, 0);
    if (result < 0) return result;
    call(SYS_rt_sigprocmask, SIG_SETMASK, (long)&no_signals, 0, sizeof no_signals);
    return call(SYS_execve, (long)child->path, (long)child->arguments, (long)child->environment, 0);
}

/* No name may be a terminal's escape. */
static char *append(char *end, const char *text, size_t most) {
    for (; *text && most > 0; text++, most--) *end++ = (unsigned char)*text < ' ' || *text == '\177' ? '?' : *text;
    return end;
}

static int run_child(void *argument) {
    const struct child *child = argument;
    unsigned char error = (unsigned char)-exec_program(child);
    if (child->numbers.reports) {
        call(SYS_write, child->numbers.descriptor_count - 1, (long)&error, 1, 0);
    } else {
        char line[4 * TEXT_BYTES], *end = append(line, "jrun: cannot run ", TEXT_BYTES);
        end = append(append(end, child->path, TEXT_BYTES), ": ", TEXT_BYTES);
        end = append(end, error < ERRORS ? error_texts[error] : "unknown error", TEXT_BYTES);
        *end++ = '\n';
        call(SYS_write, 2, (long)line, end - line, 0);
    }
    return CANNOT_RUN;
}

static size_t bytes_of(char *const *strings) {
    size_t bytes = 2 * sizeof *strings;
    for (; *strings; strings++) bytes += sizeof *strings + strlen(*strings) + 1;
    return bytes;
}

/* Copies an array and its strings to *room, and moves that on. */
static char **copy_of(char *const *strings, char **room) {
    char **copy = (char **)(((uintptr_t)*room + sizeof *copy - 1) & -sizeof *copy);
    size_t count = 0;
    while (strings[count]) count++;
    *room = (char *)(copy + count + 1);
    for (size_t i = 0; i < count; i++) *room = stpcpy(copy[i] = *room, strings[i]) + 1;
    copy[count] = NULL;
    return copy;
}

/* The first two of the words are the path and the directory, and the arguments follow. Returns the id, or minus the error. */
JNIEXPORT jint JNICALL Java_dev_jrun_posix_libc_JniCalls_spawn(
    JNIEnv *jvm, jclass owner, jlong words, jlong environment, jlongArray numbers) {
    (void)owner;
    for (int error = 0; error < ERRORS && !error_texts[ERRORS - 1]; error++) error_texts[error] = strerror(error);
    free_finished();
    size_t bytes = sizeof(struct child) + bytes_of((char **)words) + bytes_of((char **)environment) + STACK_BYTES;
    struct child *child = malloc(bytes);
    if (!child) return -ENOMEM;
    (*jvm)->GetLongArrayRegion(jvm, numbers, 0, (*jvm)->GetArrayLength(jvm, numbers), (jlong *)&child->numbers);
    char *room = (char *)(child + 1), **copy = copy_of((char **)words, &room);
    child->path = copy[0];
    child->directory = copy[1];
    child->arguments = copy + 2;
    child->environment = copy_of((char **)environment, &room);
    child->in_memory = 1;

    /* No handler of the JVM's may run in the child. */
    uint64_t all = UINT64_MAX, before;
    syscall(SYS_rt_sigprocmask, (long)SIG_SETMASK, &all, &before, sizeof all);
    void *stack = (void *)(((uintptr_t)child + bytes) & -(uintptr_t)16);
    int pid = clone(run_child, stack, CLONE_VM | CLONE_CHILD_CLEARTID | SIGCHLD, child, NULL, NULL, &child->in_memory);
    int error = errno;
    syscall(SYS_rt_sigprocmask, (long)SIG_SETMASK, &before, NULL, sizeof all);
    if (pid < 0) {
        free(child);
        return -error;
    }
    /* The group must be there before the caller signals it, whichever of the two runs first. */
    setpgid(pid, pid);
    child->next = children;
    children = child;
    return pid;
}
