package dev.jrun.launcher.cli.options;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.cli.parse.Option;
import dev.jrun.launcher.cli.parse.ParsedOption;
import dev.jrun.launcher.cli.parse.ParsedOptions;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.launcher.plan.job.JobSettings;
import dev.jrun.launcher.plan.job.RingAvailability;
import dev.jrun.launcher.plan.job.RingHosts;
import dev.jrun.launcher.plan.job.RingRefusal;
import dev.jrun.launcher.plan.job.RingRefusal.ColdFallbackException;
import dev.jrun.launcher.plan.placement.HostNames;
import dev.jrun.launcher.plan.placement.PlacementResult;
import dev.jrun.launcher.plan.placement.SlotRequest;
import dev.jrun.scheduler.Host;
import dev.jrun.scheduler.HostSlots;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a job is the ring's, and says why not. In a member it throws {@link ColdFallbackException} for one that isn't.
 *
 * @param warm null for a cold launch
 * @param ringHosts gives null if the job has no ring. A cold launch has to ask for them, so only a job that names no
 *     host calls it.
 */
record RingOptions(
        String name,
        RingAvailability.@Nullable Warm warm,
        Supplier<@Nullable RingHosts> ringHosts,
        Set<String> warnings) {
    static boolean isMeantFor(ParsedOption method) {
        return method.value().equalsIgnoreCase("ring");
    }

    static RingOptions read(ParsedOptions options, LoginOptions login, CallerContext caller, Set<String> warnings) {
        ParsedOption method = options.last(Option.LAUNCH_METHOD);
        boolean required = method != null && isMeantFor(method);
        String objection = objection(options, method, login);
        if (required && (objection != null || caller.ring() instanceof RingAvailability.NotAsked)) {
            throw contradiction(objection);
        }
        String name = nameOf(options, caller);
        if (caller.ring() instanceof RingAvailability.Warm warm) {
            if (objection != null || !warm.name().equals(name)) {
                throw new ColdFallbackException("");
            }
            explain(options, warnings, "launcher: ring, a warm launch" + (isDefault(name) ? "" : " on " + name));
            return new RingOptions(name, warm, warm::hosts, warnings);
        }
        return caller.ring() instanceof RingAvailability.Cold cold
                ? ofColdLaunch(cold, objection, required, options, caller, warnings)
                : new RingOptions(name, null, () -> null, warnings);
    }

    private static RingOptions ofColdLaunch(
            RingAvailability.Cold cold,
            @Nullable String objection,
            boolean required,
            ParsedOptions options,
            CallerContext caller,
            Set<String> warnings) {
        String name = nameOf(options, caller);
        RingRefusal refusal = objection == null ? refusalOf(name, cold, caller) : new RingRefusal("", objection, false);
        if (required) {
            throw new LaunchException(
                    "--launcher ring: " + refusal.reason(),
                    "See jrun ring status, and jrun ring start. Without the option, the job launches cold.");
        }
        boolean missesNamedRing = options.has(Option.RING) || (!isDefault(name) && !refusal.servesCaller());
        if (options.has(Option.VERBOSE) || (objection == null && missesNamedRing)) {
            warnings.add("a cold launch, since " + refusal.reason());
        }
        boolean mayHaveRing = objection == null && !cold.refusals().isEmpty();
        var asked = new ArrayList<@Nullable RingHosts>();
        return new RingOptions(
                name,
                null,
                () -> {
                    if (asked.isEmpty()) {
                        asked.add(mayHaveRing ? cold.hostsOf().apply(name) : null);
                    }
                    return asked.getFirst();
                },
                warnings);
    }

    private static LaunchException contradiction(@Nullable String objection) {
        return objection == null
                ? new LaunchException("--launcher ring: this command starts agents of its own", "Leave out the option.")
                : new LaunchException("--launcher ring: " + objection, "Leave out one of the two.");
    }

    private static void explain(ParsedOptions options, Set<String> warnings, String line) {
        if (options.has(Option.VERBOSE)) {
            warnings.add(line);
        }
    }

    /** Null unless the user has asked for a cold launch. */
    private static @Nullable String objection(
            ParsedOptions options, @Nullable ParsedOption method, LoginOptions login) {
        if (options.has(Option.NO_RING)) {
            return "--no-ring was given";
        }
        if (options.has(Option.LOCAL)) {
            // It names a host rather than a way to start agents.
            return null;
        }
        ParsedOption choice = login.method() == JobSettings.LaunchMethod.REMOTE_SHELL ? method : login.choice();
        return choice == null || isMeantFor(choice) || choice.value().equalsIgnoreCase("auto")
                ? null
                : choice.spelling() + " asks for " + choice.value();
    }

    private static String nameOf(ParsedOptions options, CallerContext caller) {
        ParsedOption given = options.last(Option.RING);
        String name =
                given == null ? caller.environment().getOrDefault(RingAvailability.NAME_VARIABLE, "") : given.value();
        return name.isEmpty() ? RingAvailability.DEFAULT_NAME : name;
    }

    private static boolean isDefault(String name) {
        return name.equals(RingAvailability.DEFAULT_NAME);
    }

    /** Rings of one name may run in several allocations. The caller's own has the reason that counts. */
    private static RingRefusal refusalOf(String name, RingAvailability.Cold cold, CallerContext caller) {
        var best = new RingRefusal(
                "",
                "you have no ring " + (isDefault(name) ? "" : "named " + name + " ") + "on " + caller.hostName(),
                false);
        for (String line : cold.refusals().split("\n", -1)) {
            RingRefusal refusal = RingRefusal.parse(line);
            boolean concerns = refusal.ring().equals(name)
                    || (refusal.ring().isEmpty() && best.ring().isEmpty());
            if (concerns && !refusal.reason().isEmpty() && !best.servesCaller()) {
                best = refusal;
            }
        }
        return best;
    }

    /** What stands in for a host file where the user has named no host. Empty leaves the job as without a ring. */
    List<HostSlots> asHostFile(ParsedOptions options, List<SlotRequest> requests, CallerContext caller) {
        if (!requests.getFirst().hosts().isEmpty() || options.last(Option.RANK_FILE, Option.LOCAL) != null) {
            return List.of();
        }
        RingHosts ring = ringHosts.get();
        if (ring == null || ring.isOnly(new HostNames(caller.hostName())::isLauncherHost)) {
            return List.of();
        }
        checkLosses(ring, requests, caller);
        return ring.living();
    }

    /** A job that lost hosts would shrink or crowd is told so. If this host may be the one that is lost, it is refused. */
    private void checkLosses(RingHosts ring, List<SlotRequest> requests, CallerContext caller) {
        if (ring.lost().isEmpty()) {
            if (ring.living().isEmpty()) {
                throw new LaunchException(
                        "the ring has no host left that takes ranks",
                        "Add one with jrun ring add, or run on this host with --no-ring.");
            }
            return;
        }
        long left = slotCountOf(ring.living());
        boolean fillsRing = requests.getFirst().rankCount() == SlotRequest.ONE_PER_SLOT;
        if (left > 0
                && !fillsRing
                && requests.stream().mapToLong(SlotRequest::rankCount).sum() <= left) {
            return;
        }
        String loss = "lost "
                + Format.some(
                        ring.lost().stream().map(host -> host.host().name()).toList()) + ", which leaves the job "
                + left + " of the ring's " + Format.count(left + slotCountOf(ring.lost()), "slot");
        if (left == 0 || ring.cutOff()) {
            throw new LaunchException(
                    "the ring's member on " + caller.hostName() + " has " + loss,
                    "See jrun ring status. Wait for the network, restore hosts with jrun ring add, drop them with jrun ring remove,"
                            + " or end the ring with jrun ring stop.");
        }
        warnings.add("the ring has " + loss);
    }

    private static long slotCountOf(List<HostSlots> hosts) {
        return hosts.stream().mapToLong(host -> Math.max(host.slots(), 1)).sum();
    }

    /** Spare hosts count, since a spawn or a restart may use them. */
    void checkCovers(PlacementResult layout) {
        checkCovers(layout.hosts());
        checkCovers(layout.spareHosts());
    }

    void checkCovers(List<Host> hosts) {
        for (Host host : hosts) {
            if (warm != null && !warm.hasMember().test(host)) {
                throw new ColdFallbackException("the ring has no member on " + host.name());
            }
        }
    }
}
