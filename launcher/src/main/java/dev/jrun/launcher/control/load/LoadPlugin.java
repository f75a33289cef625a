package dev.jrun.launcher.control.load;

import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.control.coordinator.HostQueries;
import dev.jrun.launcher.control.coordinator.JobPlugin;
import dev.jrun.launcher.control.inspect.StackDump;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gathers what the ranks of one attempt used, and for --summary samples them and reports. Owned by the loop's thread. */
public final class LoadPlugin implements JobPlugin {
    /** The sampling lasts as long as the ranks do. */
    private static final long WHOLE_JOB_MILLIS = TimeUnit.DAYS.toMillis(3650);

    private static final long USAGE_MILLIS = 5_000;

    private final boolean summarizes;
    private final Map<String, String> callersEnvironment;
    private final Consumer<List<HostLoad>> recorder;
    private List<HostLoad> hosts = List.of();
    private List<String> gaps = List.of();
    private boolean ranksStarted;

    public LoadPlugin(boolean summarizes, Map<String, String> callersEnvironment, Consumer<List<HostLoad>> recorder) {
        this.summarizes = summarizes;
        this.callersEnvironment = callersEnvironment;
        this.recorder = recorder;
    }

    @Override
    public void running(JobContext context) {
        ranksStarted = true;
        if (summarizes) {
            context.queries().ask(new LoadQuery(true), WHOLE_JOB_MILLIS, this::take);
        }
    }

    @Override
    public void ending(JobContext context, @Nullable Failure cause) {
        if (!summarizes && ranksStarted) {
            context.queries().askAfterRanks(new LoadQuery(false), USAGE_MILLIS, this::take);
        }
    }

    private void take(HostQueries.Answers<HostLoad> answers) {
        hosts = List.copyOf(answers.byHost().values());
        gaps = StackDump.gapsOf(answers);
        recorder.accept(hosts);
    }

    @Override
    public List<String> ended(JobContext context, @Nullable Failure cause) {
        if (!summarizes || !ranksStarted) {
            return List.of();
        }
        var lines = new ArrayList<>(gaps);
        lines.addAll(new Summary(hosts).lines(Bars.forLocale(callersEnvironment)));
        return lines;
    }
}
