package dev.jrun.launcher.agent.ranks;

import dev.jrun.launcher.agent.plugin.HostSnapshot;
import dev.jrun.launcher.agent.plugin.RankOutputTails;
import dev.jrun.launcher.agent.plugin.StartupTimes;
import dev.jrun.launcher.agent.pmixlib.PmixLibraries;
import dev.jrun.launcher.agent.wireup.SharedOutput;
import dev.jrun.launcher.agent.wireup.WorldWireup;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.loop.KillOnClosePipe;
import dev.jrun.launcher.net.protocol.HostState;
import dev.jrun.launcher.net.protocol.Message;
import dev.jrun.launcher.net.stream.Chunk;
import dev.jrun.launcher.plan.binding.Occupied;
import dev.jrun.launcher.plan.fabric.FabricProblem;
import dev.jrun.launcher.plan.fabric.HostCheck;
import dev.jrun.launcher.plan.job.JobSettings;
import dev.jrun.launcher.plan.job.WorldSpec;
import dev.jrun.pmi.libpmix.PmixWorld;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.FileType;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Processes.Exit;
import dev.jrun.posix.libc.Signal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One world's ranks on this host, which may be none, from their start to their last output. Owned by the loop's thread. */
final class WorldRanks implements WorldWireup.Listener {
    /** Two outputs, the PMI socket and the kill pipe's two ends. */
    private static final int DESCRIPTORS_PER_RANK = 5;

    /** A PMIx server that already runs takes this many descriptors as soon as a rank starts. */
    private static final int PMIX_DESCRIPTORS_PER_RANK = 3;

    private final HostRanks owner;
    private final HostRanks.HostContext hostContext;
    private final WorldSpec spec;
    private final List<Integer> numbers;
    private final RankStarter starter;
    private final RankOutput.Setting outputSetting;
    private final StdinWriter input;
    private final WorldWireup wireup;
    private final WrapperChecks wrappers;
    private final @Nullable Failure fabricProblem;
    private final Map<Integer, Rank> ranks = new LinkedHashMap<>();
    private @Nullable LeftoverProcesses leftovers;
    private int runningCount;
    private int openOutputCount;
    private long startNanos;
    private long startingNanos;

    /** From when all the ranks have started until they are reported done, or the job ends. */
    private boolean underWay;

    /** Checks all that can be checked, and starts nothing. {@code otherRankCount} and {@code occupied} describe the other worlds here. */
    WorldRanks(
            HostRanks owner, HostRanks.HostContext hostContext, WorldSpec spec, int otherRankCount, Occupied occupied)
            throws Errno {
        this.owner = owner;
        this.hostContext = hostContext;
        this.spec = spec;
        numbers = spec.job().placement().ranksOn(hostContext.host());
        int eachRank = DESCRIPTORS_PER_RANK + (spec.isSpawned() ? PMIX_DESCRIPTORS_PER_RANK : 0);
        int inputs = spec.settings().stdinRank() == JobSettings.STDIN_ALL ? numbers.size() : 1;
        Descriptors.checkRoomFor(eachRank * numbers.size() + inputs);
        EventLoop loop = hostContext.process().loop();
        starter = new RankStarter(
                hostContext.process(), spec, hostContext.host(), numbers, owner.mark, occupied, hostContext.uplink());
        fabricProblem = spec.settings().fabric().isEmpty() || numbers.isEmpty()
                ? null
                : checkFabric(otherRankCount + numbers.size());
        outputSetting = new RankOutput.Setting(
                loop, spec, hostContext.uplink().mergers(), numbers.size(), reachesPipe(), () -> {
                    openOutputCount--;
                    changed();
                });
        wrappers = new WrapperChecks(loop, spec, starter, this::cannotServe);
        input = new StdinWriter(loop, hostContext.uplink()::send);
        boolean oversubscribed = otherRankCount + numbers.size() > Processes.cpuCount();
        wireup = new WorldWireup(
                owner.wireup(),
                new WorldWireup.LocalWorld(
                        spec,
                        numbers,
                        oversubscribed,
                        starter.setting(WorldWireup.PMIX_LIBRARY),
                        starter.setting(PmixLibraries.STORES)),
                this);
    }

