package dev.gosched.internal.jvm;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import jdk.internal.misc.MethodFinder;

/** Starts a program in this JVM through the JDK's own launchers. */
public final class Programs {
    private static final int LAUNCH_MODE_JAR = 2;

    private Programs() {}

    /** Compiles and runs the file that the first argument names, as {@code java --source} does. */
    public static void launchSource(String[] fileAndArguments) throws Throwable {
        System.setProperty(
                "jdk.internal.javac.source", Integer.toString(Runtime.version().feature()));
        Class<?> launcher = Class.forName("com.sun.tools.javac.launcher.SourceLauncher");
        Jdk.staticMethod(launcher, "main", void.class, String[].class).invokeExact((Object) fileAndArguments);
    }

    /** Runs the jar that the first argument names, as {@code java -jar} does. It must be on the class path already. */
    public static void launchJar(String[] jarAndArguments) throws Throwable {
        String jar = jarAndArguments[0];
        // Programs read these to find their own jar.
        System.setProperty("java.class.path", jar);
        System.setProperty("sun.java.command", String.join(" ", jarAndArguments));

        // This also obeys the manifest's other attributes, and exits if the jar has no main method.
        Object loaded = Jdk.staticMethod(
                        Jdk.type("sun.launcher.LauncherHelper"),
                        "checkAndLoadMain",
                        Class.class,
                        boolean.class,
                        int.class,
                        String.class)
                .invokeExact(true, LAUNCH_MODE_JAR, (Object) jar);
        try {
            callMain((Class<?>) loaded, Arrays.copyOfRange(jarAndArguments, 1, jarAndArguments.length));
        } catch (InvocationTargetException failure) {
            throw failure.getCause();
        }
    }

    private static void callMain(Class<?> type, String[] arguments) throws ReflectiveOperationException {
        Jdk.UNSAFE.ensureClassInitialized(type);
        Method main = MethodFinder.findMainMethod(type);
        main.setAccessible(true);
        Object receiver = null;
        if (!Modifier.isStatic(main.getModifiers())) {
            var constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            receiver = constructor.newInstance();
        }
        main.invoke(receiver, main.getParameterCount() == 0 ? new Object[0] : new Object[] {arguments});
    }
}
