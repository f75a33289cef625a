/*
 * The native half of JniCalls. It is linked to no library, so it loads on any host that the JVM runs on, and finds
 * dlsym and errno in what the JVM has loaded.
 */
#define _GNU_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <jni.h>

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
