package dev.gosched.internal.jvm;

import dev.gosched.internal.jvm.release.Release;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Objects;
import jdk.internal.access.JavaLangAccess;
import jdk.internal.access.SharedSecrets;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.ContinuationSupport;
import org.jspecify.annotations.Nullable;

/**
 * Opens the JDK's internals. It checks the version, gains all access from one {@code --add-opens}, and finds members.
 */
public final class Jdk {
    // Flags of the JVM's class definer: hidden, kept as long as its loader, and with @jdk.internal.vm.annotation
    // obeyed.
    private static final int PRIVILEGED_HIDDEN_CLASS = 0x2 | 0x4 | 0x8;

    static {
        checkVersion(Release.CURRENT);
        exportInternals();
        requireModule("java.management");
        if (!ContinuationSupport.isSupported()) throw lacks("continuations", null);
    }

    public static final Unsafe UNSAFE = Unsafe.getUnsafe();
    public static final JavaLangAccess LANG = SharedSecrets.getJavaLangAccess();

    private Jdk() {}

    /** Throws {@link UnsupportedJvmError} unless gosched can run here. The class initialiser does the work. */
    public static void check() {}

    /**
     * Links a subclass now. If it appeared later, the JVM would discard code that was compiled without it, and each
     * parked stack that holds such code would take some microseconds longer to wake.
     */
    public static void linkEarly(Class<?> subclass) {
        var _ = subclass.getDeclaredFields(); // links the class, and does not initialise it
    }

    /** Whether gosched was loaded by one of the JVM's own class loaders, and not by that of an application in a server. */
    public static boolean isLoadedForGood() {
        ClassLoader own = Jdk.class.getClassLoader();
        return own == null || own == ClassLoader.getSystemClassLoader();
    }

    static void checkVersion(int version) {
        if (version < Release.OLDEST || version > Release.NEWEST) {
            throw new UnsupportedJvmError(
                    "gosched drives the virtual threads of " + Release.SUPPORTED + " only, and this is JDK " + version,
                    null);
        }
    }

    private static void requireModule(String name) {
        if (ModuleLayer.boot().findModule(name).isPresent()) return;
        throw new UnsupportedJvmError(
                "gosched needs the module " + name
                        + ", which this runtime lacks. Add it with --add-modules, to jlink or to java",
                null);
    }

    private static void exportInternals() {
        Module base = Object.class.getModule();
        Module self = Jdk.class.getModule();
        if (!base.isOpen("java.lang", self)) {
            String target = self.isNamed() ? self.getName() : "ALL-UNNAMED";
            throw new UnsupportedJvmError("gosched needs the JVM flag --add-opens java.base/java.lang=" + target, null);
        }
        try {
            MethodHandles.privateLookupIn(Module.class, MethodHandles.lookup())
                    .findVirtual(
                            Module.class,
                            "implAddExports",
                            MethodType.methodType(void.class, String.class, Module.class))
                    .invokeExact(base, "jdk.internal.access", self);
        } catch (ReflectiveOperationException e) {
            throw lacks("Module.implAddExports", e);
        } catch (Throwable e) {
            throw unchecked(e);
        }
        SharedSecrets.getJavaLangAccess().addExports(base, "jdk.internal.misc", self);
        SharedSecrets.getJavaLangAccess().addOpens(base, "jdk.internal.vm", self);
    }

    public static Class<?> type(String name) {
        Class<?> type = uninitialisedType(name);
        UNSAFE.ensureClassInitialized(type);
        return type;
    }

    public static Class<?> uninitialisedType(String name) {
        try {
            return Class.forName(name, false, null);
        } catch (ClassNotFoundException e) {
            throw lacks(name, e);
        }
    }

    public static long offset(Class<?> owner, String field) {
        try {
            return UNSAFE.objectFieldOffset(owner, field);
        } catch (InternalError e) {
            throw lacks(owner.getName() + "." + field, e);
        }
    }

    public static Object staticField(Class<?> owner, String name) {
        return UNSAFE.getReferenceVolatile(owner, staticOffset(owner, name));
    }

    /** Replaces a static field, even a final one. Code that is already compiled keeps the old value of a final one. */
    public static void replaceStaticField(Class<?> owner, String name, Object value) {
        UNSAFE.putReferenceVolatile(owner, staticOffset(owner, name), value);
    }

