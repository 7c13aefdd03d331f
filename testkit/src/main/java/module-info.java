/** Runs a test in virtual time, under many interleavings, and replays the one that fails. */
module dev.gosched.testkit {
    requires transitive dev.gosched;
    requires static transitive org.junit.jupiter.api;
    requires java.instrument;
    requires net.bytebuddy.agent;

    exports dev.gosched.testkit;

    opens dev.gosched.testkit to
            org.junit.platform.commons;
}
