package dev.jrun.launcher.cli.options;

import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.JoinSettings;
import dev.jrun.launcher.plan.job.RecordSettings;
import dev.jrun.launcher.plan.job.RestartPolicy;
import dev.jrun.launcher.plan.job.StackDumpPolicy;
import dev.jrun.launcher.plan.job.TimeWarning;
import dev.jrun.launcher.plan.placement.PendingPlan;
import dev.jrun.launcher.plan.slots.SlotDemand;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a command line asks for. */
public sealed interface Command {
    /** Lines for stderr. They may hold the user's text unescaped. */
    List<String> warnings();

    /** Write the text to stdout, and exit with 0. */
    record Print(String text, List<String> warnings) implements Command {}

    /** Find the other hosts first. {@code plan} gets their names by index, and may throw a LaunchException. */
    record Join(JoinSettings settings, Function<List<String>, Command> plan, List<String> warnings)
            implements Command {}

    /** Run the job. A feature that was not asked for is null. With a pending plan, the job is provisional. */
    record Launch(
            JobSpec job,
            @Nullable PendingPlan pending,
            @Nullable SlotDemand demand,
            @Nullable String alias,
            @Nullable RestartPolicy restarts,
            @Nullable RecordSettings recording,
            @Nullable StackDumpPolicy stackDumps,
            @Nullable TimeWarning warning,
            boolean preflight,
            boolean timing,
            boolean summary,
            List<String> warnings)
            implements Command {}
}
