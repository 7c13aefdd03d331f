package dev.gosched.internal.jvm;

import static dev.gosched.internal.jvm.Jdk.UNSAFE;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;

/**
 * Keeps the JDK from customising a method handle. At the 128th call from code that C2 has not compiled, even of a constant
 * handle, the JDK generates a class for that handle alone. That takes memory and locks, which the middle of a switch must
 * do without, and it gains nothing for a handle that calls its method directly.
 */
final class FixedForms {
    private static final Class<?> FORM = Jdk.type("java.lang.invoke.LambdaForm");
    private static final Field[] FIELDS = FORM.getDeclaredFields();
    private static final long FORM_OF_HANDLE = Jdk.offset(MethodHandle.class, "form");
    private static final long CUSTOMISED_FOR = Jdk.offset(FORM, "customized");
    private static final long ORIGINAL = Jdk.offset(FORM, "transformCache");

    private FixedForms() {}

    /** Gives a new handle its own copy of the form that it shares. The copy counts as customised, and runs the same code. */
    static void fix(MethodHandle handle) {
        Object shared = UNSAFE.getReference(handle, FORM_OF_HANDLE);
        Object own = copyOf(shared);
        UNSAFE.putReference(own, CUSTOMISED_FOR, handle);
        UNSAFE.putReference(own, ORIGINAL, shared);
        UNSAFE.putReferenceVolatile(handle, FORM_OF_HANDLE, own);
    }

    private static Object copyOf(Object form) {
        Object copy = Jdk.blankInstance(FORM);
        for (Field field : FIELDS) {
            if (Modifier.isStatic(field.getModifiers())) continue;
            long offset = UNSAFE.objectFieldOffset(field);
            Class<?> type = field.getType();
            if (type == int.class) UNSAFE.putInt(copy, offset, UNSAFE.getInt(form, offset));
            else if (type == boolean.class) UNSAFE.putBoolean(copy, offset, UNSAFE.getBoolean(form, offset));
            else if (!type.isPrimitive()) UNSAFE.putReference(copy, offset, UNSAFE.getReference(form, offset));
            else throw Jdk.lacks("a LambdaForm that can be copied", null);
        }
        return copy;
    }
}
