package dev.gosched.servers.spring;

import org.springframework.context.annotation.Profile;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Counters in PostgreSQL, reached through HikariCP. */
@RestController
@Profile("database")
class Counters {
    private final JdbcClient database;

    Counters(JdbcClient database) {
        this.database = database;
        database.sql("create table if not exists counter (name text primary key, total bigint not null)")
                .update();
    }

    @PostMapping("/counters/{name}")
    String increment(@PathVariable String name) {
        return database.sql("""
                        insert into counter values (?, 1)
                        on conflict (name) do update set total = counter.total + 1 returning total
                        """).param(name).query(String.class).single();
    }
}
