package dev.jrun.launcher.cli.command;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.cli.options.Command;
import dev.jrun.launcher.control.coordinator.JobPlugin;
import dev.jrun.launcher.control.run.JobRunner;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.slots.Share;
import dev.jrun.launcher.plan.slots.SlotDemand;
import dev.jrun.launcher.plan.slots.SlotDemand.WhenFull;
import dev.jrun.launcher.plan.slots.SlotLedger;
import dev.jrun.launcher.plan.slots.SlotLedger.Otherwise;
import dev.jrun.scheduler.HostSlots;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gets a job its slots in the ledger, and keeps its entry true until it is closed. Owned by the loop's thread.
 *
 * <p>The job first asks for what it would have on idle hosts. If that is taken, its command line is read again with the free
 * hosts in place of all. The ledger grants a claim only if it still fits, so two jobs never get the same slot.
 */
public final class Admission implements JobPlugin, AutoCloseable {
    /** A job that keeps losing the race for slots may as well share them. */
    private static final int MAX_ROUNDS = 100;

    private static final long TURN_MILLIS = 4;
    private static final long LONGEST_PAUSE_MILLIS = 500;
    private static final int PAUSE_DIVISOR = 50;
    private static final long REPLAN_MILLIS = 2_000;
    private static final long NOTICE_MILLIS = 5_000;

    /** Reads the command line with these hosts on offer, or for none with all. */
    public interface Planner {
        Command.Launch plan(List<HostSlots> offered);
    }

    private final JobRunner runner;
    private final Function<SlotDemand, SlotLedger> ledgerOf;
    private SlotLedger ledger;
    private boolean answered;
    private final Planner planner;
    private Command.Launch onIdleHosts;
    private Command.Launch chosen;

    private Map<String, Share> busy = Map.of();
    private Map<String, Share> held = Map.of();
    private int ahead;

    /** {@code launch} has a demand. */
    public Admission(
            JobRunner runner, Function<SlotDemand, SlotLedger> ledgerOf, Command.Launch launch, Planner planner) {
        this.runner = runner;
        this.ledgerOf = ledgerOf;
        ledger = ledgerOf.apply(Objects.requireNonNull(launch.demand()));
        this.planner = planner;
        onIdleHosts = launch;
        chosen = launch;
    }

    private SlotDemand demand() {
        return Objects.requireNonNull(onIdleHosts.demand());
    }

    /** Returns the job to run, once it may. Throws a {@link LaunchException} if it is refused. */
    public Command.Launch admit() {
        if (demand().whenFull() == WhenFull.WAIT) {
            await();
        } else if (!takeFreeSlots(Otherwise.NOTHING)) {
            if (demand().whenFull() == WhenFull.REFUSE && !answered) {
                throw new LaunchException(
                        "cannot learn which slots are free", "See jrun ring status, or leave out --nooversubscribe.");
            }
            if (demand().whenFull() == WhenFull.REFUSE
                    && !Collections.disjoint(
                            busy.keySet(), demand().claimOf(onIdleHosts.job()).keySet())) {
                throw new LaunchException(
                        "too few slots are free: the job needs " + demand().describeLack(onIdleHosts.job(), busy),
                        "--wait starts it when they are, and --oversubscribe at once.");
            }
            chosen =
                    demand().isMovable() && !busy.isEmpty() ? planner.plan(demand().leastBusyFirst(busy)) : onIdleHosts;
            ledger.replace(demand().claimOf(chosen.job()));
        }

        return chosen;
    }

    private boolean takeFreeSlots(Otherwise otherwise) {
        for (int round = 0; round < MAX_ROUNDS; round++) {
            SlotLedger.Request request = demand().requestFor(chosen.job(), otherwise);
            SlotLedger.Reply reply = ledger.ask(request);
            answered = reply != null;
            if (reply == null || reply.granted()) {

                return reply != null;
            }
            busy = reply.busy();
            ahead = reply.ahead();
            Command.Launch fitting = ahead == 0 ? fitting(onIdleHosts, busy, planner) : null;
            if (fitting == null) {
                return false;
            }
            chosen = fitting;
        }
        return false;
    }

