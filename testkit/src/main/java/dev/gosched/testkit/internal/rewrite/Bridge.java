package dev.gosched.testkit.internal.rewrite;

import static java.lang.classfile.ClassFile.ACC_ABSTRACT;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import dev.gosched.testkit.internal.run.JdkHooks;
import dev.gosched.testkit.internal.run.ProgramHooks;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The way from rewritten code to the hooks. The JDK cannot see the kit's classes, and a program's class loader need not,
 * but all can see {@code java.lang}. So a class is generated there with a static method for each hook, which calls an
 * abstract method of the same class. A generated subclass in the kit implements that by calling the hook.
 */
final class Bridge {
    private static final ClassDesc FRONT = ClassDesc.of("java.lang.GoschedHooks");
    private static final ClassDesc BACK = ClassDesc.of(Bridge.class.getPackageName(), "HookCalls");
    private static final String INSTANCE = "instance";
    private static final String SUFFIX = "InKit";

    private record Hook(ClassDesc owner, String name, MethodTypeDesc type) {
        static Hook of(Method method) {
            MethodType type = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
            return new Hook(
                    ClassDesc.of(method.getDeclaringClass().getName()),
                    method.getName(),
                    type.describeConstable().orElseThrow());
        }
    }

    private static final Map<String, Hook> HOOKS = Stream.of(ProgramHooks.class, JdkHooks.class)
            .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
            .filter(method -> Modifier.isPublic(method.getModifiers()))
            .collect(Collectors.toMap(Method::getName, Hook::of));

    private Bridge() {}

    /** Emits a call of the hook with that name. */
    static CodeBuilder call(CodeBuilder code, String hook) {
        return code.invokestatic(FRONT, hook, typeOf(hook));
    }

    static DirectMethodHandleDesc handle(String hook) {
        return MethodHandleDesc.ofMethod(DirectMethodHandleDesc.Kind.STATIC, FRONT, hook, typeOf(hook));
    }

    static MethodTypeDesc typeOf(String hook) {
        return Objects.requireNonNull(HOOKS.get(hook), hook).type;
    }

    /** {@code java.lang} must be open to the kit. */
    static void define() throws ReflectiveOperationException {
        MethodHandles.Lookup own = MethodHandles.lookup();
        own.ensureInitialized(JdkHooks.class);
        own.ensureInitialized(ProgramHooks.class);
        Class<?> front = MethodHandles.privateLookupIn(Object.class, own)
                .defineClass(ClassFile.of().build(FRONT, Bridge::front));
        Class<?> back = own.defineClass(ClassFile.of().build(BACK, Bridge::back));
        front.getField(INSTANCE).set(null, back.getConstructor().newInstance());
        // The first call resolves classes through the kit's loader, which must not happen inside a hook of that
        // loader's.
        front.getMethod("isSimulated").invoke(null);
        front.getMethod("currentThread").invoke(null);
        front.getMethod("note", int.class).invoke(null, 0);
    }

    private static void front(ClassBuilder type) {
        type.withFlags(ACC_PUBLIC | ACC_ABSTRACT).withField(INSTANCE, FRONT, ACC_PUBLIC | ACC_STATIC);
        addConstructor(type, CD_Object);
        for (Hook hook : HOOKS.values()) {
            type.withMethod(hook.name + SUFFIX, hook.type, ACC_PUBLIC | ACC_ABSTRACT, _ -> {});
            type.withMethodBody(hook.name, hook.type, ACC_PUBLIC | ACC_STATIC, code -> {
                loadParameters(code.getstatic(FRONT, INSTANCE, FRONT), hook.type);
                code.invokevirtual(FRONT, hook.name + SUFFIX, hook.type).return_(TypeKind.from(hook.type.returnType()));
            });
        }
    }

    private static void back(ClassBuilder type) {
        addConstructor(type.withSuperclass(FRONT), FRONT);
        for (Hook hook : HOOKS.values()) {
            type.withMethodBody(hook.name + SUFFIX, hook.type, ACC_PUBLIC, code -> {
                loadParameters(code, hook.type);
                code.invokestatic(hook.owner, hook.name, hook.type).return_(TypeKind.from(hook.type.returnType()));
            });
        }
    }

    private static void addConstructor(ClassBuilder type, ClassDesc superclass) {
        type.withMethodBody(
                INIT_NAME,
                MTD_void,
                ACC_PUBLIC,
                code -> code.aload(0)
                        .invokespecial(superclass, INIT_NAME, MTD_void)
                        .return_());
    }

    private static void loadParameters(CodeBuilder code, MethodTypeDesc type) {
        for (int i = 0; i < type.parameterCount(); i++) {
            code.loadLocal(TypeKind.from(type.parameterType(i)), code.parameterSlot(i));
        }
    }
}
