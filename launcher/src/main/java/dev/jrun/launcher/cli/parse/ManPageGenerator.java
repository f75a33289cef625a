package dev.jrun.launcher.cli.parse;

import static java.util.stream.Collectors.joining;

import dev.jrun.launcher.base.text.Format;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** The installer's tool that fills in the manual page and the shells' completions from the table of options. */
public final class ManPageGenerator {
    /** For the options whose label doesn't tell what their value is. */
    private static final Map<Option, String> KINDS = Map.of(
            Option.HOST_LIST,
            "host",
            Option.EXCLUDE,
            "host",
            Option.CPU_BIND,
            "depth thread core numa socket none",
            Option.LAUNCH_METHOD,
            "auto ring ssh jsch rsh slurm lsf pbs sge flux local",
            Option.BIND_TO,
            "none hwthread core l1cache l2cache l3cache numa socket",
            Option.MAP_BY,
            "slot node seq hwthread core l1cache l2cache l3cache numa socket",
            Option.RANK_BY,
            "slot node fill span",
            Option.DIALECT,
            "jrun openmpi4 openmpi5 hydra intel");

    private static final String INDENT = "\n        ";

    private ManPageGenerator() {}

    /** Takes the directory of the templates, and the installation's {@code share} directory. */
    public static void main(String[] arguments) throws IOException {
        Path templates = Path.of(arguments[0]);
        Path share = Path.of(arguments[1]);
        write(
                share.resolve("man/man1/jrun.1"),
                Files.readString(templates.resolve("jrun.1"))
                        .replace("@DATE@", LocalDate.now(ZoneOffset.UTC).toString())
                        .replace("@VERSION@", Help.version().lines().findFirst().orElseThrow())
                        .replace(
                                "@OPTIONS@",
                                Stream.of(OptionGroup.values())
                                        .map(ManPageGenerator::section)
                                        .collect(joining("\n"))));
        write(share.resolve("bash-completion/completions/jrun"), completion(templates.resolve("completion.bash")));
        write(share.resolve("zsh/site-functions/_jrun"), completion(templates.resolve("completion.zsh")));
    }

    private static void write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }

    private static String section(OptionGroup group) {
        return ".SS " + group.heading() + "\n"
                + Stream.of(Option.values())
                        .filter(option -> option.group() == group)
                        .map(ManPageGenerator::paragraph)
                        .collect(joining("\n"));
    }

    private static String paragraph(Option option) {
        return ".TP\n"
                + option.spellings().stream()
                        .map(word -> "\\fB" + roff(word) + "\\fR")
                        .collect(joining(", "))
                + option.valueLabels().stream()
                        .map(word -> " \\fI" + roff(word) + "\\fR")
                        .collect(joining())
                + "\n\\&" + roff(option.description());
    }

    private static String roff(String text) {
        return text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq");
    }

    private static String completion(Path template) throws IOException {
        List<Option> offered = Stream.of(Option.values())
                .filter(option -> option.group().takesEffect())
                .toList();
        return Files.readString(template)
                .replace("@TOPICS@", String.join(" ", Help.topics()))
                .replace(
                        "# @VALUES@",
                        Stream.of(Option.values())
                                .filter(option -> !option.valueLabels().isEmpty())
                                .map(ManPageGenerator::valuesCase)
                                .collect(joining(INDENT)))
                .replace(
                        "@SPELLINGS@",
                        offered.stream()
                                .flatMap(option -> option.spellings().stream())
                                .collect(joining(" ")))
                .replace(
                        "# @DESCRIPTIONS@",
                        offered.stream()
                                .flatMap(option -> option.spellings().stream()
                                        .map(word -> Format.quotedForShell(word + ":" + option.description())))
                                .collect(joining("\n    ")));
    }

    private static String valuesCase(Option option) {
        return option.spellings().stream().map(Option::withoutDashes).collect(joining(" | "))
                + option.valueLabels().stream()
                        .map(label -> Format.quotedForShell(kindOf(option, label)))
                        .collect(joining(" ", ") pending=(", ") ;;"));
    }

    /** A label's words in lower case are the choices themselves. */
    private static String kindOf(Option option, String label) {
        if (KINDS.containsKey(option)) {
            return KINDS.get(option);
        }
        String choices = Stream.of(label.split("\\|"))
                .filter(word -> word.equals(word.toLowerCase(Locale.ROOT)))
                .collect(joining(" "));
        if (label.startsWith("FILE")) {
            return "file";
        } else if (label.startsWith("DIR")) {
            return "directory";
        }
        return label.equals("PROGRAM") ? "command" : choices.isEmpty() ? "text" : choices;
    }
}
