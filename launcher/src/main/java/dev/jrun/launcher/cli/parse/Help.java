package dev.jrun.launcher.cli.parse;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.posix.ByteText;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Help.Column;
import picocli.CommandLine.Help.Column.Overflow;
import picocli.CommandLine.Help.TextTable;

/** What jrun says about itself. A launch never loads this class. */
public final class Help {
    public static final String USAGE = "jrun [OPTION...] PROGRAM [ARGUMENT...] [: [OPTION...] PROGRAM ...]";

    private static final int WIDTH = 80;
    private static final int SPELLINGS_WIDTH = 28;

    private static final String INTRODUCTION = """

            Starts a parallel program on one host or many, and ends it cleanly.

              jrun -np 4 ./app
              jrun -np 16 -host a,b -x OMP_NUM_THREADS=2 ./app input.dat
              jrun -hostfile hosts -np 1 ./master : -np 8 ./worker
              jrun +p16 ++nodelist hosts ./namd3 input.conf

            Any option takes one dash or two, and its value after a space or '='. Options
            end at the program's name, or at '--'. A lone ':' begins the next program.
            The options of Open MPI, Hydra, Intel MPI and mpd may be mixed.

            """;

    private static final String SUBCOMMANDS = """
        Subcommands, as the first word only. Each takes --help.
          jrun doctor [PROGRAM]     Check hosts, their fabric and a program.
          jrun ps, jrun top [JOB]   List your jobs, or watch one job's ranks.
          jrun stacks [JOB]         Show where a job's ranks are.
          jrun debug JOB RANK       Attach gdb to a rank.
          jrun kill JOB             End a job, and wait until it has ended.
          jrun diff RECORD RECORD   Show what differs between two recorded runs.
          jrun sweep FILE           Run many jobs, as many at once as fit.
          jrun ring COMMAND         Keep jrun running on hosts, so jobs start at once.
        """;

    private static final String EXAMPLES = """
        Starts a parallel program on one host or many, and ends it cleanly.

          jrun -np 16 -host a,b -x OMP_NUM_THREADS=2 ./app input.dat

        """;

    private static final List<Option> COMMON = List.of(
            Option.RANKS,
            Option.HOST_LIST,
            Option.HOST_FILE,
            Option.RANKS_PER_HOST,
            Option.EXPORT,
            Option.BIND_TO,
            Option.GPUS_PER_RANK,
            Option.LABEL,
            Option.FOLD,
            Option.TIMEOUT,
            Option.RESTART,
            Option.SUMMARY,
            Option.DRY_RUN,
            Option.VERBOSE,
            Option.VERSION);

    private Help() {}

    /**
     * With no topic, one screen.
     *
     * @throws LaunchException for an unknown topic
     */
    public static String on(String topic) {
        if (topic.isEmpty() || SubcommandParser.HELP.contains(topic) || topic.equals("help")) {
            return common();
        }
        if (topic.equalsIgnoreCase("all")) {
            return all();
        }
        for (HelpTopic known : HelpTopic.values()) {
            if (known.word().equalsIgnoreCase(topic)) {
                return known.introduction + "\n" + table(known.options(), false);
            }
        }
        Option option = Option.spelled(topic.startsWith("-") ? topic : "-" + topic);
        if (option != null) {
            return table(List.of(option), false);
        }
        String meant = Spelling.nearest(topic, topics());
        throw new LaunchException(
                "no help on " + Format.quoted(topic),
                (meant == null ? "" : "Did you mean " + meant + "? ") + "The topics are " + String.join(", ", topics())
                        + ".");
    }

    static List<String> topics() {
        return Stream.concat(Stream.of(HelpTopic.values()).map(HelpTopic::word), Stream.of("all"))
                .toList();
    }

    private static String common() {
        String more = "jrun help TOPIC tells more: " + String.join(", ", topics()) + ". --help=all lists every option.";
        return "Usage: " + USAGE + "\n" + EXAMPLES + table(COMMON, true) + "\n" + SUBCOMMANDS + "\n"
                + String.join("\n", Format.wrapped(more, WIDTH)) + "\n";
    }

    private static String all() {
        var text = new StringBuilder("Usage: " + USAGE + "\n" + INTRODUCTION + SUBCOMMANDS);
        for (OptionGroup group : OptionGroup.values()) {
            List<Option> options = Stream.of(Option.values())
                    .filter(option -> option.group() == group)
                    .toList();
            text.append('\n').append(group.heading()).append(":\n");
            text.append(group.takesEffect() ? table(options, false) : paragraph(options));
        }
        return text.toString();
    }

    /** {@code brief} keeps each option's first spelling and first sentence. */
    private static String table(List<Option> options, boolean brief) {
        TextTable table = TextTable.forColumns(
                CommandLine.Help.defaultColorScheme(Ansi.OFF),
                new Column(SPELLINGS_WIDTH, 2, Overflow.SPAN),
                new Column(WIDTH - SPELLINGS_WIDTH, 1, Overflow.WRAP));
        table.indentWrappedLines = 0;
        for (Option option : options) {
            String synopsis = (brief ? option.spellings().getFirst() : String.join(", ", option.spellings())) + " "
                    + String.join(" ", option.valueLabels());
            table.addRowValues(
                    synopsis.strip(), brief ? option.description().split("(?<=\\.) ", 2)[0] : option.description());
        }
        return table.toString();
    }

    /** Lists the options' spellings, wrapped here because Picocli would break a line at their dashes. */
    private static String paragraph(List<Option> options) {
        var text = new StringBuilder(" ");
        for (Option option : options) {
            for (String spelling : option.spellings()) {
                boolean fits = text.length() - text.lastIndexOf("\n") + spelling.length() < WIDTH;
                text.append(fits ? " " : "\n  ").append(spelling);
            }
        }
        return text.append('\n').toString();
    }

    /** Under another launcher's defaults. It names no third launcher, whose command line a tool would then write. */
    public static String versionAs(String launcher) {
        return version().split("\n", 2)[0] + "\nIt has the command line and the defaults of " + launcher + ".\n";
    }

    /** The build writes the version into the resource. Horovod needs the words "Open MPI" there. */
    public static String version() {
        try (InputStream resource = Objects.requireNonNull(Help.class.getResourceAsStream("version.txt"))) {
            return ByteText.of(resource.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
