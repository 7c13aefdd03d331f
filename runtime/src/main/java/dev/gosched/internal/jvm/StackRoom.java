package dev.gosched.internal.jvm;

import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;

/**
 * Makes a stack overflow happen before an operation begins, and not in the middle, where it would strand a lock or a
 * waiter. The probe is a method with a huge frame. The interpreter must find room for it, and compiled code checks on
 * entry that there would be room to fall back to the interpreter, which costs a few stores.
 */
public final class StackRoom {
    // 12 KB, which is several times what the deepest operation takes in the interpreter.
    private static final int SLOTS = 1536;

    private static final Runnable PROBE = buildProbe();

    private StackRoom() {}

    /** Throws {@link StackOverflowError} unless the stack has room for an operation of ours. */
    public static void check() {
        PROBE.run();
    }

    /** The same, for a caller that has another way. */
    public static boolean isEnough() {
        try {
            PROBE.run();
            return true;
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
                        type -> type.withInterfaceSymbols(ClassDesc.of("java.lang.Runnable"))
                                .withField("never", CD_boolean, 0)
                                .withMethodBody("run", MTD_void, ClassFile.ACC_PUBLIC, body -> probe(body, self)));
        return (Runnable) Jdk.hiddenInstance(StackRoom.class, name, code, null);
    }

    /** {@code if (never) { int last = 0; run(); }}: the branch is where compiled code would fall back. */
    private static void probe(CodeBuilder code, ClassDesc self) {
        code.aload(0).getfield(self, "never", CD_boolean);
        code.ifThen(taken -> taken.iconst_0().istore(SLOTS).aload(0).invokevirtual(self, "run", MTD_void));
        code.return_();
    }
}
