package dev.jrun.it.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/**
 * The tests of this {@link ProductTest}, and those that it inherits, run on a cluster that has a {@link StandingRing}.
 * One fails if a job of its launches cold.
 */
@Tag("warm")
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface Warm {}
