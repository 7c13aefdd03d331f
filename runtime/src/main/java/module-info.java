/** Go's G-M-P scheduler for the JVM. Run with {@code --add-opens java.base/java.lang=dev.gosched}. */
@SuppressWarnings("module") // the test kit is compiled later
module dev.gosched {
    requires static org.jspecify; // not transitive, or every module that reads this one would need it to compile
    requires static com.google.errorprone.annotations;
    requires static java.instrument;
    requires static jdk.jfr;
    requires static jdk.net;
    requires java.management;

    exports dev.gosched;
    exports dev.gosched.diag;
    exports dev.gosched.sync;
    exports dev.gosched.agent to
            java.instrument;
    exports dev.gosched.internal.jvm to
            dev.gosched.testkit;
    exports dev.gosched.internal.text to
            dev.gosched.testkit;
    exports dev.gosched.internal to
            dev.gosched.testkit;
    exports dev.gosched.internal.adopt to
            dev.gosched.testkit;
    exports dev.gosched.internal.jvm.threads to
            dev.gosched.testkit;
    exports dev.gosched.internal.group to
            dev.gosched.testkit;
    exports dev.gosched.internal.queue to
            dev.gosched.testkit;
    exports dev.gosched.internal.scope to
            dev.gosched.testkit;
    exports dev.gosched.internal.wait to
            dev.gosched.testkit;
    exports dev.gosched.internal.sched to
            dev.gosched.testkit;

    uses dev.gosched.diag.DiagnosticsProvider;

    provides dev.gosched.diag.DiagnosticsProvider with
            dev.gosched.internal.Assembly.Diagnosis;
}
