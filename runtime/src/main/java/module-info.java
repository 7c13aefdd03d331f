/** Go's G-M-P scheduler for the JVM. Run with {@code --add-opens java.base/java.lang=dev.gosched}. */
module dev.gosched {
    requires static transitive org.jspecify;
    requires static java.instrument;
    requires java.management;

    exports dev.gosched;
    exports dev.gosched.sync;
}
