package dev.gosched.internal.jvm;

/** The JDK's launcher of source files, which {@code java File.java} calls. */
public final class SourceFiles {
    private SourceFiles() {}

    /** Compiles and runs the file that the first argument names, as {@code java --source} does. */
    public static void launch(String[] fileAndArguments) throws Throwable {
        System.setProperty(
                "jdk.internal.javac.source", Integer.toString(Runtime.version().feature()));
        Class<?> launcher = Class.forName("com.sun.tools.javac.launcher.SourceLauncher");
        Jdk.staticMethod(launcher, "main", void.class, String[].class).invokeExact((Object) fileAndArguments);
    }
}
