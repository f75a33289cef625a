package dev.jrun.launcher.base.process;

import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.loop.ProcessSpawner;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Rlimit;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a jrun process has for running things on its host.
 *
 * @param environment the caller's, or for an agent the login's
 * @param jrunPath this process's start script
 * @param member for a job in a ring's member, the member's own; otherwise null
 */
public record ProcessContext(
        EventLoop loop,
        ProcessSpawner spawner,
        Map<String, String> environment,
        String jrunPath,
        @Nullable ProcessContext member) {
    /** Enough for a few hundred ranks, each of which takes about five. */
    private static final int EXPECTED_DESCRIPTORS = 2000;

    /** Takes over the process: its children, its limit on open files, and the calling thread for the loop. */
    public static ProcessContext takeOver(RawCommandLine commandLine) throws Errno {
        long userFileLimit = Rlimit.OPEN_FILES.setSoft(Rlimit.UNLIMITED);
        var loop = new EventLoop();
        loop.startSideThread("descriptors", () -> {
            growDescriptorTable();
            startCleaner();
        });
        var spawner = new ProcessSpawner(loop, userFileLimit);
        spawner.startReaping();
        return new ProcessContext(loop, spawner, commandLine.environment(), commandLine.jrunPath(), null);
    }

    public ProcessContext withEnvironment(Map<String, String> other) {
        return new ProcessContext(loop, spawner, other, jrunPath, member);
    }

    /** The jrun that users run, which lies beside the start script. */
    public String commandPath() {
        return jrunPath.substring(0, jrunPath.lastIndexOf('/') + 1) + "jrun";
    }

    /** Whether the process lives on after this loop's job. */
    public boolean isResident() {
        return member != null;
    }

    /** The context whose loop runs for as long as the process does. */
    public ProcessContext home() {
        return member == null ? this : member;
    }

    /** The kernel stalls a threaded process each time its descriptor table doubles, so the table is grown once, early. */
    private static void growDescriptorTable() {
        try {
            int highest = (int) Math.min(EXPECTED_DESCRIPTORS, Rlimit.OPEN_FILES.soft() - 1);
            Descriptors.close(Descriptors.duplicate(Descriptors.STDERR, highest));
        } catch (Errno tooFew) {
            // A launch that lacks descriptors reports that itself.
        }
    }

    /** The JDK starts its cleaner's thread with the first file that it opens. If that thread can't start, no file opens again. */
    private static void startCleaner() {
        try {
            new FileInputStream("/dev/null").close();
        } catch (IOException tooFew) {
            // A launch that lacks descriptors reports that itself.
        }
    }

    /** An environment as exec takes it. */
    public static List<String> entries(Map<String, String> environment) {
        var entries = new ArrayList<String>(environment.size());
        for (Map.Entry<String, String> variable : environment.entrySet()) {
            entries.add(variable.getKey() + "=" + variable.getValue());
        }
        return entries;
    }

    /** What to try when the host has run out of something, or else empty. */
    public static String remedyFor(Errno error) {
        return switch (error.code()) {
            case Errno.EMFILE, Errno.ENFILE ->
                "Raise the hard limit on open files there (ulimit -Hn): a rank takes up to 9, and a login 5.";
            case Errno.EAGAIN -> "Raise the limit on processes there (ulimit -u), or run fewer ranks on that host.";
            case Errno.ENOMEM -> "Run fewer ranks on that host.";
            case Errno.E2BIG -> "Shorten the arguments or the environment.";
            default -> "";
        };
    }
}
