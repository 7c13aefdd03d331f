package dev.gosched.internal.text;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prepares stacks for a user to read: it drops the frames of switching, and picks out the program's own. */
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
    private static final int INNERMOST = 10;
    private static final int OUTERMOST = 10;

    // By default the JVM captures 1,024 frames, some of which are then trimmed.
    private static final int NEARLY_ALL_CAPTURED = 1000;

    private Frames() {}

    public static List<StackTraceElement> trimmed(StackTraceElement[] stack) {
        return Arrays.stream(stack)
                .filter(frame -> MACHINERY.stream().noneMatch(frame.getClassName()::startsWith))
                .toList();
    }

    /** The frames that belong to neither the JDK nor gosched, innermost first. */
    public static Stream<StackTraceElement> ofProgram(List<StackTraceElement> stack) {
        return stack.stream().filter(Frames::isOfProgram);
    }

    private static boolean isOfProgram(StackTraceElement frame) {
        String type = frame.getClassName();
        String inPackage = type.substring(0, Math.max(type.lastIndexOf('.'), 0));
        return JDK.stream().noneMatch(type::startsWith) && !API.contains(inPackage);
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

    /**
     * Prints a stack. Of a deep one it keeps the innermost frames, and the program's own with the calls that they make.
     */
    public static void print(List<StackTraceElement> stack, StringBuilder out) {
        long own = ofProgram(stack).count();
        int ownSeen = 0;
        int skipped = 0;
        for (int i = 0; i < stack.size(); i++) {
            boolean isOwn = isOfProgram(stack.get(i));
            boolean matters = isOwn || (i + 1 < stack.size() && isOfProgram(stack.get(i + 1)));
            boolean isNearAnEnd = ownSeen < MAX_PRINTED - OUTERMOST || ownSeen >= own - OUTERMOST;
            if (isOwn) ownSeen++;
            if (stack.size() <= MAX_PRINTED || i < INNERMOST || (matters && isNearAnEnd)) {
                printSkipped(skipped, out);
                out.append("\tat ").append(describe(stack.get(i))).append('\n');
                skipped = 0;
            } else {
                skipped++;
            }
        }
        printSkipped(skipped, out);
        if (own == 0 && stack.size() >= NEARLY_ALL_CAPTURED) {
            out.append(
                    "\tthe program's frames lie deeper than the JVM looks; -XX:MaxJavaStackTraceDepth=0 shows them\n");
        }
    }

    private static void printSkipped(int frames, StringBuilder out) {
        if (frames > 0)
            out.append("\t... ").append(Text.count(frames, "more frame")).append('\n');
    }

    /** A frame's text, without the names of its loader and module. */
    public static String describe(StackTraceElement frame) {
        return Text.printable(new StackTraceElement(
                        frame.getClassName(), frame.getMethodName(), frame.getFileName(), frame.getLineNumber())
                .toString());
    }
}
