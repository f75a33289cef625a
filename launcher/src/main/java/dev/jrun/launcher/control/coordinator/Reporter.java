package dev.jrun.launcher.control.coordinator;

import dev.jrun.launcher.base.error.ReportLines;
import dev.jrun.launcher.base.loop.Timers;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.net.protocol.Message;
import dev.jrun.launcher.net.stream.Chunk;
import dev.jrun.launcher.net.stream.LineMerger;
import dev.jrun.launcher.net.stream.OutputMergers;
import dev.jrun.launcher.plan.job.JobSecrets;
import dev.jrun.launcher.plan.job.JobSettings;
import dev.jrun.launcher.plan.job.JobSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Writes jrun's own messages between the ranks' lines, with the job's secrets hidden. Owned by the loop's thread. */
final class Reporter {
    private static final long NOTICE_BURST_MILLIS = 10_000;

    private final Coordinator coordinator;
    private final JobSpec spec;
    private final Map<String, String> callersEnvironment;
    private final Timers timers;
    private final JobStdio stdio;
    private final OutputMergers mergers;
    private final LineMerger.Source messages;
    private long startMillis;
    private long burstEndMillis = Long.MIN_VALUE;
    private int noticesInBurst;

    Reporter(
            Coordinator coordinator,
            JobSpec spec,
            Map<String, String> callersEnvironment,
            Timers timers,
            JobStdio stdio,
            OutputMergers mergers) {
        this.coordinator = coordinator;
        this.spec = spec;
        this.callersEnvironment = callersEnvironment;
        this.timers = timers;
        this.stdio = stdio;
        this.mergers = mergers;
        messages = mergers.of(Chunk.Stream.STDERR).addSource(Integer.MAX_VALUE, _ -> {});
        startMillis = timers.nowMillis();
    }

    void say(List<String> lines) {
        if (!lines.isEmpty() && coordinator.state().isBefore(JobState.ABANDONED)) {
            messages.offer(chunkOf(lines));
        }
    }

    /** Runs the action once all that was said has gone to the job's streams. */
    void whenSaid(Runnable action) {
        mergers.whenEmpty(() -> {
            mergers.flush();
            action.run();
        });
    }

    /** Makes the times of verbose lines go on from those of a survey. */
    void countFromEarlier(long millis) {
        startMillis -= millis;
    }

    void sayIfVerbose(String line) {
        if (spec.settings().verbose()) {
            say(List.of("[" + (timers.nowMillis() - startMillis) + " ms] " + line));
        }
    }

    /** Many hosts often send the same notice, so only the first few of a burst are shown, unless the user asked. */
    void notice(Message.Notice notice) {
        JobSettings settings = spec.settings();
        if (notice.essential()
                || settings.verbose()
                || settings.reportsExits()
                || spec.binding().report()) {
            say(List.of(notice.text()));
            return;
        }
        if (timers.nowMillis() >= burstEndMillis) {
            burstEndMillis = timers.nowMillis() + NOTICE_BURST_MILLIS;
            noticesInBurst = 0;
        }
        noticesInBurst++;
        if (noticesInBurst <= Format.MAX_NAMED) {
            say(List.of(notice.text()));
        } else if (noticesInBurst == Format.MAX_NAMED + 1) {
            say(List.of("more notices came from the hosts; -v shows them all"));
        }
    }

    /** Writes an abandoned job's report ahead of the output that is still queued. */
    void sayPastOutput(List<String> report) {
        var lines = new ArrayList<>(report);
        if (!stdio.isWritten()) {
            lines.add("dropped the output that its reader had not taken");
        }
        mergers.flush();
        stdio.flush();
        stdio.sink(mergers.channelOf(Chunk.Stream.STDERR)).accept(chunkOf(lines));
    }

    private Chunk chunkOf(List<String> lines) {
        List<String> shown = lines.stream()
                .map(JobSecrets.of(spec, callersEnvironment)::hideInMessage)
                .toList();
        return new Chunk(Chunk.JRUN, Chunk.Stream.STDERR, ReportLines.of(shown), false);
    }
}
