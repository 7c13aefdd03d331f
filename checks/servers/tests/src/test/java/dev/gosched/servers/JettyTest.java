package dev.gosched.servers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JettyTest extends ServerTest {
    JettyTest() {
        super("jetty");
    }

    @Test
    void aLiveTraceLosesNoRequest(@TempDir Path directory) throws IOException {
        serveOrdinaryRequests();
        Path file = directory.resolve("trace.json");
        String gosched = Servers.HOME.resolve("bin/gosched").toString();
        Process trace = new ProcessBuilder(gosched, "trace", "-s", "2", "-o", file.toString(), Long.toString(pid()))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try {
            while (trace.isAlive()) serveOrdinaryRequests();
        } finally {
            trace.destroy();
        }

        assertThat(trace.exitValue()).isZero();
        assertThat(file).content().contains("\"then\":\"ended\"");
        serveOrdinaryRequests();
    }
}
