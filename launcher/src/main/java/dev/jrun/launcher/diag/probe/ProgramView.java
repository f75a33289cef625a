package dev.jrun.launcher.diag.probe;

import dev.jrun.env.RankEnvironment;
import dev.jrun.launcher.agent.plugin.HelperCommands;
import dev.jrun.launcher.agent.plugin.HostSnapshot;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.process.Descendants;
import dev.jrun.launcher.base.process.PathSearch;
import dev.jrun.launcher.base.process.ProcessInfo;
import dev.jrun.launcher.base.process.ProcessRoot;
import dev.jrun.launcher.plan.container.ApptainerCommand;
import dev.jrun.launcher.plan.container.ApptainerIsolation;
import dev.jrun.launcher.plan.program.ProgramLook;
import dev.jrun.posix.libc.FileSystem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One of a job's programs, and the files around it, as its ranks find them. For {@code apptainer exec IMAGE ./app} that is
 * ./app in the image, where a shell waits for as long as the view is open. The program is never run. Every method blocks.
 */
public final class ProgramView implements AutoCloseable {
    /** Long enough to read all of a program's libraries. */
    private static final long LIMIT_MILLIS = 25_000;

    private static final String MARK = "jrun-view";
    private static final String END = "\0end\n";
    private static final String IN_DIRECTORY = "cd \"$0\" && exec \"$@\"";
    private static final String DESCRIBE_AND_WAIT =
            "printf '\\000%s\\000%s\\000%s\\000%s\\000end\\n' \"$0\" \"$(command -v \"$1\")\" \"$PWD\" \"${LD_LIBRARY_PATH-}\"; read -r _";

    private final HelperCommands commands;
    private final HostSnapshot.Program outer;
    private HostSnapshot.Program program;
    private ProcessRoot root = ProcessRoot.HOST;
    private List<String> entry = List.of();
    private String problem = "";
    private HelperCommands.@Nullable Running shell;

    private ProgramView(HostSnapshot.Program program, HelperCommands commands) {
        this.commands = commands;
        this.program = program;
        outer = program;
    }

    /** An image that would have to be fetched, or that has no shell, is not entered. */
    public static ProgramView open(HostSnapshot.Program program, HelperCommands commands) throws IOException {
        var view = new ProgramView(program, commands);
        ApptainerCommand call = ApptainerCommand.in(program.command());
        if (call != null && !call.program().isEmpty() && !call.image().matches("(?!instance:)[a-z-]+:.*")) {
            view.enter(call);
        }
        return view;
    }

    private void enter(ApptainerCommand call) throws IOException {
        var words = new ArrayList<>(List.of("/bin/sh", "-c", IN_DIRECTORY, outer.directory()));
        words.addAll(call.exec());
        List<String> intoContainer = List.copyOf(words);
        String name = call.program().getFirst();
        words.addAll(List.of("/bin/sh", "-c", DESCRIBE_AND_WAIT, MARK, name));
        HelperCommands.Running started = commands.start(words, environmentOfHelper(), LIMIT_MILLIS);
        String text = started.readThrough(END);
        ProcessRoot found = text == null ? ProcessRoot.HOST : rootBelow(started.pid());
        if (text == null || !FileSystem.isDirectory(found.prefix() + "/dev") || found.isHosts()) {
            HelperCommands.Output output = started.finish();
            String last = output.text().strip().lines().reduce("", (_, line) -> line);
            problem = text == null
                            && output.exit().signal() == 0
                            && output.exit().status() != ExitStatus.NOT_FOUND
                            && !last.contains("/bin/sh")
                    ? last
                    : "";
            return;
        }
        String[] fields = text.substring(text.indexOf("\0" + MARK + "\0") + 1).split("\0", -1);
        shell = started;
        entry = intoContainer;
        root = found;
        String path = fields[1].isEmpty() ? "" : PathSearch.within(fields[2], fields[1]);
        problem = root.reach(path).isEmpty() ? "the container of " + call.image() + " has no " + name : "";
        program = new HostSnapshot.Program(
                outer.index(), call.program(), path, fields[2], Map.of("LD_LIBRARY_PATH", fields[3]), "");
    }

    private Map<String, String> environmentOfHelper() {
        var environment = new HashMap<>(outer.environment());
        environment.put(RankEnvironment.AGENT_MARK, Descendants.HELPER_MARK);
        return environment;
    }

    /** Apptainer's own first process keeps the host's root. */
    private static ProcessRoot rootBelow(int first) {
        Map<Integer, List<ProcessInfo>> byParent = Descendants.processesByParent();
        var family = new ArrayList<>(List.of(first));
        for (int i = 0; i < family.size(); i++) {
            byParent.getOrDefault(family.get(i), List.of()).forEach(child -> family.add(child.pid()));
        }
        return family.reversed().stream()
                .filter(pid ->
                        FileSystem.readOrEmpty("/proc/" + pid + "/cmdline").contains(MARK))
                .map(ProcessRoot::of)
                .findFirst()
                .orElse(ProcessRoot.HOST);
    }

    /** Its paths are those under {@link #root}. */
    public HostSnapshot.Program program() {
        return program;
    }

    public ProcessRoot root() {
        return root;
    }

    /** Why the container, or the program in it, would not start. Empty if nothing is known against them. */
    public String problem() {
        return problem;
    }

    /** Where the ranks' /dev/shm can be reached. */
    public Path sharedMemory() {

        ApptainerIsolation isolation = root.isHosts()
                ? null
                : ApptainerIsolation.of(outer.command(), ProgramLook.scriptAt(outer.path()), outer.environment());
        // In place of a private one, ranks get a directory of the host's.
        return Path.of(isolation == null || isolation.hidesSharedMemory() ? "" : root.prefix(), "/dev/shm");
    }

    /** Runs a tool where the program would run. */
    HelperCommands.Output run(List<String> command, long limitMillis) throws IOException {
        var words = new ArrayList<>(entry);
        words.addAll(command);
        return commands.run(words, entry.isEmpty() ? Map.of() : environmentOfHelper(), limitMillis);
    }

    @Override
    public void close() throws IOException {
        if (shell != null) {
            var _ = shell.finish();
        }
    }
}
