package dev.jrun.launcher.agent.ranks;

import dev.jrun.launcher.agent.plugin.HelperCommands;
import dev.jrun.launcher.agent.plugin.HostSnapshot;
import dev.jrun.launcher.agent.plugin.RankOutputTails;
import dev.jrun.launcher.agent.plugin.StartupTimes;
import dev.jrun.launcher.agent.wireup.HostWireup;
import dev.jrun.launcher.agent.wireup.JobFiles;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.loop.Timers;
import dev.jrun.launcher.base.process.Descendants;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.launcher.base.process.ProcessInfo;
import dev.jrun.launcher.base.text.Format;
import dev.jrun.launcher.net.protocol.Message;
import dev.jrun.launcher.net.tree.Uplink;
import dev.jrun.launcher.plan.binding.Occupied;
import dev.jrun.launcher.plan.job.WorldSpec;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Signal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One host's ranks, of all the job's worlds, and what they share. Owned by the loop's thread. */
final class HostRanks {
    /** The job's place on this host. */
    record HostContext(ProcessContext process, int host, Timers clock, Uplink uplink, Consumer<Failure> onFailure) {}

    final String mark;
    final OomWatch oom = new OomWatch();

    private final HostContext hostContext;
    private final WorldSpec first;
    private final HostCleanup cleanup;
    private final Descendants descendants;
    private final HostWireup wireup;
    private final Map<Integer, WorldRanks> worlds = new LinkedHashMap<>();
    private @Nullable Teardown teardown;
    private @Nullable QueryHandler queries;
    private boolean ending;

    /** Set when --grace has cut off a process's output. The job's other hosts finish their work first. */
    private @Nullable Failure outputCutOff;

    HostRanks(HostContext hostContext, WorldSpec first, HostCleanup cleanup) throws Errno {
        this.hostContext = hostContext;
        this.first = first;
        this.cleanup = cleanup;
        ProcessContext process = hostContext.process();
        mark = cleanup.mark.text();
        process.spawner().markRanks(cleanup.mark.value());
        descendants = new Descendants(process.spawner(), cleanup.mark);
        wireup = new HostWireup(process, hostContext.host(), cleanup.files, descendants, hostContext.uplink()::send);
    }

    /** Gets ready for a world, and starts no rank. */
    void add(WorldSpec spec) throws Errno {
        int otherRankCount = 0;
        var occupied = new Occupied();
        for (WorldRanks other : worlds.values()) {
            otherRankCount += other.size();
            other.addSharesTo(occupied);
        }
        var world = new WorldRanks(this, hostContext, spec, otherRankCount, occupied);
        worlds.put(spec.world(), world);
        if (spec.isSpawned() && world.size() > 0) {
            JobFiles.pathPrefixesOf(spec).forEach(cleanup::removeAtEnd);
        }
        world.open();
    }

    /** Does nothing for a world that this host couldn't get ready for, or has dropped. */
    void withWorld(int number, Consumer<WorldRanks> action) {
        WorldRanks world = worlds.get(number);
        if (world != null) {
            action.accept(world);
        }
    }

    void drop(int number) {
        withWorld(number, WorldRanks::drop);
        worlds.remove(number);
    }

    QueryHandler queries() {
        if (queries == null) {
            queries = new QueryHandler(hostContext, this);
        }
        return queries;
    }

    List<HostSnapshot.Rank> describeRanks() {
        var ranks = new ArrayList<HostSnapshot.Rank>();
        worlds.forEach((number, world) -> world.started()
                .forEach(rank ->
                        ranks.add(new HostSnapshot.Rank(number, rank.number, rank.pid, rank.running, rank.exit))));
        return ranks;
    }

    HostSnapshot snapshot(boolean withOutputTails, CompletableFuture<List<HostSnapshot.Rank>> finalRanks) {
        WorldRanks firstWorld = worlds.get(0);
        return new HostSnapshot(
                first,
                hostContext.host(),
                firstWorld == null ? List.of() : firstWorld.programs(),
                describeRanks(),
                new HelperCommands(hostContext.process()),
                withOutputTails ? outputTails() : RankOutputTails.NONE,
                firstWorld == null ? StartupTimes.NONE : firstWorld.startUp(),
                finalRanks);
    }

