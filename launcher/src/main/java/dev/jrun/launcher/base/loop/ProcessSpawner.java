package dev.jrun.launcher.base.loop;

import dev.jrun.posix.ByteText;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.OverlappedSpawn;
import dev.jrun.posix.libc.Processes.Command;
import dev.jrun.posix.libc.Processes.Exit;
import dev.jrun.posix.libc.Rlimit;
import dev.jrun.posix.libc.Signal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Starts one loop's children, and reports their exits on it. Owned by the loop's thread. Tests extend it with a fake. */
public class ProcessSpawner {
    private static final RankAttributes OF_HELPERS = new RankAttributes(077, "/", Map.of(), false, false);

    private final EventLoop loop;
    private final Reaper reaper;
    private final long openFileLimit;
    private final boolean inMember;
    private final @Nullable ExecStep step;
    private final Map<Integer, Consumer<Exit>> exitHandlers = new HashMap<>();

    /** By a program's path and directory, once one of its ranks has started. */
    private final Map<List<String>, OverlappedSpawn> started = new HashMap<>();

    private @Nullable Long rankMark;

    /** Children get {@code openFileLimit}, the user's own, in place of the limit that jrun raised for itself. */
    public ProcessSpawner(EventLoop loop, long openFileLimit) {
        this(loop, new Reaper(), openFileLimit, false, null);
    }

    private ProcessSpawner(
            EventLoop loop, Reaper reaper, long openFileLimit, boolean inMember, @Nullable ExecStep step) {
        this.loop = loop;
        this.reaper = reaper;
        this.openFileLimit = openFileLimit;
        this.inMember = inMember;
        this.step = step;
    }

    /** Once in a process: from now on it adopts orphans, and waits for all of its children. */
    public void startReaping() {
        reaper.startWaiting(loop);
    }

    /**
     * For one job of a ring's member, on that job's thread.
     *
     * @param step null where the installation has none, since no C compiler worked
     */
    public ProcessSpawner ofJob(EventLoop jobsLoop, long jobsFileLimit, @Nullable ExecStep step) {
        var job = new ProcessSpawner(jobsLoop, reaper, jobsFileLimit, true, step);
        jobsLoop.onClose(() -> reaper.rankGroups.values().removeIf(job::equals));
        return job;
    }

    /** Ranks that start from now on get this soft limit on file locks, which Linux ignores and all their descendants inherit. */
    public void markRanks(long softFileLockLimit) {
        rankMark = softFileLockLimit;
        started.clear();
    }

    /** Returns the process id. Call {@link Descriptors#closeAllOnExec} first, once for a batch of ranks. */
    public int startRank(
            String path,
            List<String> arguments,
            List<String> environment,
            List<Integer> fds,
            RankAttributes attributes,
            Consumer<Exit> onExit)
            throws Errno {
        String terminal = attributes.ownsTerminal() ? FileSystem.nameOf(fds.getFirst()) : "";
        var command = new Command(
                path, arguments, environment, fds, attributes.ownsTerminal(), terminal, openFileLimit, List.of());
        boolean isPlain = !attributes.measured() && !attributes.ownsTerminal() && OverlappedSpawn.canGive(fds);
        int pid = isPlain ? startOverlapped(command, attributes) : startInTurn(command, attributes);
        reaper.rankGroups.put(pid, this);
        exitHandlers.put(pid, onExit);
        return pid;
    }

    /** Only a program's first rank is waited for, so that a failure is explained. */
    private int startOverlapped(Command command, RankAttributes attributes) throws Errno {
        Runnable checkWanted = step == null ? () -> {} : step.checkWanted();
        checkWanted.run();
        List<String> program = List.of(command.path(), attributes.directory());
        OverlappedSpawn proven = started.get(program);
        if (proven != null) {
            return reaper.start(() -> proven.start(command, OverlappedSpawn.NO_REPORT), this);
        }
        var spawn = new OverlappedSpawn(attributes.directory(), attributes.umask(), limitsOf(marked(attributes)));
        int pid = ExecStep.awaitExec(report -> reaper.start(() -> spawn.start(command, report), this), checkWanted);
        started.put(program, spawn);
        return pid;
    }

    private int startInTurn(Command command, RankAttributes attributes) throws Errno {
        String stepPath = attributes.measured() && command.terminal().isEmpty() ? stepPath() : "";
        RankAttributes marked = marked(attributes);
        if (step == null) {
            return marked.applyDuring(
                    () -> stepPath.isEmpty()
                            ? reaper.start(command, this)
                            : SiblingStep.start(stepPath, "", command, reaper, this, () -> {}),
                    inMember);
        }
        if (stepPath.isEmpty()) {
            return step.start(command, marked, given -> reaper.start(given, this));
        }
        step.checkWanted().run();
        return SiblingStep.start(stepPath, step.settingsFor(marked), command, reaper, this, step.checkWanted());
    }

