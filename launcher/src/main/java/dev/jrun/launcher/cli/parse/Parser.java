package dev.jrun.launcher.cli.parse;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.plan.job.CallerContext;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Splits a command line into options and programs, and checks no value. An option's value and a program's
 * arguments are taken as they are, so they may look like options.
 */
public final class Parser {
    public static final int MAX_PROGRAMS = 10_000;

    private static final String NEXT_PROGRAM = ":";
    private static final String END_OF_OPTIONS = "--";
    // Typographic dashes, as UTF-8 bytes. Web pages and word processors put them in place of an option's dashes.
    private static final String EN_DASH = "\u00e2\u0080\u0093";
    private static final String EM_DASH = "\u00e2\u0080\u0094";

    /** The job's options, and at least one program. */
    public record Parsed(ParsedOptions options, List<AppContext> apps) {
        public Parsed withOptions(List<ParsedOption> others) {
            return new Parsed(new ParsedOptions(others), apps);
        }

        /** Only Hydra takes {@code -NP} for {@code -np}, and the dialect is not known until the line is parsed. */
        public void checkCase() {
            UnknownOption.checkCase(options);
            for (AppContext app : apps) {
                UnknownOption.checkCase(app.options());
            }
        }

        public Parsed plus(ParsedOption ofJob) {
            var all = new ArrayList<>(options.inOrder());
            all.add(ofJob);
            return withOptions(all);
        }

        public Parsed withProgramOptions(int program, List<ParsedOption> others) {
            var all = new ArrayList<>(apps);
            all.set(program, apps.get(program).withOptions(others));
            return new Parsed(options, all);
        }
    }

    /** The arguments that have not been read. */
    private final Deque<String> rest;
    /** The file and line that the arguments are from, or empty. */
    private final String place;

    private final CallerContext caller;
    private final List<ParsedOption> jobOptions = new ArrayList<>();
    /** The options that stand with the program that is being read. */
    private final List<ParsedOption> typed = new ArrayList<>();

    private final List<AppContext> apps = new ArrayList<>();

    private boolean awaitsProgram = true;

    private Parser(List<String> arguments, String place, CallerContext caller) {
        rest = new ArrayDeque<>(arguments);
        this.place = place;
        this.caller = caller;
    }

    public static Parsed parse(List<String> arguments, CallerContext caller) {
        return parse(arguments, "", caller);
    }

    public static Parsed parse(ArgumentFile.Line line, CallerContext caller) {
        try {
            return parse(line.words(), line.place(), caller);
        } catch (LaunchException fault) {
            throw new LaunchException(line.place() + ": " + fault.message(), fault.hint());
        }
    }

    private static Parsed parse(List<String> arguments, String place, CallerContext caller) {
        var parser = new Parser(arguments, place, caller);
        while (!parser.rest.isEmpty()) {
            parser.readNext();
        }
        if (parser.awaitsProgram) {
            parser.endApp(List.of());
        }
        return new Parsed(new ParsedOptions(parser.jobOptions), parser.apps);
    }

    static String spellingIn(String argument) {
        int equals = argument.indexOf('=');
        return equals < 0 ? argument : argument.substring(0, equals);
    }

    private void readNext() {
        String argument = rest.getFirst();
        Option option = Option.inAnyCase(spellingIn(argument));
        if (argument.startsWith("+") && place.isEmpty()) {
            typed.add(CharmrunOptions.read(rest.pop(), rest::poll));
        } else if (option == null) {
            readProgram();
        } else {
            readOption(option, rest.pop());
        }
    }

    private void readOption(Option option, String argument) {
        String spelling = spellingIn(argument);
        if (!spelling.equals(argument)) {
            rest.push(argument.substring(spelling.length() + 1));
        }
        if (option.group() == OptionGroup.REFUSED) {
            throw new LaunchException(spelling + " is not supported", option.description());
        }
        if (option == Option.STDIN_OR_PRELOAD && (rest.isEmpty() || !choosesRanks(rest.getFirst()))) {
            if (!spelling.equals(argument)) {
                throw new LaunchException(spelling + " needs all, none or ranks after it", "Write it as -s all.");
            }
            // The dialect decides what this means.
            typed.add(new ParsedOption(option, spelling, List.of()));
            return;
        }
        if (isDebugFlag(argument, rest.peekFirst())) {
            typed.add(new ParsedOption(Option.OTHER_DAEMONS, spelling, List.of()));
            return;
        }
        List<String> labels = option.valueLabels();
        if (labels.isEmpty() && !spelling.equals(argument)) {
            throw new LaunchException(
                    spelling + " takes no value, but was given as '" + argument + "'", "Write it as " + spelling + ".");
        }
        List<String> values = readValues(option, spelling);
        if (option == Option.PATTERN) {
            values = List.of("ppr:" + values.getFirst());
        }
        Option meant = option == Option.HOST_FILE_OR_LIST
                ? fileOrList(values.getFirst(), caller)
                : option == Option.PATTERN ? Option.MAP_BY : option;
        typed.add(new ParsedOption(meant, place.isEmpty() ? spelling : spelling + " at " + place, values));
    }

