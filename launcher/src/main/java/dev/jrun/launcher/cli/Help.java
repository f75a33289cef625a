package dev.jrun.launcher.cli;

import dev.jrun.launcher.text.ByteText;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Help.Column;
import picocli.CommandLine.Help.Column.Overflow;
import picocli.CommandLine.Help.TextTable;

/** What jrun says about itself. A launch never loads this class. */
final class Help {
    static final String USAGE = "jrun [OPTION...] PROGRAM [ARGUMENT...] [: [OPTION...] PROGRAM ...]";

    private static final int WIDTH = 80;
    private static final int SPELLINGS_WIDTH = 28;

    private static final String INTRODUCTION = """

            Starts a parallel program on one host or many, and ends it cleanly.

              jrun -np 4 ./app
              jrun -np 16 -host a,b -x OMP_NUM_THREADS=2 ./app input.dat
              jrun -hostfile hosts -np 1 ./master : -np 8 ./worker

            Any option takes one dash or two, and its value after a space or '='. Options
            end at the program's name, or at '--'. A lone ':' begins the next program.
            """;

    private Help() {}

    static String text() {
        var text = new StringBuilder("Usage: " + USAGE + "\n" + INTRODUCTION);
        for (Topic topic : Topic.values()) {
            TextTable table = TextTable.forColumns(
                    CommandLine.Help.defaultColorScheme(Ansi.OFF),
                    new Column(SPELLINGS_WIDTH, 2, Overflow.SPAN),
                    new Column(WIDTH - SPELLINGS_WIDTH, 1, Overflow.WRAP));
            table.indentWrappedLines = 0;
            for (Option option : Option.values()) {
                if (option.topic() == topic) {
                    String synopsis =
                            String.join(", ", option.spellings()) + " " + String.join(" ", option.valueLabels());
                    table.addRowValues(synopsis.strip(), option.description());
                }
            }
            text.append('\n').append(topic.heading()).append(":\n").append(table);
        }
        return text.toString();
    }

    /** The build writes the version into the resource. */
    static String version() {
        try (InputStream resource = Objects.requireNonNull(Help.class.getResourceAsStream("version.txt"))) {
            return ByteText.of(resource.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
