package dev.jrun.launcher.control.terminal;

import dev.jrun.launcher.control.coordinator.JobPlugin;
import dev.jrun.launcher.plan.job.JobSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Passes the steps of jrun debug to the host of their rank, during one attempt. Owned by the loop's thread. */
public final class DebugRelay {
    private static final long LIMIT_MILLIS = 20_000;

    private final JobPlugin.JobContext context;
    private final Map<String, Integer> rankBySession = new HashMap<>();

    public DebugRelay(JobPlugin.JobContext context) {
        this.context = context;
    }

    public void pass(DebugQuery request, Consumer<DebugQuery.Output> then, Consumer<String> refuse) {
        JobSpec job = context.spec().job();
        if (request.rank() < 0 || request.rank() >= job.size()) {
            refuse.accept("its ranks are 0 to " + (job.size() - 1));
            return;
        }
        rankBySession.put(request.session(), request.rank());
        int host = job.placement().hostOf(request.rank());
        context.queries().askHost(host, request, LIMIT_MILLIS, answers -> {
            DebugQuery.Output output = answers.byHost().get(host);
            if (output == null || output.status() != null) {
                rankBySession.remove(request.session());
            }
            if (output == null) {
                refuse.accept(answers.faultOf(host));
            } else {
                then.accept(output);
            }
        });
    }

    /** A rank that gdb holds would take no signal, and its death would be told to gdb alone. */
    public void hangUp() {
        Map.copyOf(rankBySession)
                .forEach((session, rank) -> pass(
                        new DebugQuery(DebugQuery.Step.HANG_UP, session, rank, "", 0, 0, List.of()), _ -> {}, _ -> {}));
    }
}
