package dev.jrun.it.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/** A test that a {@link Warm} subclass leaves out. The pom does that by the two tags, so it doesn't count as skipped. */
@Tag("cold-only")
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface ColdOnly {
    /** Why. */
    String value();
}
