package dev.gosched.internal.jvm.threads;

import static dev.gosched.internal.jvm.Foreign.call;
import static dev.gosched.internal.jvm.Jdk.UNSAFE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.gosched.internal.jvm.Foreign;
import dev.gosched.internal.jvm.Jdk;
import dev.gosched.internal.jvm.Outsiders;
import dev.gosched.internal.jvm.ServiceThreads;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/**
 * Suspends and resumes virtual threads through the JVM's own JVMTI functions, with no native code of ours. Once it is
 * connected it allocates nothing and takes no Java lock, since the heap may be full and a suspended thread may hold any lock.
 */
@SuppressWarnings("restricted")
public final class Jvmti {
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
    private static final int RELINQUISH_CAPABILITIES = 142;

    private static final long JNI_21 = 0x00150000;
    private static final long JVMTI_21 = 0x30150000;
    private static final long CAN_SUSPEND_VIRTUAL_THREADS = 1L << 20 | 1L << 44;

    // More calls than it takes for a method handle to be specialised, which allocates and runs native methods.
    private static final int REHEARSALS = 200;
    private static final int MAX_REHEARSALS = 1_000_000;

    // Far more than a program can fill while the JDK specialises one method handle.
    private static final long UPCALL_HEADROOM_BYTES = 16 << 20;

    private static volatile long environment;

    // Made as the scheduler starts, if the heap is too small to be sure of that room later.
    private static volatile long earlyUpcall;

    private static MemorySegment newGlobalRef = MemorySegment.NULL;
    private static MemorySegment deleteGlobalRef = MemorySegment.NULL;

    private final MemorySegment suspendThread = function(environment, SUSPEND_THREAD);
    private final MemorySegment resumeThread = function(environment, RESUME_THREAD);

    // Holds the upcall, which keeps our class loader reachable.
    private final Arena lifetime = Arena.ofConfined();

    private Jvmti() {}

    /** The thread on which {@link #connect} runs. It leads JNI to our class loader, which {@code FindClass} cannot see. */
    public static final class Connector extends Thread {
        public Connector(String name, Runnable task) {
            super(ServiceThreads.GROUP, task, name, 0, false);
            setDaemon(true);
        }

        /** Only a native method receives an object as a JNI handle. The code of this one is {@link #swapReference}. */
        private static native long reference(@Nullable Object object, long toDelete, char unused);

        static long reference(@Nullable Object object, long toDelete) {
            return reference(object, toDelete, '\0');
        }
    }

    /** From now on the JVM holds back a thread's switches while it inspects that thread. Each costs about 100 ns more. */
    static synchronized void acquire() {
        if (environment == 0) environment = environmentOf(JVMTI_21);
    }

    /**
     * Acquires the right to suspend. The caller is a {@link Connector}; any platform thread may use the result.
     *
     * @throws IllegalStateException if the JVM refuses, as it does while another agent has that right
     */
    public static Jvmti connect() {
        acquire();
        long jni = environmentOf(JNI_21);
        newGlobalRef = function(jni, NEW_GLOBAL_REF);
        deleteGlobalRef = function(jni, DELETE_GLOBAL_REF);
        Jvmti jvmti = new Jvmti();
        boolean connected = false;
        try (Arena arena = Arena.ofConfined()) {
            require(changeRightToSuspend(ADD_CAPABILITIES), "AddCapabilities");
            long method = nativeMethod(arena, earlyUpcall != 0 ? earlyUpcall : rehearsedUpcall(jvmti.lifetime));
            MemorySegment registerNatives = function(jni, REGISTER_NATIVES);
            // Nothing may fail until this reference is deleted, or it would keep our class loader for good.
            long connector = classOfCaller(jni, arena);
            long status = call(registerNatives, jni, connector, method, 1);
            call(deleteGlobalRef, jni, connector, 0, 0);
            require(status, "RegisterNatives");
            // This links every call, while no suspended thread can hold a lock that linking needs.
            for (int i = 0; i < REHEARSALS; i++) Connector.reference(null, Connector.reference(jvmti, 0));
            Transitions.countSuspended(0);
            connected = true;
        } finally {
            if (!connected) jvmti.disconnect();
        }
        return jvmti;
    }

    /** Gives up the right to suspend. The caller is the thread that connected, and no thread is suspended. */
    public void disconnect() {
        lifetime.close();
        changeRightToSuspend(RELINQUISH_CAPABILITIES);
    }

    private static long changeRightToSuspend(int position) {
        try (Arena arena = Arena.ofConfined()) {
            long capabilities = arena.allocateFrom(JAVA_LONG, CAN_SUSPEND_VIRTUAL_THREADS, 0)
                    .address();
            return call(function(environment, position), environment, capabilities, 0, 0);
        }
    }

