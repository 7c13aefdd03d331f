package dev.gosched.hazards;

import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A Java agent that follows virtual threads as profilers do, with advice inside {@code mount} and {@code unmount}. */
public final class MountAdvice implements ClassFileTransformer {
    /** What the JDK is made to call, which must be on the boot class path. */
    public static final class Calls {
        public static final Object LOCK = new Object();
        public static volatile @Nullable Thread watched;

        /** The mounts and unmounts of the watched thread. */
        public static volatile int count;

        private Calls() {}

        public static void switching() {
            synchronized (LOCK) {
                if (Thread.currentThread() == watched) count++;
            }
        }
    }

    public static void premain(String options, Instrumentation instrumentation)
            throws ClassNotFoundException, UnmodifiableClassException {
        Calls.switching();
        instrumentation.addTransformer(new MountAdvice(), true);
        instrumentation.retransformClasses(Class.forName("java.lang.VirtualThread", false, null));
    }

    @Override
    public byte @Nullable [] transform(
            ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] code) {
        if (!"java/lang/VirtualThread".equals(name)) return null;
        ClassTransform advice = ClassTransform.transformingMethodBodies(
                method ->
                        Set.of("mount", "unmount").contains(method.methodName().stringValue()),
                new AroundChangeOfThread());
        return ClassFile.of().transformClass(ClassFile.of().parse(code), advice);
    }

    /** Calls the advice on both sides of {@code setCurrentThread}. On one of them, the virtual thread is current. */
    private static final class AroundChangeOfThread implements CodeTransform {
        private static final ClassDesc CALLS = ClassDesc.of(Calls.class.getName());

        @Override
        public void accept(CodeBuilder code, CodeElement element) {
            boolean isChange =
                    element instanceof InvokeInstruction call && call.name().equalsString("setCurrentThread");
            if (isChange) code.invokestatic(CALLS, "switching", MTD_void);
            code.with(element);
            if (isChange) code.invokestatic(CALLS, "switching", MTD_void);
        }
    }
}
