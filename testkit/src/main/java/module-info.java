/** Runs a test in virtual time, under many interleavings, and replays the one that fails. */
module dev.gosched.testkit {
    requires transitive dev.gosched;
    requires static org.jspecify;
    requires static org.junit.jupiter.api;
    requires java.instrument;
    requires net.bytebuddy.agent;

    exports dev.gosched.testkit;

    opens dev.gosched.testkit to
            org.junit.platform.commons;
}
