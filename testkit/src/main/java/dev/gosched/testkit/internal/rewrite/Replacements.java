package dev.gosched.testkit.internal.rewrite;

import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.InvokeInstruction;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The native or final methods of the JDK that cannot be rewritten, so that each call of one is replaced by a hook. */
final class Replacements {
    private static final Map<String, String> STATIC = Map.of(
            "java/lang/System.nanoTime", "nanoTime",
            "java/lang/System.currentTimeMillis", "currentTimeMillis",
            "java/lang/Thread.currentThread", "currentThread");

    // These are final in Object, so the class that a call names does not matter.
    private static final Map<String, String> OF_MONITORS = Map.of(
            "wait()V", "await",
            "wait(J)V", "awaitMillis",
            "wait(JI)V", "awaitNanos",
            "notify()V", "signal",
            "notifyAll()V", "signalAll");

    private Replacements() {}

    /** The name of the hook for a static method, or null. The owner is a class's internal name. */
    static @Nullable String ofStatic(String owner, String method) {
        return owner.startsWith("java/lang/") ? STATIC.get(owner + "." + method) : null;
    }

    static @Nullable String of(InvokeInstruction call) {
        String method = call.name().stringValue();
        if (call.opcode() == Opcode.INVOKESTATIC) return ofStatic(call.owner().asInternalName(), method);
        return method.equals("wait") || method.startsWith("notify") ? OF_MONITORS.get(method + call.type()) : null;
    }
}
