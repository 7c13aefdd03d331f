package dev.gosched.internal.jvm;

import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.Annotation;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.MethodBuilder;
import java.lang.classfile.attribute.RuntimeVisibleAnnotationsAttribute;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.function.BooleanSupplier;

/**
 * Makes a stack overflow happen before an operation begins. In the middle, it could leave a lock held or a waiter never
 * woken. The probe is a method with a huge frame. The interpreter must find room for that frame, and compiled code
 * checks on entry that there would be room to fall back to the interpreter, which costs a few stores.
 */
public final class StackRoom {
    // 12 KB, which is several times what the deepest operation takes in the interpreter.
    private static final int SLOTS = 1536;

    private static final Runnable PROBE = buildProbe();
    private static final BooleanSupplier PROBE_IN_OWN_FRAME = (BooleanSupplier) PROBE;

    private StackRoom() {}

    /** Throws {@link StackOverflowError} unless the stack has room for an operation of ours. */
    public static void check() {
        PROBE.run();
    }

    /**
     * Like {@link #check}, but returns false. The probe must not be inlined, or it would overflow outside the
     * {@code try}.
     */
    public static boolean isEnough() {
        try {
            return PROBE_IN_OWN_FRAME.getAsBoolean();
        } catch (StackOverflowError full) {
            return false;
        }
    }

    private static Runnable buildProbe() {
        String name = "dev.gosched.internal.jvm.StackProbe";
        ClassDesc self = ClassDesc.of(name);
        byte[] code = ClassFile.of()
                .build(
                        self,
                        type -> type.withInterfaceSymbols(
                                        ClassDesc.of("java.lang.Runnable"),
                                        ClassDesc.of("java.util.function.BooleanSupplier"))
                                .withField("never", CD_boolean, 0)
                                .withMethodBody("run", MTD_void, ClassFile.ACC_PUBLIC, body -> probe(body, self))
                                .withMethod(
                                        "getAsBoolean",
                                        MethodTypeDesc.of(CD_boolean),
                                        ClassFile.ACC_PUBLIC,
                                        method -> callProbe(method, self)));
        return (Runnable) Jdk.hiddenInstance(StackRoom.class, name, code, null);
    }

    private static void callProbe(MethodBuilder method, ClassDesc self) {
        method.with(RuntimeVisibleAnnotationsAttribute.of(
                Annotation.of(ClassDesc.of("jdk.internal.vm.annotation.DontInline"))));
        method.withCode(code ->
                code.aload(0).invokevirtual(self, "run", MTD_void).iconst_1().ireturn());
    }

    /** {@code if (never) { int last = 0; run(); }}: the branch is where compiled code would fall back. */
    private static void probe(CodeBuilder code, ClassDesc self) {
        Label end = code.newLabel(); // ifThen would load fifteen classes more
        code.aload(0).getfield(self, "never", CD_boolean).ifeq(end);
        code.iconst_0().istore(SLOTS).aload(0).invokevirtual(self, "run", MTD_void);
        code.labelBinding(end).return_();
    }
}
