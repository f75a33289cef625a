package dev.jrun.it.harness;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Test classes run side by side, each in one of a few JVMs. Those with this mark keep the CPUs busy, or have limits
 * that busy CPUs would break, so no two of them run together.
 */
@Inherited
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(OneAtATime.Turn.class)
public @interface OneAtATime {
    /** Holds a file's lock until the class has run, when JUnit closes what is in its store. */
    final class Turn implements BeforeAllCallback {
        @Override
        public void beforeAll(ExtensionContext context) throws IOException {
            FileChannel file = FileChannel.open(Path.of("target", "one-at-a-time.lock"), CREATE, WRITE);
            context.getStore(ExtensionContext.Namespace.create(Turn.class)).put("lock", file);
            file.lock();
        }
    }
}