    /** Whether the ranks' stdout leaves this process as it is, by a pipe: to the user, or to an ssh link. */
    private boolean reachesPipe() {
        return spec.settings().scheduler().isEmpty()
                && spec.settings().launchMethod() != JobSettings.LaunchMethod.JOIN
                && !hostContext.process().isResident()
                && (hostContext.host() != spec.job().launcherHost()
                        || (spec.settings().output().isPlain() && FileType.of(Descriptors.STDOUT) == FileType.FIFO));
    }

    /** A spawned world that lacks the fabric fails at once. For the first world, the coordinator decides. */
    private @Nullable Failure checkFabric(int rankCount) {
        FabricProblem missing =
                HostCheck.ofThisHost().problem(spec.job(), hostContext.host(), rankCount, starter::setting);
        if (missing != null && spec.isSpawned()) {
            throw new LaunchException(
                    "cannot use --fabric " + spec.settings().fabric() + " on "
                            + spec.job().hostName(hostContext.host()) + ": " + missing.problem(),
                    missing.remedy());
        }
        return missing == null ? null : Failure.ofJrun(missing.problem(), missing.remedy());
    }

    int size() {
        return numbers.size();
    }

    /** Adds the CPUs and GPUs of the ranks that run, or have yet to start. */
    void addSharesTo(Occupied occupied) {
        for (int localRank = 0; localRank < numbers.size(); localRank++) {
            Rank rank = ranks.get(numbers.get(localRank));
            if (rank == null || rank.running) {
                starter.addShareOf(localRank, occupied);
            }
        }
    }

    Collection<Rank> started() {
        return ranks.values();
    }

    @Override
    public List<HostSnapshot.Program> programs() {
        return starter.programs(wrappers.watch::containersSharedMemory);
    }

    @Override
    public List<PmixWorld.Location> locations() {
        return starter.locations();
    }

    List<RankOutputTails.Rank> outputTails() {
        var outputTails = new ArrayList<RankOutputTails.Rank>();
        for (Rank rank : ranks.values()) {
            outputTails.add(new RankFailureFactory(spec, rank).outputTails());
        }
        return outputTails;
    }

    void open() {
        if (fabricProblem != null) {
            hostContext.uplink().send(new Message.PrepareFailed(0, hostContext.host(), fabricProblem));
        }
        wireup.open(() -> report(HostState.READY));
    }

    StartupTimes startUp() {
        return new StartupTimes(startingNanos, wireup.wiredAfter(startNanos));
    }

    void start(Message.Start order) throws Errno {
        startNanos = System.nanoTime();
        starter.chooseNetworks(order.twinAddresses());
        starter.meetAt(order.rendezvous());
        for (int localRank = 0; localRank < numbers.size(); localRank++) {
            start(localRank);
        }
        startingNanos = System.nanoTime() - startNanos;
        wrappers.start(ranks.values());
        underWay = true;
        changed();
    }

    private void start(int localRank) throws Errno {
        int number = numbers.get(localRank);
        var ranksEnds = new ArrayList<Integer>();
        try {
            boolean readsInput = !spec.isSpawned() && spec.settings().feedsStdinTo(number);
            boolean interactive = spec.isInteractive(number);
            ranksEnds.add(readsInput && !interactive ? input.open(number) : FileSystem.openNull());
            RankOutput stdout = openOutput(number, Chunk.Stream.STDOUT, ranksEnds);
            RankOutput stderr = openOutput(number, Chunk.Stream.STDERR, ranksEnds);
            if (interactive) {
                input.openTerminal(number, stdout.openKeyboard());
                Descriptors.close(ranksEnds.set(0, Descriptors.duplicate(ranksEnds.get(1), 0)));
            }
            if (interactive || spec.settings().output().merged()) {
                Descriptors.close(ranksEnds.set(2, Descriptors.duplicate(ranksEnds.get(1), 0)));
            }
            ranksEnds.add(wireup.connect(number));
            var killPipe = new KillOnClosePipe(hostContext.process().loop());
            int pid = starter.start(
                    localRank, wireup, ranksEnds, stdout.isTerminal(), exit -> exited(rank(number), exit));
            killPipe.tieTo(pid);
            var rank = new Rank(number, pid, stdout, stderr, killPipe);
            rank.stdinName = readsInput ? FileSystem.nameOf(ranksEnds.getFirst()) : "";
            ranks.put(number, rank);
            runningCount++;
        } finally {
            ranksEnds.forEach(Descriptors::close);
        }
    }

