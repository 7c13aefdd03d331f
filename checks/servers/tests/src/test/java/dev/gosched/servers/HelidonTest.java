package dev.gosched.servers;

class HelidonTest extends ServerTest {
    HelidonTest() {
        super("helidon");
    }
}
