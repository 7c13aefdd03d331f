package dev.gosched.internal.jvm.release;

/**
 * The names and the behaviour of the running JDK, wherever the supported releases differ. No other class asks which release
 * it is on. All are constants to the compiler, and none touches the JDK, so this class loads on any release.
 */
public final class Release {
    public static final int OLDEST = 25;
    public static final int NEWEST = 27;
    public static final int CURRENT = Runtime.version().feature();

    /** For messages. */
    public static final String SUPPORTED = "JDK " + OLDEST + " to " + NEWEST;

    // Transitions

    /** A native method of {@code VirtualThread}, and the argument with which it tells the JVM of one step of a switch. */
    public record Step(String method, boolean argument) {}

    public static final Step BEGIN_MOUNT = new Step(since(26) ? "startTransition" : "notifyJvmtiMount", true);
    public static final Step END_MOUNT =
            since(26) ? new Step("endTransition", true) : new Step("notifyJvmtiMount", false);
    public static final Step BEGIN_UNMOUNT =
            since(26) ? new Step("startTransition", false) : new Step("notifyJvmtiUnmount", true);
    public static final Step END_UNMOUNT = new Step(since(26) ? "endTransition" : "notifyJvmtiUnmount", false);

    /** Whether the JVM holds back a thread's switches while it reads its stack, even if nothing has acquired JVMTI. */
    public static final boolean GUARDS_STACK_WALKS = since(26);

    /** Whether a virtual thread unmounts to wait for a class that another thread is initialising. */
    public static final boolean UNMOUNTS_FOR_CLASS_INITIALISATION = since(26);

    // Stacks

    /** What {@code Thread.getStackTrace0} returns. */
    public static final Class<?> RAW_STACK_TRACE = since(27) ? StackTraceElement[].class : Object.class;

    /** The static method of {@code StackTraceElement} that makes such a trace fit for use. */
    public static final String FINISH_STACK_TRACE = since(27) ? "finishInit" : "of";

    // Sockets

    /** The static field of {@code sun.nio.ch.Poller} that holds all the pollers. */
    public static final String POLLER_GROUP = since(27) ? "POLLER_GROUP" : "POLLERS";

    public static final String START_POLL = since(27) ? "implStartPoll" : "implRegister";
    public static final String STOP_POLL = since(27) ? "implStopPoll" : "implDeregister";

    // The process

    /** The class whose {@code loadedLibraryNames} lists the native libraries. */
    public static final String NATIVE_LIBRARIES =
            since(26) ? "jdk.internal.loader.NativeLibraries$Holder" : "jdk.internal.loader.NativeLibraries";

    /** Whether the JVM's exit waits, for a minute, until every JVMTI callback has returned. An agent's start is one. */
    public static final boolean EXIT_AWAITS_AGENTS = since(26);

    private Release() {}

    private static boolean since(int release) {
        return CURRENT >= release;
    }
}
