package dev.jrun.launcher;

import dev.jrun.launcher.agent.plugin.AgentPlugins;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.launcher.base.process.RawCommandLine;
import dev.jrun.posix.libc.Descriptors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** As {@link Training}, for the cache of an agent that a login starts. The launcher is another process, so its code stays out. */
public final class AgentTraining {
    private static final String HOST = "trainee.invalid";

    private final ProcessContext process;
    private final String launcher;
    private final Path directory = Path.of("").toAbsolutePath();

    private AgentTraining(ProcessContext process, String launcher) {
        this.process = process;
        this.launcher = launcher;
    }

    /** The arguments are the launcher's start script, and classes to load. */
    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
        Main.takeSignals();
        RawCommandLine real = RawCommandLine.read();
        AgentPlugins.install(new BuiltInPlugins());
        var training = new AgentTraining(
                ProcessContext.takeOver(real), real.arguments().getFirst());

        training.expect(0, "-np", "4", "-host", "localhost:2," + HOST + ":2", "sh", "-c", Training.PMI_RANK);
        // A host that refuses binding does without.
        var _ = training.run("-host", HOST, "--bind-to", "core", "true");
        training.expect(0, "-host", HOST, "--restart", "1", "sh", "-c", "[ $JRUN_ATTEMPT = 2 ] || kill -KILL $$");
        training.expect(
                3, "-host", HOST, "-np", "1", "sh", "-c", "echo why >&2; exit 3", ":", "-n", "1", "sleep", "60");
        training.expect(0, "-host", HOST, "-np", "2", "env", "-i", "/bin/sh", "-c", "/bin/sleep 0.2; :");
        Training.load(real.arguments().subList(1, real.arguments().size()));
    }

    private void expect(int status, String... arguments) throws IOException {
        Training.check(List.of(arguments), run(arguments), status);
    }

    private int run(String... arguments) throws IOException {
        Training.standInForSsh(process, directory.resolve("ssh"));
        var command = new ArrayList<>(List.of("/bin/sh", launcher, "--timeout", "60"));
        command.addAll(List.of(arguments));
        EventLoop loop = process.loop();
        var _ = process.spawner()
                .startHelper(
                        command,
                        List.of("PATH=" + directory + ":/usr/bin:/bin"),
                        List.of(Descriptors.STDIN, Descriptors.STDOUT, Descriptors.STDERR),
                        exit -> loop.stop(ExitStatus.of(exit)));
        return loop.run();
    }
}
