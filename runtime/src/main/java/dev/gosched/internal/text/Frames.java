package dev.gosched.internal.text;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads stacks as a user would: without the machinery of switching, and with an eye for the program's own frames. */
public final class Frames {
    private static final List<String> MACHINERY = List.of(
            "dev.gosched.internal.",
            "dev.gosched.BodyGoroutine",
            "dev.gosched.Run",
            "dev.gosched.SupervisedGoroutine",
            "java.lang.VirtualThread",
            "java.lang.System$1",
            "jdk.internal.misc.Unsafe",
            "jdk.internal.vm.Continuation");
    private static final List<String> JDK = List.of("java.", "jdk.", "sun.");
    private static final List<String> API = List.of("dev.gosched", "dev.gosched.sync");

    // Enough to place a goroutine; deep recursion would drown the rest of a dump.
    private static final int MAX_PRINTED = 50;

    private Frames() {}

    public static List<StackTraceElement> trimmed(StackTraceElement[] stack) {
        return Arrays.stream(stack)
                .filter(frame -> MACHINERY.stream().noneMatch(frame.getClassName()::startsWith))
                .toList();
    }

    /** Those of neither the JDK nor gosched, innermost first. */
    public static Stream<StackTraceElement> ofProgram(List<StackTraceElement> stack) {
        return stack.stream().filter(frame -> {
            String type = frame.getClassName();
            String inPackage = type.substring(0, Math.max(type.lastIndexOf('.'), 0));
            return JDK.stream().noneMatch(type::startsWith) && !API.contains(inPackage);
        });
    }

    /** The program's outermost frame: for a lambda, one that is named after the method that started the goroutine. */
    public static @Nullable StackTraceElement origin(List<StackTraceElement> stack) {
        return ofProgram(stack).reduce((_, outer) -> outer).orElse(null);
    }

    /** Why a thread waits that is in none of gosched's primitives. */
    public static String waitReason(StackTraceElement[] stack) {
        for (StackTraceElement frame : stack) {
            String type = frame.getClassName();
            if (type.startsWith("sun.nio.ch.")) return "IO wait";
            if (type.equals("java.lang.Thread") && frame.getMethodName().startsWith("sleep")) return "sleep";
            if (type.equals("java.lang.Object")) return "Object.wait";
            if (JDK.stream().noneMatch(type::startsWith) && !type.startsWith("dev.gosched.internal.")) break;
        }
        return "semacquire";
    }

    public static void print(List<StackTraceElement> stack, StringBuilder out) {
        for (int i = 0; i < Math.min(stack.size(), MAX_PRINTED); i++) {
            out.append("\tat ").append(describe(stack.get(i))).append('\n');
        }
        if (stack.size() <= MAX_PRINTED) return;
        out.append("\t... ").append(stack.size() - MAX_PRINTED).append(" more\n");
        StackTraceElement origin = origin(stack);
        if (origin != null) out.append("\tstarted in ").append(describe(origin)).append('\n');
    }

    /** Without the names of its loader and module. */
    public static String describe(StackTraceElement frame) {
        return Text.printable(new StackTraceElement(
                        frame.getClassName(), frame.getMethodName(), frame.getFileName(), frame.getLineNumber())
                .toString());
    }
}
