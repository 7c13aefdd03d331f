package dev.gosched.internal.jvm;

import static dev.gosched.internal.jvm.Foreign.call;
import static dev.gosched.internal.jvm.Jdk.UNSAFE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;

/**
 * A platform thread that can suspend and resume virtual threads, through the JVM's own JVMTI functions and no native
 * code of ours. Every instance method must be called by this thread.
 */
@SuppressWarnings("restricted")
public final class JvmtiThread extends Thread {
    // Positions in the function tables of jni.h and jvmti.h, from zero.
    private static final int GET_ENV = 6;
    private static final int FIND_CLASS = 6;
    private static final int NEW_GLOBAL_REF = 21;
    private static final int DELETE_GLOBAL_REF = 22;
    private static final int GET_OBJECT_CLASS = 31;
    private static final int GET_STATIC_METHOD_ID = 113;
    private static final int CALL_STATIC_OBJECT_METHOD = 116;
    private static final int REGISTER_NATIVES = 215;
    private static final int SUSPEND_THREAD = 4;
    private static final int RESUME_THREAD = 5;
    private static final int ADD_CAPABILITIES = 141;

    private static final long JNI_21 = 0x00150000;
    private static final long JVMTI_21 = 0x30150000;
    private static final long CAN_SUSPEND_VIRTUAL_THREADS = 1L << 20 | 1L << 44;

    // More calls than it takes for a method handle to be specialised, which runs native methods.
    private static final int CLEAN_REHEARSALS = 200;
    private static final int MAX_REHEARSALS = 1_000_000;

    private static volatile boolean guardsTransitions;

    private long jni;
    private long jvmti;

    public JvmtiThread(String name, Runnable task) {
        super(Carrier.GROUP, task, name, 0, false);
        setDaemon(true);
    }

    /**
     * Acquires JVMTI, after which every JDK mount of a virtual thread costs about 100 ns more.
     *
     * @throws IllegalStateException if the JVM refuses, as it does when a debugger holds the right to suspend
     */
    public void connect() {
        try (Arena arena = Arena.ofConfined()) {
            jni = environment(JNI_21);
            jvmti = environment(JVMTI_21);
            long capabilities = arena.allocateFrom(JAVA_LONG, CAN_SUSPEND_VIRTUAL_THREADS, 0)
                    .address();
            require(call(function(jvmti, ADD_CAPABILITIES), jvmti, capabilities, 0, 0), "AddCapabilities");
            require(
                    call(function(jni, REGISTER_NATIVES), jni, ownClass(arena), nativeMethod(arena), 1),
                    "RegisterNatives");
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
        // Links every call, and specialises its method handles, while no suspended thread can hold a lock needed for
        // that.
        Thread unstarted = Thread.ofVirtual().unstarted(this);
        for (int i = 0; i < CLEAN_REHEARSALS; i++)
            call(function(jni, DELETE_GLOBAL_REF), jni, globalReference(this), 0, 0);
        long token = suspend(unstarted);
        if (token != 0) resume(token);
    }

    /** For any thread. Has the JVM hold back a JDK mount or unmount while it inspects that thread, at the same cost. */
    public static void guardTransitions() {
        if (guardsTransitions) return;
        environment(JVMTI_21);
        guardsTransitions = true;
    }

    private static long environment(long version) {
        try (Arena arena = Arena.ofConfined()) {
            long out = arena.allocate(JAVA_LONG, 2).address();
            Path library = Path.of(System.getProperty("sun.boot.library.path"), "server", System.mapLibraryName("jvm"));
            MemorySegment findVm = Foreign.find(library, "JNI_GetCreatedJavaVMs");
            require(call(findVm, out, 1, out + Long.BYTES, 0), "JNI_GetCreatedJavaVMs");
            long vm = UNSAFE.getAddress(out);
            require(call(function(vm, GET_ENV), vm, out, version, 0), "GetEnv");
            return UNSAFE.getAddress(out);
        }
    }

    /** Stops a virtual thread where it is. Returns a token for {@link #resume}, or 0 if it did not stop. */
    public long suspend(Thread virtualThread) {
        long reference = globalReference(virtualThread);
        if (reference == 0 || (int) call(function(jvmti, SUSPEND_THREAD), jvmti, reference, 0, 0) == 0)
            return reference;
        call(function(jni, DELETE_GLOBAL_REF), jni, reference, 0, 0);
        return 0;
    }

    /** Takes no Java lock, since the suspended thread may hold any. */
    public void resume(long token) {
        call(function(jvmti, RESUME_THREAD), jvmti, token, 0, 0);
        call(function(jni, DELETE_GLOBAL_REF), jni, token, 0, 0);
    }

    /** Only a native method receives an object as a JNI handle. This one's code is {@link #newGlobalReference}. */
    private static native long globalReference(Object object);

    @SuppressWarnings({"UnusedMethod", "UnusedVariable"})
    private static long newGlobalReference(long env, long type, long object) {
        return call(function(env, NEW_GLOBAL_REF), env, object, 0, 0);
    }

    /** The {@code JNINativeMethod} that binds {@link #globalReference}. */
    private static long nativeMethod(Arena arena) throws ReflectiveOperationException {
        FunctionDescriptor type = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);
        MethodHandle code =
                MethodHandles.lookup().findStatic(JvmtiThread.class, "newGlobalReference", type.toMethodType());
        long stub = Foreign.LINKER.upcallStub(code, type, Arena.global()).address();
        return arena.allocateFrom(JAVA_LONG, text(arena, "globalReference"), text(arena, "(Ljava/lang/Object;)J"), stub)
                .address();
    }

    /** A handle on this class, by way of the current thread: from here, FindClass sees only the JDK's classes. */
    private long ownClass(Arena arena) {
        MemorySegment findClass = function(jni, FIND_CLASS);
        MemorySegment newGlobalRef = function(jni, NEW_GLOBAL_REF);
        MemorySegment getObjectClass = function(jni, GET_OBJECT_CLASS);
        MemorySegment getStaticMethodId = function(jni, GET_STATIC_METHOD_ID);
        MemorySegment callStatic = function(jni, CALL_STATIC_OBJECT_METHOD);
        long className = text(arena, "java/lang/Thread");
        long methodName = text(arena, "currentThread");
        long signature = text(arena, "()Ljava/lang/Thread;");

        // A local handle dies when any native method returns, and the next one then reuses its slot. So we rehearse
        // until calls in a row give distinct handles, which shows that none runs in between.
        for (int clean = 0, tries = 0; clean < CLEAN_REHEARSALS; tries++) {
            if (tries == MAX_REHEARSALS) throw new IllegalStateException("JNI handles do not outlive a call");
            long first = call(findClass, jni, className, 0, 0);
            clean = call(findClass, jni, className, 0, 0) == first ? 0 : clean + 1;
        }
        long threadClass = call(findClass, jni, className, 0, 0);
        long currentThread = call(getStaticMethodId, jni, threadClass, methodName, signature);
        long thread = call(callStatic, jni, threadClass, currentThread, 0);
        return call(newGlobalRef, jni, call(getObjectClass, jni, thread, 0, 0), 0, 0);
    }

    private static MemorySegment function(long environment, int position) {
        return MemorySegment.ofAddress(
                UNSAFE.getAddress(UNSAFE.getAddress(environment) + (long) position * Long.BYTES));
    }

    private static long text(Arena arena, String text) {
        return arena.allocateFrom(text).address();
    }

    private static void require(long status, String call) {
        if ((int) status != 0) throw new IllegalStateException(call + " returned " + (int) status);
    }
}