    private RankOutput openOutput(int number, Chunk.Stream stream, List<Integer> ranksEnds) throws Errno {
        var output = new RankOutput(
                outputSetting, spec.spawnInfo().firstSerial() + number, stream, starter.runsOpenMpi(number));
        ranksEnds.add(output.writeEnd());
        openOutputCount++;
        return output;
    }

    private void exited(Rank rank, Exit ofProcess) {
        if (ofProcess.onlyStopped()) {
            hostContext.onFailure().accept(blame(rank.number).touchedTerminal());
        } else if (ofProcess.signal() == 0 && ofProcess.status() == 0 && wireup.seemsUnfinalized(rank.number)) {
            rank.running = false;
            wireup.afterPmixDrained(() -> handleExit(rank, ofProcess));
        } else {
            handleExit(rank, ofProcess);
        }
    }

    private void handleExit(Rank rank, Exit ofProcess) {
        // The rank's last requests, such as an abort, explain its exit, so they are handled first.
        Exit exit = wireup.exited(rank.number, ofProcess);
        wrappers.exited(rank.number, ExitStatus.of(exit) == 0);
        input.rankExited(rank.number, spec.settings().stdinRank() == JobSettings.STDIN_ALL);
        rank.running = false;
        rank.exit = ofProcess;
        removeOpenMpRegistration(rank, ofProcess);
        rank.signal = isEndedByJrun(exit) ? 0 : exit.signal();
        if (spec.settings().reportsExits()) {
            int status = ExitStatus.of(exit);
            hostContext.uplink().send(new Message.Notice(spec.describeRank(rank.number) + ": exit code " + status));
        }
        boolean died = exit.signal() != 0 || exit.status() != 0;
        rank.failed = died || wireup.owesFinalize(rank.number);
        if (!owner.isEnding() && rank.failed) {
            RankFailureFactory failures = blame(rank.number);
            Failure failure = died
                    ? failures.died(exit, owner.oom, wrappers.hintFor(rank.number))
                    : failures.didNotFinalize(wireup.finalCall(rank.number));
            if (spec.settings().faultTolerant() && !spec.isSpawned() && wireup.isWiredUp(rank.number)) {
                hostContext.uplink().send(new Message.RankDied(hostContext.host(), rank.number, failure));
            } else {
                hostContext.onFailure().accept(failure);
            }
            if (spec.settings().outlivesRanks() && !spec.isSpawned()) {
                wireup.excludeFromFences(rank.number);
            }
        }
        // The rank counts as running until here. RankFailureFactory reads its stderr to the end, which would otherwise
        // report the host as done before the failure.
        runningCount--;
        if (haveExited()) {
            wireup.leaveFencesIfExcluded();
        }
        changed();
    }

    /** LLVM's and Intel's OpenMP libraries remove their file only at an orderly exit. */
    private static void removeOpenMpRegistration(Rank rank, Exit exit) {
        if (exit.signal() != 0 || exit.status() != 0) {
            FileSystem.remove("/dev/shm/__KMP_REGISTERED_LIB_" + rank.pid + "_" + Processes.uid());
        }
    }

    /** A crash can be seen only after the order to end, since dumping core takes long. */
    private boolean isEndedByJrun(Exit exit) {
        return owner.isEnding() && (exit.signal() == Signal.TERM.number() || exit.signal() == Signal.KILL.number());
    }

