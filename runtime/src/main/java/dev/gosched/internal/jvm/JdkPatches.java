package dev.gosched.internal.jvm;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;

import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Label;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import org.jspecify.annotations.Nullable;

/**
 * The agent's two changes to the JDK, which let plain virtual threads switch directly. With any agent loaded, the JDK tells
 * JVMTI of every switch, which doubles its cost; a direct switch does not.
 *
 * <p>Threads that left the JDK's way before the changes still resume that way, so they can be made at any time.
 */
public final class JdkPatches implements ClassFileTransformer {
    private JdkPatches() {}

    /** The transformer stays, so that the changes survive another agent's. */
    public static void apply(Instrumentation instrumentation) throws UnmodifiableClassException {
        instrumentation.addTransformer(new JdkPatches(), true);
        instrumentation.retransformClasses(VirtualThreads.TYPE, DumpEntries.TYPE);
    }

    @Override
    public byte @Nullable [] transform(
            ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] code) {
        if (redefined == null) return null;
        if (redefined == VirtualThreads.TYPE) return patch(code, "yieldContinuation", new LeaveDirectly());
        return redefined == DumpEntries.TYPE ? patch(code, "of", new ReadThroughScheduler()) : null;
    }

    private static byte[] patch(byte[] code, String methodName, CodeTransform change) {
        ClassFile classFile = ClassFile.of();
        return classFile.transformClass(
                classFile.parse(code),
                ClassTransform.transformingMethodBodies(
                        method -> method.methodName().equalsString(methodName), change));
    }

    /**
     * The one method that leaves a carrier begins with: {@code if (runContinuation instanceof IntSupplier handle && (left =
     * handle.getAsInt()) >= 0) return left == 1;}
     */
    private static final class LeaveDirectly implements CodeTransform {
        private static final ClassDesc THREAD = ClassDesc.of("java.lang.VirtualThread");
        private static final ClassDesc TASK = ClassDesc.of("java.lang.Runnable");
        private static final ClassDesc HANDLE = ClassDesc.of("java.util.function.IntSupplier");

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

    /**
     * A thread dump relies on JVMTI to keep a thread still, so it now has the scheduler read each one: {@code
     * create(thread)} becomes {@code ((Function) defaultScheduler).apply(thread)}.
     */
    private static final class ReadThroughScheduler implements CodeTransform {
        private static final ClassDesc SECRETS = ClassDesc.of("jdk.internal.access.SharedSecrets");
        private static final ClassDesc LANG = ClassDesc.of("jdk.internal.access.JavaLangAccess");
        private static final ClassDesc EXECUTOR = ClassDesc.of("java.util.concurrent.Executor");
        private static final ClassDesc READER = ClassDesc.of("java.util.function.Function");

        @Override
        public void accept(CodeBuilder code, CodeElement element) {
            if (element instanceof InvokeInstruction call && call.name().equalsString("create")) {
                code.invokestatic(SECRETS, "getJavaLangAccess", MethodTypeDesc.of(LANG));
                code.invokeinterface(LANG, "virtualThreadDefaultScheduler", MethodTypeDesc.of(EXECUTOR));
                code.checkcast(READER).swap().invokeinterface(READER, "apply", MethodTypeDesc.of(CD_Object, CD_Object));
                code.checkcast(call.typeSymbol().returnType());
            } else {
                code.with(element);
            }
        }
    }
}
