package dev.jrun.launcher.ring.sweep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jrun.launcher.cli.command.SweepArguments;
import dev.jrun.launcher.cli.parse.JobWords;
import dev.jrun.launcher.plan.job.Launches;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JournalTest {
    private static final String KEY = "172f1bd7-ad3e-332a-8e35-5bd74837dec4";

    /** As version 1 writes it. Every later release must read this. */
    private static final String VERSION_1 =
            "jrun-sweep-journal 1\n- 45a843d4-1cde-3cc5-af0a-0d36994554c6 2 -np 1 ./app b\n+ " + KEY
                    + " 1 -np 4 ./app a\n";

    @TempDir
    Path directory;

    private final Map<UUID, String> succeeded = new HashMap<>();

    private Journal open(String text) throws IOException {
        Files.writeString(directory.resolve(Journal.FILE), text);
        return Journal.open(directory.toString(), succeeded::put);
    }

    @Test
    void journalThatIsCutAnywhereOpensAndTakesFurtherTasks() throws IOException {
        var task = new Task(3, 0, new UUID(0, 3), _ -> JobWords.NONE, "");
        task.output = "3";
        for (int end = 0; end <= VERSION_1.indexOf('+'); end++) {
            try (Journal journal = open(VERSION_1.substring(0, end))) {
                journal.ended(journal.starting(task, "x"), true);
            }
            succeeded.clear();
            Journal.open(directory.toString(), succeeded::put).close();

            assertThat(succeeded).isEqualTo(Map.of(task.key, "3"));
        }
    }

    @Test
    void journalAsAnEditorSavesItGivesTheSame() throws IOException {
        for (String text : List.of(
                VERSION_1,
                VERSION_1.strip(),
                "\ufeff" + VERSION_1.replace("\n", "\r\n\r\n").replace(" ", "\t"),
                VERSION_1 + "# a note\n\0\0")) {
            succeeded.clear();
            open(text).close();

            assertThat(succeeded).isEqualTo(Map.of(UUID.fromString(KEY), "1"));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "jrun-sweep-journal 2\\n|version 2",
                "my diary|not a journal",
                "jrun-sweep-journal 1\\n+ 12\\n|journal:2"
            })
    void otherFileIsRefusedAndLeftAlone(String text, String reason) {
        assertThatThrownBy(() -> open(text.translateEscapes())).hasMessageContaining(reason);

        assertThat(directory.resolve(Journal.FILE)).hasContent(text.translateEscapes());
    }

    /** A journal holds only keys, so a task must keep its key in every release. */
    @Test
    void keyOfATaskStaysTheSame() throws IOException {
        Files.writeString(directory.resolve("list"), "-x A=1\n-np 4 --timeout 5 ./o4 0.1 -\n");

        List<Task> tasks = new TaskList(
                        SweepArguments.parse(List.of(directory + "/list")), JobWords.NONE, Launches.CALLER)
                .tasks();

        assertThat(tasks.getFirst().key).hasToString(KEY);
    }

    @Test
    void tasksThatWriteOtherFilesDifferAndAReplacedOptionLeavesNoTrace() throws IOException {
        Files.writeString(
                directory.resolve("a"), "-wdir one\n-outfile a ./mc\n-wdir two\n-outfile b ./mc\n-outfile c ./mc\n");
        Files.writeString(directory.resolve("b"), "-wdir two\n-outfile c ./mc\n-outfile b ./mc\n");

        List<UUID> before = keysOf("a");

        assertThat(keysOf("b")).containsExactly(before.get(2), before.get(1));
    }

    private List<UUID> keysOf(String file) {
        return new TaskList(SweepArguments.parse(List.of(directory + "/" + file)), JobWords.NONE, Launches.CALLER)
                .tasks().stream().map(task -> task.key).toList();
    }
}
