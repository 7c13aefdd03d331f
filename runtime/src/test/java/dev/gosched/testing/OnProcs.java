package dev.gosched.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Use in place of {@code @Test}: runs the test once for each number of Ps, and restores the number afterwards. The test
 * may declare an {@code int} parameter to be told the number.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@ExtendWith(ProcsExtension.class)
public @interface OnProcs {
    int[] value() default {1, 2, 8};
}