    /** -d is Cray PALS's depth before a number, and otherwise Open MPI's --debug-devel. */
    private static boolean isDebugFlag(String argument, @Nullable String next) {
        return argument.equals("-d") && (next == null || !ParsedOption.isDigits(next));
    }

    /** How many of the arguments after this option are its values. {@code next} is the first of them, if any. */
    public static int valuesAfter(String argument, @Nullable String next) {
        Option option = Option.spelled(spellingIn(argument));
        if (option == null || isDebugFlag(argument, next)) {
            return 0;
        }
        int joined = argument.contains("=") ? 1 : 0;
        String first = joined == 1 ? argument.substring(argument.indexOf('=') + 1) : next;
        return (isOneWord(option, first) ? 1 : option.valueLabels().size()) - joined;
    }

    /** Whether -env or -genv has its name and value as NAME=VALUE. */
    private static boolean isOneWord(Option option, @Nullable String first) {
        return (option == Option.VARIABLE || option == Option.JOB_VARIABLE) && first != null && first.contains("=");
    }

    private List<String> readValues(Option option, String spelling) {
        if (!rest.isEmpty() && isOneWord(option, rest.getFirst())) {
            return List.of(rest.pop().split("=", 2));
        }
        List<String> labels = option.valueLabels();
        if (rest.size() < labels.size()) {
            throw new LaunchException(
                    spelling + " needs " + (labels.size() == 1 ? "a value" : "a name and a value"),
                    "Write it as " + spelling + " " + String.join(" ", labels) + ".");
        }
        var values = new ArrayList<String>();
        while (values.size() < labels.size()) {
            values.add(rest.pop());
        }
        return values;
    }

    private void readProgram() {
        if (rest.getFirst().equals(END_OF_OPTIONS)) {
            rest.pop();
        } else if (rest.getFirst().startsWith("-")) {
            throw UnknownOption.refusal(spellingIn(rest.getFirst()));
        } else if (rest.getFirst().startsWith(EN_DASH) || rest.getFirst().startsWith(EM_DASH)) {
            throw new LaunchException(
                    Format.quoted(rest.getFirst()) + " begins with a typographic dash", "Replace it with a plain '-'.");
        }
        var command = new ArrayList<String>();
        while (!rest.isEmpty() && !rest.getFirst().equals(NEXT_PROGRAM)) {
            command.add(rest.pop());
        }
        endApp(command);
        awaitsProgram = !rest.isEmpty();
        if (awaitsProgram) {
            rest.pop();
        }
    }

    private void endApp(List<String> command) {
        checkRoomForProgram(apps.size());
        var programOptions = new ArrayList<ParsedOption>();
        for (ParsedOption given : typed) {
            (given.option().group().isPerProgram() ? programOptions : jobOptions).add(given);
        }
        apps.add(new AppContext(
                new ParsedOptions(List.copyOf(programOptions)),
                List.copyOf(command),
                place.isEmpty() ? "" : place + ": ",
                new ParsedOptions(List.copyOf(typed))));
        typed.clear();
    }

    public static void checkRoomForProgram(int programsSoFar) {
        if (programsSoFar == MAX_PROGRAMS) {
            throw new LaunchException(
                    "the job has more than " + MAX_PROGRAMS + " programs, which is jrun's limit",
                    "Start one script that chooses its program by $JRUN_RANK.");
        }
    }

    /** What {@code -machine} means: Intel MPI takes a file, and Hydra a list. */
    private static Option fileOrList(String value, CallerContext caller) {
        if (value.contains("/")) {
            return Option.HOST_FILE;
        }
        try {
            caller.files().read(caller.absolute(value), 1);
            return Option.HOST_FILE;
        } catch (IOException noSuchFile) {
            return Option.HOST_LIST;
        }
    }

    /** Whether the argument has the form of a choice of ranks, whatever its numbers. */
    private static boolean choosesRanks(String argument) {
        return argument.equals("all") || argument.equals("none") || argument.matches("[0-9][0-9,-]*");
    }
}
