package dev.jrun.launcher.agent;

import dev.jrun.launcher.job.ExitStatus;
import dev.jrun.launcher.job.Failure;
import dev.jrun.launcher.job.Launch;
import dev.jrun.launcher.libc.Descriptors;
import dev.jrun.launcher.libc.Errno;
import dev.jrun.launcher.libc.FileSystem;
import dev.jrun.launcher.libc.Processes.Exit;
import dev.jrun.launcher.libc.Signal;
import dev.jrun.launcher.link.Message;
import dev.jrun.launcher.loop.Lifeline;
import dev.jrun.launcher.loop.Timers;
import dev.jrun.launcher.process.Descendants;
import dev.jrun.launcher.process.Machine;
import dev.jrun.launcher.process.ProcessInfo;
import dev.jrun.launcher.stream.Chunk;
import dev.jrun.launcher.tree.Uplink;
import dev.jrun.launcher.wireup.JobFiles;
import dev.jrun.launcher.wireup.Wireup;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** One host's ranks, and all that is attached to them. Owned by the loop's thread. */
final class HostRanks implements Wireup.Listener {
    /** Two outputs, the PMI socket and the lifeline's two ends. */
    private static final int DESCRIPTORS_PER_RANK = 5;

    private final Launch launch;
    private final Uplink uplink;
    private final List<Integer> numbers;
    private final RankStarter starter;
    private final RankOutput.Setting outputSetting;
    private final InputFeed input;
    private final Janitor janitor;
    private final Descendants descendants;
    private final Wireup wireup;
    private final OomWatch oom = new OomWatch();
    private final Consumer<Failure> onFailure;
    private final Runnable onChange;
    private final Map<Integer, Rank> ranks = new LinkedHashMap<>();
    private int runningCount;
    private int openOutputCount;
    private boolean ending;

    /** Gets ready, and starts no rank. {@code onChange} is called when a rank exits or an output closes. */
    HostRanks(Machine machine, Launch launch, int host, Uplink uplink, Consumer<Failure> onFailure, Runnable onChange)
            throws Errno {
        this.launch = launch;
        this.uplink = uplink;
        this.onFailure = onFailure;
        this.onChange = onChange;
        numbers = launch.job().placement().ranksOn(host);
        Descriptors.checkRoomFor(DESCRIPTORS_PER_RANK * numbers.size()
                + (launch.settings().feedsStdinTo(numbers.getLast()) ? numbers.size() : 1));
        String mark = launch.id() + "." + host;
        starter = new RankStarter(machine, launch, host, numbers, mark, uplink);
        outputSetting = new RankOutput.Setting(machine.loop(), launch, uplink.lanes(), numbers.size(), () -> {
            openOutputCount--;
            onChange.run();
        });
        input = new InputFeed(machine.loop(), uplink::send);
        var files = new JobFiles(launch.id(), host, machine.environment());
        janitor = new Janitor(machine, mark, files.pathPrefixes());
        descendants = new Descendants(machine.children(), mark, janitor.pid());
        var site = new Wireup.Site(launch, host, numbers, files, descendants, starter.setting(Wireup.PMIX_LIBRARY));
        wireup = new Wireup(machine.loop(), site, uplink::send, this);
    }

    void start() throws Errno {
        starter.passOnInheritance();
        for (int localRank = 0; localRank < numbers.size(); localRank++) {
            start(localRank);
        }
    }

    private void start(int localRank) throws Errno {
        int number = numbers.get(localRank);
        var ranksEnds = new ArrayList<Integer>();
        try {
            ranksEnds.add(launch.settings().feedsStdinTo(number) ? input.open(number) : FileSystem.openNull());
            RankOutput stdout = openOutput(number, Chunk.Stream.STDOUT, ranksEnds);
            RankOutput stderr = openOutput(number, Chunk.Stream.STDERR, ranksEnds);
            ranksEnds.add(wireup.connect(number));
            var lifeline = new Lifeline();
            int pid = starter.start(localRank, wireup, ranksEnds, exit -> exited(rank(number), exit));
            lifeline.tieTo(pid);
            ranks.put(number, new Rank(number, pid, stdout, stderr, lifeline));
            runningCount++;
        } finally {
            ranksEnds.forEach(Descriptors::close);
        }
    }

