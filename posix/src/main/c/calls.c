/*
 * The native half of JniCalls. It is linked to no library, so it loads on any host that the JVM runs on, and finds
 * libc in what the JVM has loaded.
 */
#define _GNU_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <jni.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

JNIEXPORT jlong JNICALL Java_dev_jrun_posix_libc_JniCalls_addressOf(JNIEnv *jvm, jclass owner, jstring name) {
    (void)owner;
    const char *text = (*jvm)->GetStringUTFChars(jvm, name, NULL);
    if (!text) return 0;
    void *function = dlsym(RTLD_DEFAULT, text);
    (*jvm)->ReleaseStringUTFChars(jvm, name, text);
    return (jlong)function;
}

JNIEXPORT jlong JNICALL Java_dev_jrun_posix_libc_JniCalls_call(
    JNIEnv *jvm, jclass owner, jlong function, jlong error, jlong a, jlong b, jlong c, jlong d, jlong e, jlong f) {
    (void)jvm;
    (void)owner;
    /* On x86-64 and aarch64 this suits functions with a fixed list of integers too. */
    jlong result = ((jlong(*)(jlong, ...))function)(a, b, c, d, e, f);
    *(int *)error = errno;
    return result;
}

static JavaVM *machine;
static jclass receiver;
static jmethodID receive;

/* The caller may be a thread of a library's own. It stays attached, since such threads last as long as the process. */
static jlong upcall(jint slot, jlong a, jlong b, jlong c, jlong d, jlong e, jlong f, jlong g, jlong h) {
    JNIEnv *jvm;
    if ((*machine)->AttachCurrentThreadAsDaemon(machine, (void **)&jvm, NULL) != JNI_OK) abort();
    jint result = (*jvm)->CallStaticIntMethod(jvm, receiver, receive, slot, a, b, c, d, e, f, g, h);
    if ((*jvm)->ExceptionCheck(jvm)) (*jvm)->FatalError(jvm, "a function that C called has thrown");
    return result;
}

#define DEFINE(high, low)                                                                                      \
    static jlong upcall_##high##low(jlong a, jlong b, jlong c, jlong d, jlong e, jlong f, jlong g, jlong h) { \
        return upcall(8 * high + low, a, b, c, d, e, f, g, h);                                                 \
    }
#define LIST(high, low) upcall_##high##low,
#define EIGHT(each, high) \
    each(high, 0) each(high, 1) each(high, 2) each(high, 3) each(high, 4) each(high, 5) each(high, 6) each(high, 7)
#define ALL(each) EIGHT(each, 0) EIGHT(each, 1) EIGHT(each, 2) EIGHT(each, 3)

ALL(DEFINE)

JNIEXPORT jlong JNICALL Java_dev_jrun_posix_libc_JniCalls_upcallIn(JNIEnv *jvm, jclass owner, jint slot) {
    static jlong (*const slots[])(jlong, jlong, jlong, jlong, jlong, jlong, jlong, jlong) = {ALL(LIST)};
    if (!receiver) {
        (*jvm)->GetJavaVM(jvm, &machine);
        receive = (*jvm)->GetStaticMethodID(jvm, owner, "receive", "(IJJJJJJJJ)I");
        receiver = (*jvm)->NewGlobalRef(jvm, owner);
    }
    return slot < (jint)(sizeof slots / sizeof *slots) ? (jlong)slots[slot] : 0;
}

/*
 * The start script preloads this library, so that every thread of the JVM is born with jrun's signals blocked.
 * SignalMask has the same list. A JVM that only loads the library is left as it is.
 */
__attribute__((constructor)) static void block_signals(void) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGTSTP, SIGCONT};
    const char *preloaded = getenv("LD_PRELOAD");
    if (!preloaded || strcmp(preloaded, "libjruncalls.so") != 0) return;
    unsetenv("LD_PRELOAD");
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) sigaddset(&set, numbers[i]);
    sigprocmask(SIG_BLOCK, &set, NULL);
}

/*
 * When this library is preloaded, the JVM maps its AOT cache through here. It goes on to write to nearly every page of the
 * writable part, and one copy of them all is quicker than a fault for each.
 */
JNIEXPORT void *mmap64(void *address, size_t length, int protection, int flags, int fd, off64_t offset) {
    if (fd >= 0 && (protection & PROT_WRITE) && (flags & MAP_PRIVATE)) flags |= MAP_POPULATE;
    return (void *)syscall(SYS_mmap, address, length, protection, flags, fd, offset);
}
