package dev.gosched.servers;

class JettyTest extends ServerTest {
    JettyTest() {
        super("jetty");
    }
}