    private RankAttributes marked(RankAttributes attributes) {
        return rankMark == null ? attributes : attributes.with(Rlimit.FILE_LOCKS, rankMark);
    }

    /** The limits in which a rank may differ from this process. */
    private Map<Rlimit, Rlimit.Values> limitsOf(RankAttributes attributes) {
        var limits = new HashMap<Rlimit, Rlimit.Values>(step == null ? Map.of() : step.limits());
        attributes.with(Rlimit.OPEN_FILES, openFileLimit).softLimits().forEach((limit, soft) -> {
            Rlimit.Values ofJob = limits.get(limit);
            long hard = ofJob == null ? limit.hard() : ofJob.hard();
            limits.put(limit, new Rlimit.Values(Long.compareUnsigned(soft, hard) < 0 ? soft : hard, hard));
        });
        return limits;
    }

    /** Empty if the installation has no jrun-step, or an upgrade has removed it. */
    private String stepPath() {
        String path = step == null ? System.getProperty("java.home") + "/bin/jrun-client" : step.path();
        return FileSystem.exists(ByteText.fromUnicode(path)) ? ByteText.fromUnicode(path) : "";
    }

    /** Starts a program that works for jrun, out of reach of the terminal's signals and prompts. */
    public int startHelper(List<String> command, List<String> environment, List<Integer> fds, Consumer<Exit> onExit)
            throws Errno {
        return startHelper(command, environment, fds, List.of(), onExit);
    }

    /** For a program that would handle these signals even if it inherited them as ignored. */
    public int startHelper(
            List<String> command,
            List<String> environment,
            List<Integer> fds,
            List<Signal> blocked,
            Consumer<Exit> onExit)
            throws Errno {
        return startHelper(
                new Command(command.getFirst(), command, environment, fds, true, "", openFileLimit, blocked), onExit);
    }

    /** For a program that must be suspended whenever a scheduler suspends this process's session. */
    public int startHelperInSession(
            List<String> command, List<String> environment, List<Integer> fds, Consumer<Exit> onExit) throws Errno {
        return startHelper(
                new Command(command.getFirst(), command, environment, fds, false, "", openFileLimit, List.of()),
                onExit);
    }

    /** For a program that a user talks to. The terminal becomes its three streams, and its controlling terminal. */
    public int startHelperOn(int terminal, List<String> command, List<String> environment, Consumer<Exit> onExit)
            throws Errno {
        List<Integer> fds = List.of(terminal, terminal, terminal);
        return startHelper(
                new Command(
                        command.getFirst(),
                        command,
                        environment,
                        fds,
                        true,
                        FileSystem.nameOf(terminal),
                        openFileLimit,
                        List.of()),
                onExit);
    }

    private int startHelper(Command helper, Consumer<Exit> onExit) throws Errno {
        Descriptors.closeAllOnExec();
        int pid = step == null
                ? reaper.start(helper, this)
                : step.start(helper, OF_HELPERS, given -> reaper.start(given, this));
        exitHandlers.put(pid, onExit);
        return pid;
    }

    public EventLoop loop() {
        return loop;
    }

    /** The soft limit that each child gets. */
    public long openFileLimit() {
        return openFileLimit;
    }

    /** Whether one of the ranks that were started here has or had this process id. */
    public boolean isRankGroup(int processGroup) {
        return equals(reaper.rankGroups.get(processGroup));
    }

    /** Whether jrun started the running process that leads this group. */
    public boolean hasStartedGroup(int processGroup) {
        return reaper.hasStarted(processGroup);
    }

    /** Whether this process may adopt orphans of programs that are neither this job's nor its own helpers. */
    public boolean mayAdoptStrangers() {
        return inMember || reaper.inheritedChildren;
    }

    void exited(Exit exit) {
        if (exit.onlyStopped()) {
            // Nothing would ever continue a rank that the terminal stopped, so such a stop is reported like an exit.
            Consumer<Exit> handler = isRankGroup(exit.pid()) ? exitHandlers.get(exit.pid()) : null;
            if (handler != null && (exit.signal() == Signal.TTIN.number() || exit.signal() == Signal.TTOU.number())) {
                handler.accept(exit);
            }
            return;
        }
        Consumer<Exit> handler = exitHandlers.remove(exit.pid());
        if (handler != null) {
            handler.accept(exit);
        }
    }
}
