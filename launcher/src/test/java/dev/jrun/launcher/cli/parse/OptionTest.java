package dev.jrun.launcher.cli.parse;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.launcher.cli.command.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OptionTest {
    private static final Path PAGE = Path.of("../docs/options.md");
    private static final String UPDATE = "jrun.updateDocs";

    private final Shell shell = new Shell();

    @Test
    void noTwoOptionsShareAName() {
        assertThat(Stream.of(Option.values())
                        .flatMap(option -> option.spellings().stream())
                        .map(Option::withoutDashes))
                .doesNotHaveDuplicates();
    }

    @Test
    void helpListsEveryOptionInEightyColumns() {
        String help = shell.printed("--help=all");

        assertThat(help.lines()).allMatch(line -> line.length() <= 80);
        for (Option option : Option.values()) {
            if (option.group().takesEffect()) {
                assertThat(help)
                        .contains(String.join(", ", option.spellings()))
                        .containsIgnoringWhitespaces(option.description());
            } else {
                assertThat(help.substring(help.indexOf(option.group().heading() + ":"))
                                .split("\\s+"))
                        .containsAll(option.spellings());
            }
        }
    }

    @Test
    void shortHelpFitsOneScreenAndLeadsToEveryTopic() {
        String help = shell.printed("-np four -h");

        assertThat(help.lines()).hasSizeLessThanOrEqualTo(50).allMatch(line -> line.length() <= 80);
        assertThat(help)
                .contains("-np N", "--restart N", "--summary", "--help=all")
                .contains(Help.topics());
        for (HelpTopic topic : HelpTopic.values()) {
            assertThat(shell.printed("--help=" + topic.word()).lines()).allMatch(line -> line.length() <= 80);
            assertThat(Help.on(topic.word()))
                    .containsIgnoringWhitespaces(topic.options().getLast().description());
        }
        assertThat(shell.refusal("--help=bindng").hint()).startsWith("Did you mean binding?");
    }

    @Test
    void refusedOptionsGiveTheirReasonAndWarnedOnesAWarning() {
        for (Option option : Option.values()) {
            for (String spelling : option.spellings()) {
                String line = spelling + " value".repeat(option.valueLabels().size()) + " app";
                switch (option.group()) {
                    case REFUSED -> assertThat(shell.refusal(line).hint()).isEqualTo(option.description());
                    case WARNED ->
                        assertThat(shell.request(line).warnings())
                                .containsExactly(spelling + " has no effect: " + option.description());
                    case NEEDLESS ->
                        assertThat(shell.job(line)).usingRecursiveComparison().isEqualTo(shell.job("app"));
                    default -> {}
                }
            }
        }
    }

    @Test
    void versionComesFromTheBuild() {
        assertThat(shell.printed("--version"))
                .matches("jrun \\d+\\.\\d+\\.\\d+\\S*\n.*accepts Open MPI's command line.*\n");
    }

    @Test
    void documentedOptionsAreCurrent() throws IOException {
        String page = Files.readString(PAGE);
        int start = page.indexOf('\n', page.indexOf(UPDATE)) + 1;
        int end = page.indexOf("\n<!-- End of the generated part.");
        String tables = Stream.of(OptionGroup.values()).map(OptionTest::table).collect(joining());
        if (Boolean.getBoolean(UPDATE)) {
            Files.writeString(PAGE, page.substring(0, start) + tables + page.substring(end));
            return;
        }
        assertThat(page.substring(start, end)).as("run with -D%s=true", UPDATE).isEqualTo(tables);
    }

    private static String table(OptionGroup group) {
        return "\n### " + group.heading() + "\n\n| Option | Value | Meaning |\n|---|---|---|\n"
                + Stream.of(Option.values())
                        .filter(option -> option.group() == group)
                        .map(OptionTest::row)
                        .collect(joining());
    }

    private static String row(Option option) {
        return Stream.of(
                        option.spellings().stream().map(OptionTest::code).collect(joining(", ")),
                        option.valueLabels().stream().map(OptionTest::code).collect(joining(" ")),
                        option.description().replaceAll("[*<\\[]", "\\\\$0"))
                .map(cell -> cell.replace("|", "\\|"))
                .collect(joining(" | ", "| ", " |\n"));
    }

    private static String code(String text) {
        return "`" + text + "`";
    }
}
