/*
 * The native half of OverlappedSpawn, in the same library as calls.c. It starts a child as posix_spawn does, in this
 * process's memory, but doesn't wait for the exec, and the child takes its own directory, umask and limits.
 *
 * The child shares the thread-local data of its parent's thread, so it may only make plain system calls.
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

/* The parent finds this out, since a call that fails in the child would change the parent's errno. */
static int has_close_range = -1;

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

static long take_attributes(const struct child *child) {
    static const uint64_t default_action[4];
    const struct numbers *numbers = &child->numbers;
    for (long signal = 1; signal <= SIGNALS; signal++) {
        if (signal != SIGKILL && signal != SIGSTOP) syscall(SYS_rt_sigaction, signal, default_action, NULL, SIGNALS / 8L);
    }
    long failed = syscall(SYS_setpgid, 0L, 0L);
    for (long fd = 0; fd < numbers->descriptor_count; fd++) {
        long flags = numbers->reports && fd == numbers->descriptor_count - 1 ? O_CLOEXEC : 0;
        failed |= syscall(SYS_dup3, numbers->descriptors[fd], fd, flags);
    }
    syscall(SYS_umask, numbers->umask);
    for (long i = 0; i < numbers->limit_count; i++) {
        failed |= syscall(SYS_prlimit64, 0L, numbers->limits[i].resource, numbers->limits[i].values, NULL);
    }
    /* An exec may hang, and would close the other descriptors only afterwards. */
    if (has_close_range) syscall(CLOSE_RANGE, numbers->descriptor_count, (long)UINT32_MAX, 0L);
    return failed | syscall(SYS_chdir, child->directory);
}

static int run_child(void *argument) {
    static const uint64_t none;
    static const char failure[] = "jrun: cannot run the program, although an earlier rank on this host could\n";
    const struct child *child = argument;
    if (take_attributes(child) >= 0) {
        syscall(SYS_rt_sigprocmask, (long)SIG_SETMASK, &none, NULL, sizeof none);
        syscall(SYS_execve, child->path, child->arguments, child->environment);
    }
    if (child->numbers.reports) {
        /* The parent's thread only waits meanwhile, so this is the child's own errno. */
        unsigned char error = (unsigned char)errno;
        syscall(SYS_write, child->numbers.descriptor_count - 1, &error, 1L);
    } else {
        syscall(SYS_write, 2L, failure, sizeof failure - 1);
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
    if (has_close_range < 0) has_close_range = syscall(CLOSE_RANGE, (long)UINT32_MAX, (long)UINT32_MAX, 0L) == 0;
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
    if (!child->numbers.reports) setpgid(pid, pid);
    child->next = children;
    children = child;
    return pid;
}
