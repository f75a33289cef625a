package dev.jrun.launcher.control.inspect;

import dev.jrun.launcher.agent.plugin.HelperCommands;
import dev.jrun.launcher.agent.plugin.HostSnapshot;
import dev.jrun.launcher.base.process.ProcessRoot;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Signal;
import dev.jrun.posix.libc.Yama;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Finds out where this host's ranks are, several at a time. */
final class Stacks {
    /** The time for all of a host's ranks. Ranks not reached by then get only what /proc says. */
    public static final long LIMIT_MILLIS = 15_000;

    private static final long TOOL_LIMIT_MILLIS = 10_000;
    private static final long TURN_MILLIS = 20;
    private static final int MAX_TOOLS_AT_ONCE = 16;
    private static final int MAX_LOOKS = 3;
    private static final int MAX_QUOTE = 200;

    /** A process has one tracer at a time, so two queries take turns at it. */
    private static final Set<Integer> BEING_READ = ConcurrentHashMap.newKeySet();

    private final HostSnapshot snapshot;
    private final DebugTools tools;
    private final long startNanos = System.nanoTime();

    private Stacks(HostSnapshot snapshot) {
        this.snapshot = snapshot;
        tools = new DebugTools(snapshot);
    }

    static List<StackGroup> of(HostSnapshot snapshot) {
        return StackGroup.merge(new Stacks(snapshot).look());
    }

    private List<StackGroup> look() {
        // A tool waits for a process that is stuck in the kernel, so those must not use up the others' time.
        List<RankProcess> processes = RankProcess.all(snapshot).stream()
                .map(process -> Map.entry(process.state().equals(RankProcess.IN_KERNEL), process))
                .sorted(Comparator.comparing(Map.Entry::getKey))
                .map(Map.Entry::getValue)
                .toList();
        try (ExecutorService pool =
                Executors.newFixedThreadPool(Math.clamp(Processes.cpuCount(), 2, MAX_TOOLS_AT_ONCE))) {
            List<CompletableFuture<StackGroup>> looks =
                    processes.stream().map(process -> beginLook(process, pool)).toList();
            return looks.stream().map(CompletableFuture::join).toList();
        }
    }

    /** Where the ranks have used up the limit on processes, this thread can still read what /proc says of them. */
    private CompletableFuture<StackGroup> beginLook(RankProcess process, ExecutorService pool) {
        try {
            return CompletableFuture.supplyAsync(() -> lookInTurn(process), pool);
        } catch (OutOfMemoryError noThread) {
            return CompletableFuture.completedFuture(lookInTurn(process));
        }
    }

