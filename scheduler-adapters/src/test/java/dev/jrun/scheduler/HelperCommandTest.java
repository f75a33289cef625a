package dev.jrun.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Processes;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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

    @Test
    void commandThatHangsEndsAtTheLimitAndItsStartIsNoAnswer(@TempDir Path directory) {
        assertThatThrownBy(() -> answerBesideChild(directory, "wait", Duration.ofSeconds(1)))
                .hasRootCauseMessage("it did not finish within 1 s");
    }

    @Test
    void answerComesAlthoughAChildKeepsTheStream(@TempDir Path directory) throws Exception {
        assertThat(answerBesideChild(directory, "/bin/sleep 0.1", Duration.ofSeconds(60)))
                .isEqualTo("n1\n");
    }

    /** The child lives until the test's directory is removed. */
    private static String answerBesideChild(Path directory, String lastCommand, Duration limit) throws Exception {
        String script = "echo n1; while [ -d \"$0\" ]; do /bin/sleep 0.05; done 2>&- & " + lastCommand;
        var answer = new FutureTask<>(
                () -> HelperCommand.outputOf(List.of("sh", "-c", script, directory.toString()), Map.of(), limit));
        new Thread(answer).start();
        return answer.get(20, TimeUnit.SECONDS);
    }
}
