package dev.gosched.servers.jetty;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.NoSuchElementException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.RedisClient;

/**
 * Numbered texts. Redis gives out the numbers, both Redis and SQLite keep each text, and Caffeine caches SQLite's.
 * Redis is on loopback, and the environment gives {@code REDIS_PORT} and {@code REDIS_PASSWORD}.
 */
final class Notes {
    private static final Logger LOG = LoggerFactory.getLogger(Notes.class);
    private static final int REDIS_TIMEOUT_MILLIS = 30_000;

    /** Small, so that reads both hit and miss, and entries are evicted all the time. */
    private static final int CACHED = 32;

    private final RedisClient redis = RedisClient.builder()
            .hostAndPort("127.0.0.1", Integer.parseInt(System.getenv("REDIS_PORT")))
            .clientConfig(DefaultJedisClientConfig.builder()
                    .password(System.getenv("REDIS_PASSWORD"))
                    .timeoutMillis(REDIS_TIMEOUT_MILLIS)
                    .build())
            .build();
    private final LoadingCache<Long, String> cache =
            Caffeine.newBuilder().maximumSize(CACHED).build(this::select);
    private final Connection sqlite;

    /** The Redis hash of this database's notes, so that one Redis can serve many databases. */
    private final String key;

    Notes(Path database) throws SQLException {
        key = database.toAbsolutePath().toString();
        sqlite = DriverManager.getConnection("jdbc:sqlite:" + database + "?synchronous=off&journal_mode=memory");
        try (var statement = sqlite.createStatement()) {
            statement.execute("create table if not exists notes (id integer primary key, text text not null)");
        }
    }

    /** Stores and logs a text, and returns its number. Numbers count up from 1. */
    long add(String text) throws SQLException {
        // The logged text comes from a thread-local, which has to follow the thread through every wait below.
        try (var _ = MDC.putCloseable("text", text)) {
            long id = redis.hincrBy(key, "last", 1);
            insert(id, text);
            redis.hset(key, Long.toString(id), text);
            LOG.info("{}", id);
            return id;
        }
    }

    String fromRedis(long id) {
        return redis.hget(key, Long.toString(id));
    }

    String fromSqlite(long id) {
        return cache.get(id);
    }

    private synchronized void insert(long id, String text) throws SQLException {
        try (var statement = sqlite.prepareStatement("insert into notes values (?, ?)")) {
            statement.setLong(1, id);
            statement.setString(2, text);
            statement.executeUpdate();
        }
    }

    private synchronized String select(long id) throws SQLException {
        try (var statement = sqlite.prepareStatement("select text from notes where id = ?")) {
            statement.setLong(1, id);
            try (var rows = statement.executeQuery()) {
                if (!rows.next()) {
                    throw new NoSuchElementException("There is no note " + id);
                }
                return rows.getString(1);
            }
        }
    }
}
