package dev.jrun.launcher.cli.command;

import dev.jrun.launcher.base.process.PathSearch;
import dev.jrun.launcher.cli.parse.Spelling;
import dev.jrun.launcher.plan.job.CallerContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Tells a subcommand from a job. A subcommand is only ever the first argument, or the name that jrun is called by. */
public final class CommandNames {
    /** Under these names jrun stands in for a launcher that has no subcommands. */
    private static final Set<String> OTHER_LAUNCHERS =
            Set.of("mpirun", "mpiexec", "mpiexec.hydra", "oshrun", "mpirun_rsh", "charmrun");

    private static final List<String> SUBCOMMANDS =
            List.of("doctor", "diff", "ps", "top", "stacks", "debug", "kill", "ring", "sweep", "help");

    private CommandNames() {}

    public static boolean isSubcommand(String calledBy, String firstArgument) {
        return SUBCOMMANDS.contains(firstArgument) && !OTHER_LAUNCHERS.contains(calledBy);
    }

    /** For a job whose program was not found: a line if its first argument seems a slip for a subcommand. */
    static List<String> suggestionFor(String first, CallerContext caller) {
        String meant = first.startsWith("-") || first.contains("/") ? null : Spelling.nearest(first, SUBCOMMANDS);
        return meant == null || meant.equals(first) || PathSearch.find(first, caller.environment()) != null
                ? List.of()
                : List.of("Did you mean jrun " + meant + "?");
    }

    /** The arguments to parse. Under the name charmrun they gain a no-op option that marks the line as charmrun's. */
    public static List<String> argumentsOf(String calledBy, List<String> arguments) {
        if (!calledBy.equals("charmrun")) {
            return arguments;
        }
        var marked = new ArrayList<>(arguments);
        marked.addFirst("++scalable-start");
        return marked;
    }

    /** Such as mpdboot. */
    public static boolean isMpdCommand(String calledBy) {
        return calledBy.startsWith("mpd") && MpdArguments.Command.named(calledBy) != null;
    }
}