    /** Null if the job doesn't fit beside what is busy. */
    private static Command.@Nullable Launch fitting(
            Command.Launch onIdleHosts, Map<String, Share> busy, Planner planner) {
        SlotDemand demand = Objects.requireNonNull(onIdleHosts.demand());
        if (demand.fits(onIdleHosts.job(), busy)) {
            return onIdleHosts;
        }
        for (List<HostSlots> offered : demand.choices(onIdleHosts.job().size(), busy)) {
            try {
                Command.Launch launch = planner.plan(offered);
                if (launch.job().size() == onIdleHosts.job().size() && demand.fits(launch.job(), busy)) {
                    return launch;
                }
            } catch (LaunchException needsOtherHosts) {
                // Such as -N, with too few hosts on offer.
            }
        }
        return null;
    }

    private void await() {
        EventLoop loop = runner.process().loop();
        long plannedMillis = loop.nowMillis();
        var wait = new Wait();
        checkCanFit(onIdleHosts, planner);
        while (!takeFreeSlots(Otherwise.QUEUE)) {
            wait.pause();
            runner.checkWanted();
            // A ring may gain or lose hosts.
            if (!demand().ring().isEmpty() && loop.nowMillis() - plannedMillis >= REPLAN_MILLIS) {
                plannedMillis = loop.nowMillis();
                planAgain();
            }
        }
    }

    /**
     * Holds back a restart that moves to a spare, until the spare has room. The job gives up its other slots meanwhile, so two
     * such jobs can't wait for each other. A signal ends the wait, and the attempt then reports it.
     */
    public void awaitSlotsOf(JobSpec next, BooleanSupplier isCalledOff) {
        if (demand().whenFull() == WhenFull.SHARE || demand().claimOf(next).equals(held)) {
            return;
        }
        var wait = new Wait();
        while (runner.interruption() == null && !isCalledOff.getAsBoolean()) {
            SlotLedger.Reply reply = ledger.ask(demand().requestForRestart(next));
            if (reply == null || reply.granted()) {
                return;
            }
            ahead = reply.ahead();
            wait.pause();
        }
    }

    /** One stay in the ledger's queue. */
    private final class Wait {
        private final EventLoop loop = runner.process().loop();
        private final long startMillis = loop.nowMillis();
        private boolean saidSo;

        void pause() {
            long waitedMillis = loop.nowMillis() - startMillis;
            if (waitedMillis >= NOTICE_MILLIS && !saidSo) {
                saidSo = true;
                runner.say(List.of(
                        "waiting for free slots" + (ahead == 0 ? "" : ", behind " + Format.count(ahead, "job"))));
            }
            // Those far back in the queue ask less often.
            long pauseMillis = Math.min(
                    LONGEST_PAUSE_MILLIS,
                    TURN_MILLIS * (1 + ahead) + Math.min(waitedMillis / PAUSE_DIVISOR, LONGEST_PAUSE_MILLIS / 5));
            loop.after(pauseMillis, () -> loop.stop(0));
            var _ = loop.run();
        }
    }

    private void planAgain() {
        Command.Launch now = planner.plan(List.of());
        if (now.demand() == null || now.demand().ring().isEmpty()) {
            throw new LaunchException("the ring has ended while the job waited for its slots", "");
        }
        onIdleHosts = now;
        chosen = now;
        checkCanFit(now, planner);
        if (!answered) {
            // Another member may keep the ledger by now.
            ledger.close();
            ledger = ledgerOf.apply(demand());
        }
    }

    /** Throws a {@link LaunchException} for a job with --wait that would wait for good. */
    public static void checkCanFit(Command.Launch onIdleHosts, Planner planner) {
        if (fitting(onIdleHosts, Map.of(), planner) == null) {
            throw new LaunchException(
                    "the job can never fit: it needs "
                            + Objects.requireNonNull(onIdleHosts.demand()).describeLack(onIdleHosts.job(), Map.of()),
                    "Ask for fewer ranks, or add hosts or slots.");
        }
    }

    /** A survey or a restart may have changed the job's hosts. */
    @Override
    public void starting(JobContext context) {
        JobSpec job = context.spec().job();
        if (chosen.pending() != null || chosen.restarts() != null) {
            held = demand().claimOf(job);
            ledger.replace(held);
        }
    }

    @Override
    public void close() {
        ledger.close();
    }
}
