package dev.gosched.internal.jvm.sockets;

import static java.lang.constant.ConstantDescs.BSM_CLASS_DATA_AT;
import static java.lang.constant.ConstantDescs.CD_MethodHandle;
import static java.lang.constant.ConstantDescs.DEFAULT_NAME;

import dev.gosched.internal.jvm.Jdk;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;

/** Builds a subclass of a JDK class that only its own package can extend, with methods that call method handles. */
final class Subclass {
    private final Class<?> parent;
    private final List<String> names = new ArrayList<>();
    private final List<MethodHandle> bodies = new ArrayList<>();

    Subclass(Class<?> parent) {
        this.parent = parent;
    }

    /** The handle's type is the method's, without the receiver. */
    Subclass override(String name, MethodHandle body) {
        names.add(name);
        bodies.add(body);
        return this;
    }

    /** Defines the class and makes an instance. No constructor runs, so the fields are all zero. */
    Object instantiate() {
        String name = parent.getName().concat("OfGosched");
        byte[] code = ClassFile.of().build(ClassDesc.of(name), type -> {
            type.withSuperclass(ClassDesc.of(parent.getName())).withFlags(ClassFile.ACC_FINAL);
            for (int i = 0; i < names.size(); i++) {
                int index = i;
                MethodTypeDesc signature =
                        bodies.get(i).type().describeConstable().orElseThrow();
                type.withMethodBody(names.get(i), signature, 0, body -> forward(body, signature, index));
            }
        });
        return Jdk.hiddenInstance(parent, name, code, List.copyOf(bodies));
    }

    private static void forward(CodeBuilder code, MethodTypeDesc signature, int index) {
        code.ldc(DynamicConstantDesc.ofNamed(BSM_CLASS_DATA_AT, DEFAULT_NAME, CD_MethodHandle, index));
        for (int i = 0; i < signature.parameterCount(); i++) {
            code.loadLocal(TypeKind.from(signature.parameterType(i)), code.parameterSlot(i));
        }
        code.invokevirtual(CD_MethodHandle, "invokeExact", signature).return_(TypeKind.from(signature.returnType()));
    }
}