    /** Links the calls that {@link #connect} makes, and acquires nothing. */
    public static void link() {
        try (Arena arena = Arena.ofConfined()) {
            arena.allocateFrom(JAVA_LONG, text(arena, ""), javaVm(arena));
            // An upcall would keep the class loader of a bundled copy.
            if (Jdk.isLoadedForGood()) earlyUpcall = rehearsedUpcall(Arena.global());
        } catch (OutOfMemoryError noRoom) {
            // Then connect tries again.
        }
    }

    /**
     * Stops a virtual thread at its next safepoint poll. No virtual thread in the process can switch until it gets there.
     *
     * @return a token for {@link #resume}, or 0 if it did not stop
     */
    public long suspend(Thread virtualThread) {
        long reference = Connector.reference(virtualThread, 0);
        if (reference == 0) return 0;
        Transitions.countSuspended(1);
        if ((int) call(suspendThread, environment, reference, 0, 0) == 0) return reference;
        forget(reference);
        return 0;
    }

    public void resume(long token) {
        call(resumeThread, environment, token, 0, 0);
        forget(token);
    }

    private static void forget(long reference) {
        Transitions.countSuspended(-1);
        Connector.reference(null, reference);
    }

    /** Deletes one global reference and makes another; either may be null. The JVM would exit if this upcall threw. */
    @SuppressWarnings({"UnusedMethod", "UnusedVariable"})
    private static long swapReference(long jni, long type, long object, long toDelete, char unused) {
        if (jni == 0) return 0; // a rehearsal
        try {
            call(deleteGlobalRef, jni, toDelete, 0, 0);
            return call(newGlobalRef, jni, object, 0, 0);
        } catch (Throwable failure) {
            return 0;
        }
    }

    /** The {@code JNINativeMethod} that binds {@link Connector#reference}. */
    private static long nativeMethod(Arena arena, long upcall) {
        return arena.allocateFrom(JAVA_LONG, text(arena, "reference"), text(arena, "(Ljava/lang/Object;JC)J"), upcall)
                .address();
    }

    /**
     * The address of an upcall to {@link #swapReference} that needs no more memory. The JDK links and specialises it
     * during its first calls, outside that method's {@code try}, and ends the process if the heap is full just then.
     */
    private static long rehearsedUpcall(Arena lifetime) {
        FunctionDescriptor type = Outsiders.ownUpcall();
        MemorySegment stub;
        try {
            MethodHandle code = MethodHandles.lookup().findStatic(Jvmti.class, "swapReference", type.toMethodType());
            stub = Foreign.LINKER.upcallStub(code, type, lifetime);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("swapReference", e);
        }
        long headroom = Math.min(UPCALL_HEADROOM_BYTES, Runtime.getRuntime().maxMemory() / 4);
        for (int i = 0; i < REHEARSALS; i++) {
            if (ServiceThreads.freeHeap() < headroom) throw new OutOfMemoryError("no room to link an upcall");
            call(stub, 0, 0, 0, 0);
        }
        return stub.address();
    }

    /** A global reference to the class of the calling thread. */
    private static long classOfCaller(long jni, Arena arena) {
        MemorySegment findClass = function(jni, FIND_CLASS);
        MemorySegment getObjectClass = function(jni, GET_OBJECT_CLASS);
        MemorySegment getStaticMethodId = function(jni, GET_STATIC_METHOD_ID);
        MemorySegment callStatic = function(jni, CALL_STATIC_OBJECT_METHOD);
        long className = text(arena, "java/lang/Thread");
        long methodName = text(arena, "currentThread");
        long signature = text(arena, "()Ljava/lang/Thread;");

        // A local handle dies when any native method returns, and the next one then reuses its slot. So we repeat the
        // call until calls in a row give distinct handles, which shows that no native method runs in between.
        for (int clean = 0, tries = 0; clean < REHEARSALS; tries++) {
            if (tries == MAX_REHEARSALS) throw new IllegalStateException("JNI handles do not outlive a call");
            long first = call(findClass, jni, className, 0, 0);
            clean = call(findClass, jni, className, 0, 0) == first ? 0 : clean + 1;
        }
        long threadClass = call(findClass, jni, className, 0, 0);
        long currentThread = call(getStaticMethodId, jni, threadClass, methodName, signature);
        long thread = call(callStatic, jni, threadClass, currentThread, 0);
        return call(newGlobalRef, jni, call(getObjectClass, jni, thread, 0, 0), 0, 0);
    }

    private static long environmentOf(long version) {
        try (Arena arena = Arena.ofConfined()) {
            long vm = javaVm(arena);
            if (vm == 0) throw new IllegalStateException("the JVM is still starting");
            long out = arena.allocate(JAVA_LONG).address();
            require(call(function(vm, GET_ENV), vm, out, version, 0), "GetEnv");
            return UNSAFE.getAddress(out);
        }
    }

    /** 0 until every Java agent has started. */
    private static long javaVm(Arena arena) {
        long out = arena.allocate(JAVA_LONG, 2).address();
        require(call(Foreign.function("JNI_GetCreatedJavaVMs"), out, 1, out + Long.BYTES, 0), "JNI_GetCreatedJavaVMs");
        return UNSAFE.getAddress(out);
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
