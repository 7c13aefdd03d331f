// A JVMTI agent that asks what a profiler asks, for the stress run and the tests. It is no part of the product.
// Compile it with -DOWNER= and the JNI name of the class that declares the native methods.
#include <jvmti.h>
#include <stdint.h>

#define JOIN(owner, name) Java_##owner##_##name
#define EXPAND(owner, name) JOIN(owner, name)
#define METHOD(name) JNICALL EXPAND(OWNER, name)

enum { MAX_FRAMES = 128 };

static jvmtiEnv *jvmti;

static jint connect_to(JavaVM *vm) {
    jvmtiCapabilities wanted = {.can_support_virtual_threads = 1};
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_21) != JNI_OK) return JNI_ERR;
    return (*jvmti)->AddCapabilities(jvmti, &wanted) == JVMTI_ERROR_NONE ? JNI_OK : JNI_ERR;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    return connect_to(vm);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved) {
    return connect_to(vm);
}

// The number of frames, which is 0 for a thread that has ended, or else the negated error.
JNIEXPORT jint METHOD(countFrames)(JNIEnv *jni, jclass owner, jthread thread) {
    jvmtiFrameInfo frames[MAX_FRAMES];
    jint count = 0;
    jvmtiError error = (*jvmti)->GetStackTrace(jvmti, thread, 0, MAX_FRAMES, frames, &count);
    if (error == JVMTI_ERROR_THREAD_NOT_ALIVE) return 0;
    return error == JVMTI_ERROR_NONE ? count : -(jint)error;
}

JNIEXPORT jthread METHOD(currentThread)(JNIEnv *jni, jclass owner) {
    jthread thread = NULL;
    (*jvmti)->GetCurrentThread(jvmti, &thread);
    return thread;
}

JNIEXPORT void METHOD(store)(JNIEnv *jni, jclass owner, jlong value) {
    (*jvmti)->SetThreadLocalStorage(jvmti, NULL, (void *)(intptr_t)value);
}

JNIEXPORT jlong METHOD(stored)(JNIEnv *jni, jclass owner) {
    void *value = NULL;
    (*jvmti)->GetThreadLocalStorage(jvmti, NULL, &value);
    return (intptr_t)value;
}
