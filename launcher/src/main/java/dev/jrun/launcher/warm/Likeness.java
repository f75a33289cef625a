package dev.jrun.launcher.warm;

import dev.jrun.launcher.cli.RingRefusal.GoesCold;
import dev.jrun.launcher.loop.Children;
import dev.jrun.launcher.loop.EventLoop;
import dev.jrun.launcher.process.Heritage;
import dev.jrun.launcher.process.Invocation;
import dev.jrun.launcher.process.Machine;
import dev.jrun.posix.libc.Affinity;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Limit;
import dev.jrun.posix.libc.Processes;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;

/**
 * Makes a job's thread like the caller in all that a rank would inherit from a cold jrun, or throws {@link GoesCold}.
 * Any thread may call it.
 */
final class Likeness {
    private static final List<String> PLACES = List.of("root", "ns/mnt", "ns/pid", "ns/user", "ns/ipc", "ns/uts");
    private static final List<String> RIGHTS = List.of("Uid", "Gid", "CapEff", "NoNewPrivs", "Seccomp");

    private final List<String> ownPlaces = placesOf(Processes.pid());
    private final List<String> ownRights = rightsOf(Processes.pid());
    private final Map<Limit, Limit.Values> ownLimits = limitsOf(0);
    private final String client = Invocation.startScriptVariables().getOrDefault("JRUN_CLIENT", "");

    Likeness() throws Errno {}

    /** Returns the starter of the ranks, which gives them the caller's limits. */
    Children assume(int pid, Machine member, EventLoop loop) {
        if (pid <= 0 || !placesOf(pid).equals(ownPlaces)) {
            throw new GoesCold("you run in another container or namespace than the ring");
        }
        if (!rightsOf(pid).equals(ownRights)) {
            throw new GoesCold("you have other groups or rights than the ring had when it started");
        }
        assumeCpus(pid);
        try {
            if (Processes.niceOf(pid) != Processes.niceOf(0)) {
                Processes.setNiceOfThisThread(Processes.niceOf(pid));
            }
        } catch (Errno refused) {
            throw new GoesCold("the ring runs at a higher nice value than yours");
        }
        try {
            Map<Limit, Limit.Values> wanted = limitsOf(pid);
            checkGrantable(wanted);
            return starter(wanted, member, loop);
        } catch (Errno refused) {
            throw new GoesCold("the ring cannot read your limits: " + refused.getMessage());
        }
    }

    /** For a caller on another host. As with srun, its soft limits hold as far as the hard ones here allow. */
    Children approach(CallersLimits callers, Machine member, EventLoop loop) {
        var wanted = new EnumMap<Limit, Limit.Values>(Limit.class);
        ownLimits.forEach((limit, own) -> {
            long soft = callers.soft(limit);
            wanted.put(limit, new Limit.Values(isAbove(soft, own.hard()) ? own.hard() : soft, own.hard()));
        });
        return starter(wanted, member, loop);
    }

    private Children starter(Map<Limit, Limit.Values> wanted, Machine member, EventLoop loop) {
        String changes = changesTo(wanted);
        return member.children()
                .ofJob(
                        loop,
                        Objects.requireNonNull(wanted.get(Limit.OPEN_FILES)).soft(),
                        changes.isEmpty() || client.isEmpty() ? List.of() : List.of(client, "jrun-step", changes));
    }

    private static Map<Limit, Limit.Values> limitsOf(int pid) throws Errno {
        var limits = new EnumMap<Limit, Limit.Values>(Limit.class);
        for (Limit limit : Limit.values()) {
            limits.put(limit, limit.of(pid));
        }
        return limits;
    }

    private static boolean isAbove(long value, long limit) {
        return Long.compareUnsigned(value, limit) > 0;
    }

    private static List<String> placesOf(int pid) {
        var places = new ArrayList<String>();
        for (String link : PLACES) {
            places.add(FileSystem.linkTarget("/proc/" + pid + "/" + link));
        }
        return places;
    }

    private static List<String> rightsOf(int pid) {
        String status = FileSystem.readOrEmpty("/proc/" + pid + "/status");
        var lines = new ArrayList<String>();
        for (String label : RIGHTS) {
            lines.add(field(status, label));
        }
        // A login lists the primary group among the others, and a daemon's child may not.
        var groups = new ArrayList<>(List.of(field(status, "Groups").split(" ", -1)));
        groups.removeAll(List.of("", field(status, "Gid").split("\t", -1)[0]));
        lines.addAll(groups);
        return lines;
    }

    private static String field(String status, String label) {
        int start = status.indexOf("\n" + label + ":");
        return start < 0
                ? ""
                : status.substring(start + label.length() + 2, status.indexOf('\n', start + 1))
                        .strip();
    }

    /** The kernel quietly leaves out CPUs that the member's cpuset lacks. */
    private static void assumeCpus(int pid) {
        BitSet wanted = Affinity.of(pid);
        try {
            Affinity.setForThisThread(wanted);
            if (Affinity.of(0).equals(wanted)) {
                return;
            }
        } catch (Errno none) {
            // As when only some are missing.
        }
        throw new GoesCold("the ring may not use all of your CPUs");
    }

    private void checkGrantable(Map<Limit, Limit.Values> limits) {
        limits.forEach((limit, wanted) -> {
            if (isAbove(wanted.hard(), own(limit).hard())) {
                throw new GoesCold("the ring's hard limit on "
                        + limit.name().toLowerCase(Locale.ROOT).replace('_', ' ') + " is below yours");
            }
        });
        if (client.isEmpty() && !changesTo(limits).isEmpty()) {
            throw new GoesCold("your limits are not the ring's, and its installation has no client to set them");
        }
    }

    /** A limit that would bind the member too, or that it could not take back, is set by a step before each rank. */
    private String changesTo(Map<Limit, Limit.Values> limits) {
        var changes = new StringJoiner(",");
        limits.forEach((limit, wanted) -> {
            boolean softIsPassed = limit == Limit.OPEN_FILES || Heritage.CARRIED.contains(limit);
            if (wanted.hard() != own(limit).hard()
                    || (wanted.soft() != own(limit).soft() && !softIsPassed)) {
                changes.add(limit.resource() + ":" + Long.toUnsignedString(wanted.soft()) + ":"
                        + Long.toUnsignedString(wanted.hard()));
            }
        });
        return changes.toString();
    }

    private Limit.Values own(Limit limit) {
        return Objects.requireNonNull(ownLimits.get(limit));
    }
}