    private void changed() {
        if (!haveExited()) {
            return;
        }
        if (underWay && openOutputCount == 0) {
            stopWatching();
            if (spec.isSpawned()) {
                // The spawning rank may wait for a rank that never joined, and a world sends no progress after DONE.
                wireup.reportProgress();
            }
            report(HostState.DONE);
        } else if (underWay && leftovers == null) {
            leftovers = owner.awaitLeftovers(ranks.values(), this::finishOutput);
        }
        owner.ranksChanged();
    }

    private void report(HostState state) {
        if (!spec.isSpawned()) {
            hostContext.uplink().send(new Message.StateChanged(hostContext.host(), state));
        } else if (!numbers.isEmpty()) {
            hostContext.uplink().send(new Message.WorldStateChanged(spec.world(), hostContext.host(), state));
        }
    }

    void jobIsEnding() {
        stopWatching();
        wireup.jobIsEnding();
    }

    private void stopWatching() {
        underWay = false;
        if (leftovers != null) {
            leftovers.stop();
        }
    }

    @Override
    public void joined(int rank) {
        wrappers.joined(rank);
    }

    @Override
    public void printed(int rank, byte[] text) {
        rank(rank).stderr.insert(text);
    }

    @Override
    public void madeFile(String path) {
        owner.removeAtEnd(path);
    }

    @Override
    public List<SharedOutput> outputsOf(int rank) {
        return List.of(rank(rank).stdout, rank(rank).stderr);
    }

    @Override
    public void aborted(int rank, int code, String message) {
        rank(rank).aborted = true;
        rank(rank).abortMessage = message;
        hostContext.onFailure().accept(blame(rank).aborted(code, message));
    }

    @Override
    public boolean mayHideOpenMpi() {
        return ranks.values().stream().anyMatch(rank -> starter.mayBeWrapper(rank.number) && !rank.stdout.isTerminal());
    }

    @Override
    public List<String> outputNames() {
        return ranks.values().stream()
                .flatMap(rank -> Stream.of(rank.stdout, rank.stderr))
                .filter(output -> !output.isClosed())
                .map(RankOutput::fileName)
                .toList();
    }

    @Override
    public List<Integer> pids() {
        return ranks.values().stream()
                .filter(rank -> rank.running)
                .map(rank -> rank.pid)
                .toList();
    }

    @Override
    public int pidOf(int rank) {
        Rank started = ranks.get(rank);
        return started == null ? 0 : started.pid;
    }

    @Override
    public void cannotServe(int rank, String message, String hint) {
        hostContext
                .onFailure()
                .accept(
                        !ranks.containsKey(rank)
                                ? Failure.ofJrun("a process on " + owner.hostName() + " " + message, hint)
                                : blame(rank).cannotBeServed(message, hint));
    }

    void reportMissing(int number, boolean charm) {
        if (ranks.containsKey(number)) {
            RankFailureFactory failures = blame(number);
            hostContext
                    .onFailure()
                    .accept(charm ? failures.neverConnected() : failures.exitedEarly(wireup.hasJoined(number)));
        }
    }

    void feed(Message.Input message) {
        input.add(message.bytes());
    }

    boolean haveExited() {
        return runningCount == 0;
    }

    void finishOutput() {
        input.reportConsumed();
        for (Rank rank : ranks.values()) {
            rank.stdout.finish();
            rank.stderr.finish();
        }
    }

    /** Lets whatever the ranks left running outlive the agent. */
    void release() {
        wrappers.watch.close();
        starter.release();
        for (Rank rank : ranks.values()) {
            rank.killPipe.release();
        }
    }

    void drop() {
        release();
        wireup.drop();
    }

    private RankFailureFactory blame(int number) {
        Rank rank = rank(number);
        rank.reportedAsCause |= !owner.isEnding();
        return new RankFailureFactory(spec, rank);
    }

    private Rank rank(int number) {
        return Objects.requireNonNull(ranks.get(number));
    }
}
