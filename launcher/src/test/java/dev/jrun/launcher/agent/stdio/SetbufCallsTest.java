package dev.jrun.launcher.agent.stdio;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SetbufCallsTest {
    private static final boolean READS_THIS_PROCESSOR =
            System.getProperty("os.arch").equals("amd64");
    private static final String BY_LINE = "setvbuf(stdout, NULL, _IOLBF, 0);";
    private static final String NO_BUFFER = "setvbuf(stdout, NULL, _IONBF, 0);";

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"-O0", "-O2 -fno-plt -fPIC", "-O2 -s -no-pie -fcf-protection -Wl,-z,ibtplt"})
    void tellsAProgramThatKeepsStdoutsBufferFromOneThatMayNot(String flags) throws Exception {
        for (String calls : List.of(
                BY_LINE + "setvbuf(stderr, NULL, _IONBF, 0);",
                "setbuf(fopen(argv[1], \"w\"), NULL);",
                "setbuf(stderr, NULL); setvbuf(fopen(argv[1], \"w\"), NULL, _IOFBF, 65536);")) {
            assertThat(mayTurnOff(compile(calls, flags))).as(calls).isEqualTo(!READS_THIS_PROCESSOR);
        }
        for (String calls : List.of(
                "setvbuf(stderr, NULL, _IOLBF, 0);" + NO_BUFFER,
                "if (argc > 1) " + NO_BUFFER + " else " + BY_LINE,
                BY_LINE + "setvbuf(stdout, NULL, argc, 0);",
                "setbuf(stderr, NULL); setbuf(stdout, NULL);",
                "int (*volatile set)(FILE *, char *, int, size_t) = setvbuf; set(stdout, NULL, _IONBF, 0);")) {
            assertThat(mayTurnOff(compile(calls, flags))).as(calls).isTrue();
        }
    }

    @Test
    void unbufferedLogFileIsNotTakenForStdout() throws Exception {
        assertThat(mayTurnOff(compile("setbuf(fopen(argv[1], \"w\"), NULL); fflush(stdout);", "-O2")))
                .isEqualTo(!READS_THIS_PROCESSOR);
    }

    @Test
    void readsEveryCallOfAProgramThatIsLongerThanABlock() throws Exception {
        String many =
                "setvbuf(stdout, NULL, _IOLBF, 0); __asm__(\".skip 240 * 1024 - 1000, 0x90\");" + BY_LINE.repeat(60);

        assertThat(mayTurnOff(compile(many, "-O0"))).isEqualTo(!READS_THIS_PROCESSOR);
        assertThat(mayTurnOff(compile(many + NO_BUFFER, "-O0"))).isTrue();
    }

    @Test
    void fileThatCannotBeReadMayDoAnything() {
        assertThat(mayTurnOff(directory.resolve("missing"))).isTrue();
    }

    private static boolean mayTurnOff(Path program) {
        return SetbufCalls.mayTurnBufferingOff(program.toString());
    }

    private Path compile(String calls, String flags) throws IOException, InterruptedException {
        Path source = Files.writeString(
                directory.resolve("main.c"), "#include <stdio.h>\nint main(int argc, char **argv) {" + calls + "}\n");
        Path program = directory.resolve("main");
        var command = new ArrayList<>(List.of("cc", source.toString(), "-o", program.toString()));
        command.addAll(List.of(flags.split(" ")));
        assertThat(new ProcessBuilder(command).start().waitFor())
                .as("cc's status")
                .isZero();
        return program;
    }
}
