package dev.jrun.launcher.cli.parse;

import dev.jrun.launcher.base.error.LaunchException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.Stack;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParameterException;

/**
 * Parses one command line of a subcommand, or of one of mpd's commands, with Picocli. Handlers run in the order of the
 * arguments, so the first fault is the one reported. An option's value may itself look like an option.
 */
@SuppressWarnings("JdkObsolete") // Picocli's interface has a Stack.
public final class SubcommandParser {
    /** The spellings that ask ps, stacks, kill and ring for help. */
    public static final List<String> HELP = List.of("-h", "--h", "-help", "--help");

    static {
        // Keep Picocli from loading java.sql, java.time and Groovy by reflection. These properties are its only switch.
        System.setProperty("picocli.converters.excludes", ".*");
        System.setProperty("picocli.disable.closures", "true");
    }

    /** Takes one use of an option. */
    public interface ValueHandler {
        /** {@code value} is null if the line ends before it. */
        void accept(String spelling, @Nullable String value);
    }

    private final List<String> arguments;
    private final Consumer<String> others;
    private final CommandSpec model;
    private final Set<String> flagsGiven = new HashSet<>();
    private int argumentsRead;
    private boolean wantsHelp;

    /** {@code others} gets each argument that is no declared option: an operand, or an unknown option. */
    public SubcommandParser(List<String> arguments, Consumer<String> others) {
        this.arguments = arguments;
        this.others = others;
        model = emptyModel((rest, _, _) -> {
            argumentsRead++;
            others.accept(rest.pop());
        });
    }

    /** Declares the option that asks for help. The arguments after it are not read. */
    public SubcommandParser help(List<String> spellings) {
        return withoutValue(spellings, rest -> {
            wantsHelp = true;
            rest.clear();
        });
    }

    /** Declares an option without a value, for {@link #has}. */
    public SubcommandParser flag(List<String> spellings) {
        return withoutValue(spellings, _ -> flagsGiven.addAll(spellings));
    }

    /** Declares an option whose value is the next argument, or follows '='. */
    public SubcommandParser option(List<String> spellings, ValueHandler handler) {
        addOption(model, spellings, (rest, _, _) -> {
            handler.accept(Parser.spellingIn(arguments.get(argumentsRead)), rest.isEmpty() ? null : rest.pop());
            argumentsRead = arguments.size() - rest.size();
        });
        return this;
    }

    private SubcommandParser withoutValue(List<String> spellings, Consumer<Stack<String>> action) {
        addOption(model, spellings, (rest, _, _) -> {
            String argument = arguments.get(argumentsRead++);
            if (spellings.contains(argument)) {
                action.accept(rest);
            } else {
                // Picocli has split -flag=value, which counts as an unknown option.
                rest.pop();
                others.accept(argument);
            }
        });
        return this;
    }

    /** Runs the handlers. Their exceptions pass through. */
    public SubcommandParser parse() {
        run(model, arguments);
        return this;
    }

    public boolean wantsHelp() {
        return wantsHelp;
    }

    public boolean has(String flag) {
        return flagsGiven.contains(flag);
    }

    /** A model that changes no argument. {@code others} gets each argument that is none of the model's options. */
    private static CommandSpec emptyModel(IParameterConsumer others) {
        CommandSpec model = CommandSpec.create().interpolateVariables(false);
        model.parser()
                .expandAtFiles(false)
                .trimQuotes(false)
                .posixClusteredShortOptionsAllowed(false)
                .unmatchedOptionsArePositionalParams(true)
                // The handlers decide what "--" means. No argument can hold a NUL.
                .endOfOptionsDelimiter("\0");
        return model.addPositional(PositionalParamSpec.builder()
                .index("0..*")
                .arity("0..*")
                .parameterConsumer(others)
                .build());
    }

    private static void addOption(CommandSpec model, List<String> spellings, IParameterConsumer consumer) {
        model.addOption(OptionSpec.builder(spellings.toArray(new String[0]))
                .arity("0")
                .parameterConsumer(consumer)
                .build());
    }

    private static void run(CommandSpec model, List<String> arguments) {
        try {
            new CommandLine(model).parseArgs(arguments.toArray(new String[0]));
        } catch (ParameterException e) {
            throw e.getCause() instanceof LaunchException refusal ? refusal : e;
        }
    }
}
