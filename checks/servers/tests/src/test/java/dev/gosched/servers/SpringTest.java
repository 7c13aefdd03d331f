package dev.gosched.servers;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;

class SpringTest extends ServerTest {
    /** Many more than HikariCP has connections. */
    private static final int REQUESTS = 100;

    SpringTest() {
        super("spring", "--spring.profiles.active=database");
    }

    @BeforeAll
    static void requireTheDatabase() {
        assertThat(System.getenv("SPRING_DATASOURCE_URL"))
                .withFailMessage("Run these tests with checks/servers/test, which starts PostgreSQL")
                .isNotNull();
    }

    @Override
    void serveOrdinaryRequests() {
        super.serveOrdinaryRequests();
        assertThat(many(REQUESTS, "POST", "/counters/" + UUID.randomUUID()))
                .containsExactlyInAnyOrderElementsOf(IntStream.rangeClosed(1, REQUESTS)
                        .mapToObj(Integer::toString)
                        .toList());
    }
}
