package dev.jrun.launcher.cli;

import dev.jrun.launcher.job.LaunchException;
import java.util.ArrayList;
import java.util.List;
import java.util.Stack;
import picocli.CommandLine;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParameterException;

/**
 * Splits a command line into options and programs, and judges no value. Picocli finds the options. Their values and the
 * programs' arguments come off its stack untouched, so that one which looks like an option stays what it is.
 */
@SuppressWarnings("JdkObsolete") // Picocli's interface has a Stack.
final class Parser implements IParameterConsumer {
    static final int MAX_PROGRAMS = 10_000;

    private static final String NEXT_PROGRAM = ":";
    private static final String END_OF_OPTIONS = "--";

    static {
        // Or Picocli loads java.sql, java.time and Groovy by reflection. It offers no other switch.
        System.setProperty("picocli.converters.excludes", ".*");
        System.setProperty("picocli.disable.closures", "true");
    }

    /** The job's options, and at least one segment. */
    record Parsed(GivenOptions options, List<Segment> segments) {}

    private final List<String> words;
    private final List<Given> jobOptions = new ArrayList<>();
    private final List<Given> programOptions = new ArrayList<>();
    private final List<Segment> segments = new ArrayList<>();
    private int wordsRead;
    private boolean awaitsProgram = true;

    private Parser(List<String> words) {
        this.words = words;
    }

    static Parsed parse(List<String> words) {
        var parser = new Parser(words);
        try {
            new CommandLine(parser.model()).parseArgs(words.toArray(new String[0]));
        } catch (ParameterException e) {
            throw e.getCause() instanceof LaunchException refusal ? refusal : e;
        }
        if (parser.awaitsProgram) {
            parser.endSegment(List.of());
        }
        return new Parsed(new GivenOptions(parser.jobOptions), parser.segments);
    }

    /** Each option in the model costs start-up time, so it has only those that the words might name. */
    private CommandSpec model() {
        CommandSpec model = CommandSpec.create().interpolateVariables(false);
        model.parser()
                .expandAtFiles(false)
                .trimQuotes(false)
                .posixClusteredShortOptionsAllowed(false)
                .unmatchedOptionsArePositionalParams(true)
                // Picocli's would end the options of later programs too. No argument can hold a NUL.
                .endOfOptionsDelimiter("\0");
        for (String word : words) {
            String spelling = spellingIn(word);
            if (Option.spelled(spelling) != null && !model.optionsMap().containsKey(spelling)) {
                model.addOption(OptionSpec.builder(spelling)
                        .arity("0")
                        .parameterConsumer(this)
                        .build());
            }
        }
        return model.addPositional(PositionalParamSpec.builder()
                .index("0..*")
                .arity("0..*")
                .parameterConsumer(this)
                .build());
    }

    private static String spellingIn(String word) {
        int equals = word.indexOf('=');
        return equals < 0 ? word : word.substring(0, equals);
    }

    @Override
    public void consumeParameters(Stack<String> rest, ArgSpec matched, CommandSpec model) {
        String word = words.get(wordsRead);
        Option option = Option.spelled(spellingIn(word));
        if (option == null) {
            readProgram(rest);
        } else {
            readOption(option, word, rest);
        }
        wordsRead = words.size() - rest.size();
    }

    /** Picocli has put the value of {@code -name=value} on top of the rest. */
    private void readOption(Option option, String word, Stack<String> rest) {
        String spelling = spellingIn(word);
        List<String> labels = option.valueLabels();
        if (labels.isEmpty() && !spelling.equals(word)) {
            throw new LaunchException(
                    spelling + " takes no value, but was given as '" + word + "'", "Write it as " + spelling + ".");
        }
        if (rest.size() < labels.size()) {
            throw new LaunchException(
                    spelling + " needs a value", "Write it as " + spelling + " " + String.join(" ", labels) + ".");
        }
        var values = new ArrayList<String>();
        while (values.size() < labels.size()) {
            values.add(rest.pop());
        }
        (option.topic().isPerProgram() ? programOptions : jobOptions).add(new Given(option, spelling, values));
    }

    private void readProgram(Stack<String> rest) {
        if (rest.peek().equals(END_OF_OPTIONS)) {
            rest.pop();
        } else if (rest.peek().startsWith("-")) {
            throw UnknownOption.refusal(spellingIn(rest.peek()));
        }
        var command = new ArrayList<String>();
        while (!rest.isEmpty() && !rest.peek().equals(NEXT_PROGRAM)) {
            command.add(rest.pop());
        }
        endSegment(command);
        awaitsProgram = !rest.isEmpty();
        if (awaitsProgram) {
            rest.pop();
        }
    }

    private void endSegment(List<String> command) {
        if (segments.size() == MAX_PROGRAMS) {
            throw new LaunchException(
                    "the job has more than " + MAX_PROGRAMS + " programs, which is jrun's limit",
                    "Start one script that chooses its program by $JRUN_RANK.");
        }
        segments.add(new Segment(new GivenOptions(List.copyOf(programOptions)), List.copyOf(command)));
        programOptions.clear();
    }
}
