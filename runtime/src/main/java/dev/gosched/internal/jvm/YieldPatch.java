package dev.gosched.internal.jvm;

import static java.lang.constant.ConstantDescs.CD_int;

import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Label;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import org.jspecify.annotations.Nullable;

/**
 * Makes the JDK's own parks and yields switch directly. With any agent loaded, the JDK tells JVMTI of every switch, which
 * doubles its cost; a direct switch does not. The one method that leaves a carrier is made to begin with:
 *
 * <pre>{@code
 * if (runContinuation instanceof IntSupplier handle && (left = handle.getAsInt()) >= 0) return left == 1;
 * }</pre>
 *
 * Threads that left the JDK's way before the patch still resume that way, so it can be applied at any time.
 */
public final class YieldPatch implements ClassFileTransformer {
    private static final ClassDesc THREAD = ClassDesc.of("java.lang.VirtualThread");
    private static final ClassDesc TASK = ClassDesc.of("java.lang.Runnable");
    private static final ClassDesc HANDLE = ClassDesc.of("java.util.function.IntSupplier");

    private YieldPatch() {}

    /** The transformer stays, so that the patch survives another agent's changes to the class. */
    public static void apply(Instrumentation instrumentation) throws UnmodifiableClassException {
        instrumentation.addTransformer(new YieldPatch(), true);
        instrumentation.retransformClasses(VirtualThreads.TYPE);
    }

    @Override
    public byte @Nullable [] transform(
            ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] code) {
        if (redefined != VirtualThreads.TYPE) return null;
        ClassFile classFile = ClassFile.of();
        return classFile.transformClass(
                classFile.parse(code),
                ClassTransform.transformingMethodBodies(
                        method -> method.methodName().equalsString("yieldContinuation"), new Prologue()));
    }

    private static final class Prologue implements CodeTransform {
        @Override
        public void atStart(CodeBuilder code) {
            Label declined = code.newLabel();
            Label original = code.newLabel();
            code.aload(0)
                    .getfield(THREAD, "runContinuation", TASK)
                    .instanceOf(HANDLE)
                    .ifeq(original);
            code.aload(0).getfield(THREAD, "runContinuation", TASK).checkcast(HANDLE);
            code.invokeinterface(HANDLE, "getAsInt", MethodTypeDesc.of(CD_int));
            code.dup().iflt(declined).ireturn();
            code.labelBinding(declined).pop().labelBinding(original);
        }

        @Override
        public void accept(CodeBuilder code, CodeElement element) {
            code.with(element);
        }
    }
}
