package dev.gosched.testkit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a JUnit test, or each test of a class, as the body of a {@link Simulation}.
 *
 * <p>Each seed gets a new instance of the class, and runs the {@code @BeforeEach} and {@code @AfterEach} methods, all inside
 * the simulation. The seeds share the test's arguments, and fields that an extension has injected. A {@code @TestFactory}
 * is refused.
 */
@Documented
@Inherited
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(SimulationExtension.class)
public @interface Simulated {
    /** How many seeds to try; see {@link Simulation#ofSeeds}. */
    int seeds() default 100;

    /** The only seed to try, in order to replay a failure. */
    int seed() default Simulation.ANY_SEED;

    /** The limit on the real time of each seed. */
    int timeoutSeconds() default Simulation.DEFAULT_TIMEOUT_SECONDS;

    /** Whether to look for data races too; see {@link Simulation#withPlainFields}. */
    boolean plainFields() default true;
}
