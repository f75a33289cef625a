package dev.jrun.launcher.base.process;

import dev.jrun.posix.libc.FileSystem;
import dev.jrun.scheduler.Schedulers;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the process that lasts as long as a scheduler's job does on this host: its script, or an allocation's shell. */
public final class JobScript {
    /** Linux gives programs this number on every architecture that jrun runs on. */
    private static final int TICKS_PER_SECOND = 100;

    private JobScript() {}

    /** This process's outermost ancestor in the job, as {@link Schedulers#jobOf} names it, or else itself. Null if that is empty. */
    public static @Nullable ProcessInfo find(String job) {
        ProcessInfo found = null;
        ProcessInfo process = job.isEmpty() ? null : ProcessInfo.self();
        while (process != null) {
            Map<String, String> initial = ProcessInfo.environmentOf(process.pid());
            // A login that Slurm has adopted has the job's id, but may end long before it.
            if (found == null
                    || (Schedulers.jobOf(initial).equals(job)
                            && !Schedulers.detect(initial).isEmpty())) {
                found = process;
            }
            process = ProcessInfo.of(process.parent());
        }
        return found;
    }

    /** 0 outside any job. */
    public static long ageSeconds(Map<String, String> environment) {
        ProcessInfo script = find(Schedulers.jobOf(environment));
        String uptime = FileSystem.readOrEmpty("/proc/uptime").split("[. ]", 2)[0];
        return script == null || uptime.isEmpty() ? 0 : Long.parseLong(uptime) - script.startTicks() / TICKS_PER_SECOND;
    }

    public static boolean isSessionOver() {
        int leader = ProcessInfo.self().session();
        // A leader outside this container has the id 0.
        return leader > 0 && ProcessInfo.of(leader) == null;
    }
}
