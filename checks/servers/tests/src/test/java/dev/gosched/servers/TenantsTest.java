package dev.gosched.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The filter of {@code examples/servlet}, on Jetty. */
class TenantsTest extends ServerTest {
    private static final String WORK = "/busy?steps=20000000&tenant=";

    TenantsTest() {
        super("tenants");
        addJvmOption("-Dtenants=flood,quiet");
    }

    /** Without groups, the other tenant's long requests would wait behind the endless ones. */
    @Test
    void aFloodLeavesOtherTenantsTheirShareAndHealthChecksAnswered() {
        var flood = IntStream.range(0, 200)
                .mapToObj(_ -> send("GET", "/busy?tenant=flood&steps=" + Long.MAX_VALUE))
                .toList();
        while (cpuTimeOf("tenant-flood") < 100_000_000) {
            assertThat(flood).noneMatch(CompletableFuture::isDone);
        }
        assertThat(many(20, "GET", "/health")).containsOnly("hello");

        long floodBefore = cpuTimeOf("tenant-flood");
        many(2, "GET", "/busy?tenant=quiet&steps=200000000");

        assertThat(cpuTimeOf("tenant-flood") - floodBefore).isLessThan(4 * cpuTimeOf("tenant-quiet"));
        assertThat(cpuTimeOf("health")).isPositive();
    }

    @Test
    void unknownTenantsShareOneGroup() {
        List.of("mallory", "trudy").forEach(name -> many(1, "GET", WORK + name));
        many(1, "GET", WORK + "quiet");

        assertThat(cpuTimeOf("tenant-mallory") + cpuTimeOf("tenant-trudy")).isZero();
        assertThat(cpuTimeOf("strangers")).isPositive();
        assertThat(cpuTimeOf("tenant-quiet")).isPositive();
    }

    @Test
    void aServletsCheckedFailureReachesTheServerUnwrapped() {
        assertThatThrownBy(() -> many(1, "GET", "/missing"))
                .hasMessageContaining("java.io.IOException: no such path")
                .hasMessageNotContaining("GoException");
    }

    private long cpuTimeOf(String group) {
        return Long.parseLong(send("GET", "/cpu?group=" + group).join());
    }
}
