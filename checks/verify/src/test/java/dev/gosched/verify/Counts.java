package dev.gosched.verify;

import static java.lang.constant.ConstantDescs.MTD_void;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeElement;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.ArrayLoadInstruction;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Counts what a copy of the runtime does to memory, on one thread.
 *
 * @param operations loads and stores of fields and array elements, and atomic operations
 * @param sharedWrites those that write, except to the fields that only their own thread writes
 */
public record Counts(int operations, int sharedWrites) {
    private static final Set<String> OWN_STATE = Set.of("WorkFinder", "Machine", "Receive");
    private static final int[] TOTALS = new int[2];

    public static Counts of(Runnable event) {
        TOTALS[0] = 0;
        TOTALS[1] = 0;
        event.run();
        return new Counts(TOTALS[0], TOTALS[1]);
    }

    public static void operation() {
        TOTALS[0]++;
    }

    public static void sharedWrite() {
        operation();
        TOTALS[1]++;
    }

    @Override
    public String toString() {
        return operations + " / " + sharedWrites;
    }

    /** Loads the runtime again with counting woven in, and beside it the class that drives it, without. */
    public static ClassLoader loader(String driver) {
        return new ClassLoader(Counts.class.getClassLoader()) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                if (!name.startsWith("dev.gosched.") || name.equals(Counts.class.getName())) {
                    return super.loadClass(name, resolve);
                }
                Class<?> loaded = findLoadedClass(name);
                if (loaded != null) return loaded;
                try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
                    byte[] code = in.readAllBytes();
                    if (!name.startsWith(driver) && !name.startsWith("dev.gosched.verify.")) code = weave(code);
                    return defineClass(name, code, 0, code.length);
                } catch (IOException e) {
                    throw new ClassNotFoundException(name, e);
                }
            }
        };
    }

    private static byte[] weave(byte[] original) {
        return ClassFile.of()
                .transformClass(
                        ClassFile.of().parse(original), ClassTransform.transformingMethodBodies((code, step) -> {
                            String counter = counterOf(step);
                            if (counter != null)
                                code.invokestatic(ClassDesc.of(Counts.class.getName()), counter, MTD_void);
                            code.with(step);
                        }));
    }

    private static @Nullable String counterOf(CodeElement step) {
        return switch (step) {
            case FieldInstruction field when field.opcode() == Opcode.GETSTATIC -> null;
            case FieldInstruction field ->
                counter(field.opcode() != Opcode.GETFIELD
                        && !OWN_STATE.contains(field.owner().asSymbol().displayName()));
            case ArrayLoadInstruction _ -> counter(false);
            case ArrayStoreInstruction _ -> counter(true);
            case InvokeInstruction call
            when call.owner().asInternalName().matches(".*/(VarHandle|Atomic\\w+|LongAdder|ArrayList)") ->
                counter(!call.name().stringValue().matches("get(Volatile|Acquire|Opaque)?|size|\\w+Fence"));
            default -> null;
        };
    }

    private static String counter(boolean isSharedWrite) {
        return isSharedWrite ? "sharedWrite" : "operation";
    }
}
