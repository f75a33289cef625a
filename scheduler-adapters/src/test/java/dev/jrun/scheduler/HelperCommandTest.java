package dev.jrun.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Processes;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class HelperCommandTest {
    @Test
    void answerComesWhileLongLivedChildrenStart() throws Exception {
        Descriptors.Pair pipe = Descriptors.pipe();
        var cat = new Processes.Command(
                "/bin/cat", List.of("cat"), List.of(), List.of(pipe.reader()), false, "", 1024, List.of());
        try {
            for (int round = 0; round < 10; round++) {
                var answer = new FutureTask<>(
                        () -> HelperCommand.outputOf(List.of("echo", "yes"), Map.of(), Duration.ofSeconds(60)));
                new Thread(answer).start();
                for (int children = 0; children < 20 && !answer.isDone(); children++) {
                    Processes.spawn(cat);
                }

                assertThat(answer.get(20, TimeUnit.SECONDS)).isEqualTo("yes\n");
            }
        } finally {
            pipe.close();
        }
    }
}