    private StackGroup lookInTurn(RankProcess process) {
        boolean hasTurn = BEING_READ.add(process.pid());
        while (!hasTurn && millisLeft() > 0) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(TURN_MILLIS));
            hasTurn = BEING_READ.add(process.pid());
        }
        try {
            HostSnapshot.Rank rank = process.rank();
            return StackGroup.of(
                    new StackGroup.Member(rank.world(), rank.number(), snapshot.hostName(), process.pid()),
                    sight(process));
        } finally {
            if (hasTurn) {
                BEING_READ.remove(process.pid());
            }
        }
    }

    private StackGroup.Sample sight(RankProcess process) {
        // First, because a tool interrupts the system call.
        String state = process.state();
        String systemCall = RankProcess.systemCall(process.pid());
        String waitChannel = process.waitChannel();
        List<StackFrame> stack = List.of();
        String reason = "";
        if (!state.equals(RankProcess.EXITED)) {
            try {
                stack = stackOf(process.pid(), state);
                for (int looks = 1; looks < MAX_LOOKS && state.equals(RankProcess.RUNNING) && isCut(stack); looks++) {
                    stack = stackOf(process.pid(), state);
                }
            } catch (IOException unseen) {
                reason = String.valueOf(unseen.getMessage());
                state = process.state().equals(RankProcess.EXITED) ? RankProcess.EXITED : state;
            }
        }
        return new StackGroup.Sample(process.name(), state, systemCall, waitChannel, stack, reason);
    }

    /** A rank that was caught in code without unwinding tables will be elsewhere at the next look. */
    private static boolean isCut(List<StackFrame> stack) {
        return stack.size() <= 2 && !stack.getFirst().function().equals("main");
    }

    private List<StackFrame> stackOf(int pid, String state) throws IOException {
        boolean python = PythonStacks.runIn(pid) && tools.hasFor(pid, PythonStacks.TOOL);
        Unwinder.Stack found;
        try {
            found = nativeStackOf(pid, state);
        } catch (IOException unseen) {
            List<StackFrame> lines = python ? pythonStackOf(pid, pid, state) : List.of();
            if (lines.isEmpty()) {
                throw unseen;
            }
            return lines;
        }
        return python ? PythonStacks.merge(pythonStackOf(pid, found.thread(), state), found.frames()) : found.frames();
    }

    private List<StackFrame> pythonStackOf(int pid, int thread, String state) {
        try {
            return PythonStacks.stackIn(attach(PythonStacks.TOOL, PythonStacks.arguments(pid), pid, state), thread);
        } catch (IOException unseen) {
            return List.of();
        }
    }

    private Unwinder.Stack nativeStackOf(int pid, String state) throws IOException {
        String reason = DebugTools.NO_UNWINDER;
        for (Unwinder tool : Unwinder.values()) {
            if (tools.has(tool.program)) {
                String output;
                try {
                    output = attach(tool.program, tool.arguments(pid, ProcessRoot.of(pid)), pid, state);
                } catch (HelperCommands.NotStartedException broken) {
                    reason = String.valueOf(broken.getMessage());
                    continue;
                }
                Unwinder.Stack stack = tool.stackIn(output, pid);
                if (!stack.frames().isEmpty()) {
                    return stack;
                }
                if (isDenial(output)) {
                    throw new IOException(denial(Yama.scope()));
                }
                reason = output.contains("'--sysroot")
                        ? "the rank is in a container, which takes gdb, or eu-stack 0.192 or later"
                        : tool.program + " failed: " + lastWords(output, pid);
            }
        }
        throw new IOException(reason);
    }

    /** Runs a tool that traces the process, and returns what it printed. */
    private String attach(String tool, List<String> arguments, int pid, String state) throws IOException {
        if (!RankProcess.status(pid, "TracerPid").matches("0?")) {
            throw new IOException("a debugger or tracer is attached already");
        }
        String output = runOn(tool, arguments, pid, state);
        return isDenial(output) && Yama.scope().equals("1") && DebugTools.admitTo(pid)
                ? runOn(tool, arguments, pid, state)
                : output;
    }

    private String runOn(String tool, List<String> arguments, int pid, String state) throws IOException {
        long limitMillis = Math.min(TOOL_LIMIT_MILLIS, millisLeft());
        if (limitMillis <= 0) {
            throw new IOException("the time for that host's stacks ran out");
        }
        HelperCommands.Output output = tools.run(tool, arguments, limitMillis);
        // To attach is to send STOP, which a tool that was killed has not taken back.
        if (output.exit().signal() != 0 && !state.equals(RankProcess.STOPPED)) {
            Signal.CONT.sendTo(pid);
        }
        if (output.exit().signal() == Signal.KILL.number() && !output.text().contains("#0")) {
            throw new IOException(tool + " did not finish in time");
        }
        return output.text();
    }

    private static boolean isDenial(String output) {
        return output.contains("Operation not permitted")
                || output.toLowerCase(Locale.ROOT).contains("permission denied");
    }

    static String denial(String yamaScope) {
        return switch (yamaScope.strip()) {
            case "", "0" ->
                "ptrace is denied; the program is setuid, unreadable or not dumpable, or a container forbids it";
            case "1" ->
                "ptrace is denied, as kernel.yama.ptrace_scope is 1; have it set to 0, or call"
                        + " prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY) in the program";
            default -> "ptrace is denied, as kernel.yama.ptrace_scope is " + yamaScope.strip();
        };
    }

    /** Without the pid, so that ranks with the same reason merge. */
    private static String lastWords(String output, int pid) {
        String text = output.strip();
        String line = text.substring(text.lastIndexOf('\n') + 1).replace(Integer.toString(pid), "PID");
        return line.isEmpty() ? "it printed nothing" : line.substring(0, Math.min(line.length(), MAX_QUOTE));
    }

    private long millisLeft() {
        return LIMIT_MILLIS - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
    }
}