    private RankOutputTails outputTails() {
        var ranks = new ArrayList<RankOutputTails.Rank>();
        for (WorldRanks world : worlds.values()) {
            ranks.addAll(world.outputTails());
        }
        return new RankOutputTails(ranks, oom.killsSinceStart());
    }

    HostWireup wireup() {
        return wireup;
    }

    String hostName() {
        return first.job().hostName(hostContext.host());
    }

    void removeAtEnd(String path) {
        cleanup.removeAtEnd(path);
    }

    void signal(Signal signal, boolean toGroups) {
        for (Rank rank : started()) {
            if (rank.running && toGroups) {
                descendants.signalGroup(signal, rank.pid);
            } else if (rank.running) {
                descendants.signal(signal, rank.pid);
            }
        }
    }

    /** Stops or continues all of the job, also what a wrapper such as timeout has put in a group of its own. */
    void suspend(boolean suspended) {
        Signal signal = suspended ? Signal.STOP : Signal.CONT;
        signal(signal, true);
        descendants.list().forEach(process -> descendants.signal(signal, process.pid()));
    }

    LeftoverProcesses awaitLeftovers(Collection<Rank> ranks, Runnable onDone) {
        long graceMillis = first.settings().graceMillis();
        var listener = new LeftoverProcesses.Listener() {
            @Override
            public void stillAwaited(List<ProcessInfo> holders) {
                notice("waiting for " + describe(holders) + ", which the ranks there left holding their output;"
                        + " to leave a process running, redirect its output or start it with setsid");
            }

            @Override
            public void killed(List<ProcessInfo> holders) {
                outputCutOff = new Failure(
                        ExitStatus.TIMEOUT,
                        "ended " + describe(holders) + ", which still held the output when the --grace of "
                                + Format.seconds(graceMillis) + " after the ranks' exit was over",
                        "Its work may be lost. Without --grace, jrun waits for it.");
            }
        };
        var leftovers = new LeftoverProcesses(hostContext.clock(), ranks, descendants, graceMillis, listener, onDone);
        leftovers.start();
        return leftovers;
    }

    /** A world's ranks have all exited. */
    void ranksChanged() {
        if (teardown != null) {
            teardown.checkSoon();
        }
    }

    /** From now on a rank's death is a consequence, and no failure. */
    boolean isEnding() {
        return ending;
    }

    /** Ends every process and cleans up. A second call can only shorten the grace. */
    void end(Message.Terminate terminate, Runnable whenClean) {
        if (teardown != null) {
            teardown.shortenGrace(terminate.graceMillis());
        } else if (!ending) {
            ending = true;
            worlds.values().forEach(WorldRanks::jobIsEnding);
            teardown = new Teardown(hostContext.clock(), started(), descendants, terminate.signal(), result -> {
                hostContext.uplink().send(new Message.Ended(result.endedRanks(), result.killedRanks()));
                if (!result.survivors().isEmpty()) {
                    notice("could not end " + describe(result.survivors())
                            + ": stuck in the kernel, or another user's");
                }
                cleanUp(whenClean);
            });
            teardown.start(terminate.graceMillis());
        }
    }

    /** Every rank of the job has succeeded. */
    void finish(Runnable whenClean) {
        if (outputCutOff != null) {
            hostContext.onFailure().accept(outputCutOff);
        }
        cleanUp(whenClean);
    }

    /** Closes the job's sockets and pipes, and leaves alone whatever still runs. */
    private void cleanUp(Runnable whenClean) {
        ending = true;
        if (queries == null) {
            release(whenClean);
        } else {
            queries.finish(() -> release(whenClean));
        }
    }

    private void release(Runnable whenClean) {
        worlds.values().forEach(WorldRanks::release);
        wireup.close(() -> {
            worlds.values().forEach(WorldRanks::finishOutput);
            whenClean.run();
        });
    }

    private List<Rank> started() {
        var ranks = new ArrayList<Rank>();
        for (WorldRanks world : worlds.values()) {
            ranks.addAll(world.started());
        }
        return ranks;
    }

    private void notice(String text) {
        hostContext.uplink().send(new Message.Notice(text));
    }

    private String describe(List<ProcessInfo> processes) {
        List<String> names = processes.stream()
                .map(process -> process.name() + " (pid " + process.pid() + ")")
                .toList();
        return Format.some(names) + " on " + hostName();
    }
}
