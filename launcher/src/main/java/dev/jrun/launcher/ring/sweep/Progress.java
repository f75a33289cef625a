package dev.jrun.launcher.ring.sweep;

import dev.jrun.launcher.base.process.ProcessInfo;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.control.load.Bars;
import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Terminals;
import java.util.List;
import java.util.Map;

/** The progress bar, on stderr while that is a terminal in whose foreground the sweep runs. */
final class Progress {
    private static final int BAR_WIDTH = 20;

    private final boolean shown;
    private final Bars bars;
    private final int taskCount;
    private final long allSlots;
    private final long startMillis;
    private int endedCount;
    private int failedCount;
    private long endedSlots;
    private boolean erased;

    Progress(List<Task> tasks, Map<String, String> environment, long startMillis) {
        this.startMillis = startMillis;
        shown = Terminals.size(Descriptors.STDERR) != null;
        bars = Bars.forLocale(environment);
        taskCount = tasks.size();
        allSlots = tasks.stream().mapToLong(task -> task.demand.total().slots()).sum();
    }

    void add(Task ended) {
        endedCount++;
        failedCount += ended.state == Task.State.FAILED ? 1 : 0;
        endedSlots += ended.demand.total().slots();
    }

    /** The time left takes every task to last as long as those so far, so a task counts by its slots. */
    void draw(int runningCount, long nowMillis) {
        double share = (double) endedSlots / allSlots;
        String left = endedSlots == 0
                ? ""
                : ", " + Format.clock((long) ((nowMillis - startMillis) * (1 - share) / share / 1000)) + " left";
        write("[" + bars.row(share, BAR_WIDTH) + " ".repeat(BAR_WIDTH - (int) Math.round(share * BAR_WIDTH)) + "] "
                + endedCount + " of " + taskCount + " done, " + failedCount + " failed, " + runningCount + " running"
                + left);
    }

    /** Nothing is drawn after this. */
    void erase() {
        write("");
        erased = true;
    }

    /** Wrapping is off meanwhile, so that a narrow terminal keeps to one line. */
    private void write(String line) {
        try {
            if (shown && !erased && !ProcessInfo.isInBackground(Processes.pid())) {
                Descriptors.writeFully(Descriptors.STDERR, ByteText.bytes("\r\033[?7l" + line + "\033[K\033[?7h"));
            }
        } catch (Errno hungUp) {
            // The sweep goes on without its terminal, unless it gets HUP.
        }
    }
}
