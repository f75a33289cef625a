package dev.jrun.launcher;

import dev.jrun.launcher.base.error.DirectOutput;
import dev.jrun.launcher.cli.command.CommandNames;
import dev.jrun.launcher.cli.command.DiffArguments;
import dev.jrun.launcher.cli.command.DoctorArguments;
import dev.jrun.launcher.cli.parse.Help;
import dev.jrun.launcher.control.run.JobRunner;
import dev.jrun.launcher.ring.admin.JobCommands;
import dev.jrun.launcher.ring.admin.RingCommands;
import dev.jrun.launcher.ring.sweep.SweepCommand;
import dev.jrun.posix.libc.Errno;
import java.util.List;

/** What jrun does besides starting a job. */
final class Subcommands {
    private Subcommands() {}

    /** Returns the exit status. {@code CommandNames.isSubcommand} has accepted the name. */
    static int run(String name, List<String> arguments, JobRunner runner) throws Errno {
        return switch (name) {
            case "doctor" -> DoctorArguments.run(arguments, runner);
            case "diff" -> DiffArguments.run(arguments, runner);
            case "ps", "top", "stacks", "debug", "kill" -> JobCommands.run(name, arguments, runner);
            case "help" -> help(arguments, runner);
            case "sweep" -> SweepCommand.run(arguments, runner);
            case "ring" -> RingCommands.run(arguments, runner);
            default -> throw new IllegalArgumentException(name);
        };
    }

    private static int help(List<String> topics, JobRunner runner) throws Errno {
        String topic = String.join(" ", topics);
        return !topic.equals("help") && CommandNames.isSubcommand("jrun", topic)
                ? run(topic, List.of("--help"), runner)
                : DirectOutput.print(Help.on(topic));
    }
}
