package dev.jrun.launcher.control.inspect;

import dev.jrun.launcher.agent.plugin.HostSnapshot;
import dev.jrun.launcher.agent.plugin.RankOutputTails;
import dev.jrun.launcher.agent.plugin.TextsQuery;
import dev.jrun.launcher.net.protocol.FrameWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Asks where a rank crashed, by the addresses that it printed or else by its core. Its host replies with the report's
 * lines, and the others with none.
 *
 * @param rank such as "rank 3 on a"
 */
public record CrashQuery(String rank) implements TextsQuery {
    public static final String NAME = "crash";

    private static final int MAX_CALLERS = 3;
    private static final String CORE = "its core";

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public boolean needsOutputTails() {
        return true;
    }

    @Override
    public List<String> answer(HostSnapshot host) throws IOException {
        for (RankOutputTails.Rank crashed : host.outputTails().ranks()) {
            for (HostSnapshot.Program program : host.programs()) {
                if (crashed.name().equals(rank) && program.index() == crashed.program()) {
                    return locate(crashed, program, host);
                }
            }
        }
        return List.of();
    }

    private List<String> locate(RankOutputTails.Rank crashed, HostSnapshot.Program program, HostSnapshot host)
            throws IOException {
        var tools = new DebugTools(host);
        boolean dumped = host.ranks().stream()
                .anyMatch(each -> each.pid() == crashed.pid()
                        && each.exit() != null
                        && each.exit().dumpedCore());
        boolean piped = CoreFile.pattern().startsWith("|");
        String core = dumped && !piped ? CoreFile.find(crashed.pid(), program.directory()) : "";
        List<StackFrame> stack =
                PrintedBacktrace.stackOf(PrintedBacktrace.addressesIn(crashed.output()), program, tools);
        if (stack.isEmpty() && !core.isEmpty() && !program.ranInContainer()) {
            stack = CoreFile.stackOf(core, crashed.pid(), program.path(), tools);
        }
        List<String> lines = describe(rank, stack);
        if (!core.isEmpty()) {
            lines.add(CORE + " file is " + core + " on " + host.hostName());
        } else if (dumped && piped) {
            lines.add(CORE + ", of pid " + crashed.pid() + ", went to "
                    + CoreFile.pattern().substring(1).strip().split(" ", 2)[0] + " on " + host.hostName());
        }
        return lines;
    }

    /** Whether a line of the reply says where the core is, and not where the rank crashed. */
    public static boolean namesCore(String line) {
        return line.startsWith(CORE);
    }

    /** Begins at the innermost frame that is the program's own, and names the library call that it made. */
    static List<String> describe(String rank, List<StackFrame> stack) {
        int own = stack.size() - 1;
        while (own >= 0 && (stack.get(own).isRuntime() || stack.get(own).isUnknown())) {
            own--;
        }
        var lines = new ArrayList<String>();
        if (own >= 0) {
            String called = own + 1 < stack.size() ? ", which called " + describe(stack.get(own + 1)) : "";
            lines.add(rank + " crashed in " + StackReport.cut(stack.get(own).text()) + called);
            for (int caller = own - 1;
                    caller >= Math.max(0, own - MAX_CALLERS)
                            && !stack.get(caller).isSystem();
                    caller--) {
                lines.add("  called from " + StackReport.cut(stack.get(caller).text()));
            }
        }
        return lines;
    }

    private static String describe(StackFrame frame) {
        if (frame.isUnknown()) {
            return "an unknown address";
        }
        return (frame.function().equals(StackFrame.UNNAMED) ? "a function in " : "") + frame.name();
    }

    @Override
    public void write(FrameWriter out) {
        out.text(rank);
    }
}