    /** HotSpot keeps static fields in the class object. */
    public static long staticOffset(Class<?> owner, String name) {
        try {
            return UNSAFE.staticFieldOffset(owner.getDeclaredField(name));
        } catch (NoSuchFieldException e) {
            throw lacks(owner.getName() + "." + name, e);
        }
    }

    /** An instance method, with every reference type erased to {@code Object}. */
    public static MethodHandle method(Class<?> owner, String name, Class<?> result, Class<?>... parameters) {
        try {
            return erased(lookupIn(owner).findVirtual(owner, name, MethodType.methodType(result, parameters)));
        } catch (ReflectiveOperationException e) {
            throw lacks(owner.getName() + "." + name, e);
        }
    }

    /** A static method, with every reference type erased to {@code Object}. */
    public static MethodHandle staticMethod(Class<?> owner, String name, Class<?> result, Class<?>... parameters) {
        UNSAFE.ensureClassInitialized(owner); // or the first call would replace the handle's form
        try {
            return erased(lookupIn(owner).findStatic(owner, name, MethodType.methodType(result, parameters)));
        } catch (ReflectiveOperationException e) {
            throw lacks(owner.getName() + "." + name, e);
        }
    }

    /** A constructor, with every reference type erased to {@code Object}. */
    public static MethodHandle constructor(Class<?> owner, Class<?>... parameters) {
        try {
            return erased(lookupIn(owner).findConstructor(owner, MethodType.methodType(void.class, parameters)));
        } catch (ReflectiveOperationException e) {
            throw lacks("the constructor of " + owner.getName(), e);
        }
    }

    /**
     * Loads a copy of one of our classes in which the JVM obeys its internal annotations, and returns an instance. The
     * JVM ignores those annotations on ordinary application classes.
     */
    public static Object privilegedInstance(Class<?> neighbour, String simpleName) {
        try (InputStream in = neighbour.getResourceAsStream(simpleName.concat(".class"))) {
            byte[] code = Objects.requireNonNull(in, simpleName).readAllBytes();
            return hiddenInstance(
                    neighbour, neighbour.getPackageName().concat(".").concat(simpleName), code, null);
        } catch (IOException e) {
            throw new UnsupportedJvmError("gosched cannot load its class " + simpleName, e);
        }
    }

    /** Defines a hidden class beside another, and makes a {@linkplain #blankInstance blank instance} of it. */
    public static Object hiddenInstance(Class<?> neighbour, String name, byte[] code, @Nullable Object classData) {
        return blankInstance(LANG.defineClass(
                neighbour.getClassLoader(), neighbour, name, code, null, true, PRIVILEGED_HIDDEN_CLASS, classData));
    }

    /** An instance for which no constructor has run. */
    public static Object blankInstance(Class<?> type) {
        try {
            return UNSAFE.allocateInstance(type);
        } catch (InstantiationException e) {
            throw new IllegalArgumentException(e);
        }
    }

    /** A method of one of our own objects, bound to it. */
    public static MethodHandle bound(
            MethodHandles.Lookup lookup, Object target, String name, Class<?> result, Class<?>... parameters) {
        try {
            return lookup.bind(target, name, MethodType.methodType(result, parameters));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(name, e);
        }
    }

    /** Converts the {@code Throwable} that a method handle declares. The methods that we call throw nothing checked. */
    public static RuntimeException unchecked(Throwable failure) {
        if (failure instanceof Error error) throw error;
        return failure instanceof RuntimeException exception ? exception : new IllegalStateException(failure);
    }

    public static UnsupportedJvmError lacks(String what, @Nullable Throwable cause) {
        return new UnsupportedJvmError(
                "gosched cannot drive " + System.getProperty("java.vm.name") + " " + Runtime.version() + ": it lacks "
                        + what + ". Use a HotSpot build of " + Release.SUPPORTED,
                cause);
    }

    private static MethodHandles.Lookup lookupIn(Class<?> owner) throws IllegalAccessException {
        LANG.addOpens(owner.getModule(), owner.getPackageName(), Jdk.class.getModule());
        return MethodHandles.privateLookupIn(owner, MethodHandles.lookup());
    }

    /** Retypes a new handle in place. {@code asType} would generate a class of casts for each, which slows start-up. */
    private static MethodHandle erased(MethodHandle handle) {
        MethodHandle own = handle.asFixedArity();
        UNSAFE.putReferenceVolatile(
                own, offset(MethodHandle.class, "type"), own.type().erase());
        FixedForms.fix(own);
        return own;
    }
}