    private RankOutput openOutput(int number, Chunk.Stream stream, List<Integer> ranksEnds) throws Errno {
        var output = new RankOutput(outputSetting, number, stream);
        ranksEnds.add(output.writeEnd());
        openOutputCount++;
        return output;
    }

    private void exited(Rank rank, Exit exit) {
        if (exit.onlyStopped()) {
            onFailure.accept(obituary(rank.number).touchedTerminal());
            return;
        }
        // What the rank said last, such as an abort, explains its exit and must be heard first.
        wireup.exited(rank.number);
        input.rankExited(rank.number);
        rank.running = false;
        runningCount--;
        if (launch.settings().reportsExits()) {
            uplink.send(new Message.Notice(launch.job().describeRank(rank.number) + ": exit code "
                    + (exit.signal() == 0 ? exit.status() : ExitStatus.ofSignal(exit.signal()))));
        }
        boolean died = exit.signal() != 0 || exit.status() != 0;
        rank.failed = died || wireup.owesFinalize(rank.number);
        if (!ending && rank.failed) {
            Obituary obituary = obituary(rank.number);
            onFailure.accept(died ? obituary.died(exit, oom) : obituary.didNotFinalize());
            if (launch.settings().keepGoing()) {
                wireup.excuse(rank.number);
            }
        }
        if (haveExited()) {
            wireup.retireIfExcused();
        }
        onChange.run();
    }

    @Override
    public void printed(int rank, byte[] text) {
        rank(rank).stderr.insert(text);
    }

    @Override
    public void madeFile(String path) {
        janitor.removeAtEnd(path);
    }

    @Override
    public void aborted(int rank, int code, String message) {
        onFailure.accept(obituary(rank).aborted(code, message));
    }

    @Override
    public void cannotServe(int rank, String problem, String remedy) {
        onFailure.accept(obituary(rank).cannotBeServed(problem, remedy));
    }

    void blame(int number) {
        if (ranks.containsKey(number)) {
            onFailure.accept(obituary(number).deserted(wireup.hasJoined(number)));
        }
    }

    void signal(Signal signal) {
        for (Rank rank : ranks.values()) {
            if (rank.running) {
                signal.sendToGroup(rank.pid);
            }
        }
    }

    /** Stops or continues all of the job, also what a wrapper such as timeout has put in a group of its own. */
    void suspend(boolean suspended) {
        Signal signal = suspended ? Signal.STOP : Signal.CONT;
        signal(signal);
        descendants.list().forEach(process -> signal.sendTo(process.pid()));
    }

    void feed(Message.Input message) {
        input.add(message.bytes());
    }

    Wireup wireup() {
        return wireup;
    }

    /** From now on a rank's death is a consequence, and no failure. */
    Teardown end(Timers timers, Message.End order, Consumer<Teardown.Result> onDone) {
        ending = true;
        return new Teardown(timers, ranks.values(), descendants, order.signal(), order.graceMillis(), onDone);
    }

    Stragglers watchStragglers(Timers timers, long graceMillis, Consumer<List<ProcessInfo>> onKill) {
        return new Stragglers(timers, ranks.values(), descendants, graceMillis, onKill, this::finishOutput);
    }

    boolean haveExited() {
        return runningCount == 0;
    }

    boolean outputHasEnded() {
        return openOutputCount == 0;
    }

    private void finishOutput() {
        for (Rank rank : ranks.values()) {
            rank.stdout.finish();
            rank.stderr.finish();
        }
    }

    /** Lets go of whatever still runs, and removes the job's files. */
    void cleanUp(Runnable whenDone) {
        for (Rank rank : ranks.values()) {
            rank.lifeline.release();
        }
        wireup.close(() -> {
            finishOutput();
            janitor.dismiss(wireup.wasUsed(), whenDone);
        });
    }

    private Obituary obituary(int number) {
        return new Obituary(launch.job(), rank(number));
    }

    private Rank rank(int number) {
        return Objects.requireNonNull(ranks.get(number));
    }
}
