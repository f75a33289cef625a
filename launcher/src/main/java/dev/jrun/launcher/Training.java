package dev.jrun.launcher;

import dev.jrun.launcher.agent.main.AgentMain;
import dev.jrun.launcher.agent.main.AgentRegistration;
import dev.jrun.launcher.agent.main.ScheduledAgent;
import dev.jrun.launcher.agent.watch.RankWatch;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.loop.EventLoop;
import dev.jrun.launcher.base.loop.ProcessSpawner;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.launcher.base.process.RawCommandLine;
import dev.jrun.launcher.cli.command.CommandLineReader;
import dev.jrun.launcher.cli.command.LaunchCommand;
import dev.jrun.launcher.cli.options.Command;
import dev.jrun.launcher.control.run.JobRunner;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.launcher.ring.member.TrainingRing;
import dev.jrun.pmi.libpmix.PmixServer;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Signal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;

/**
 * The run from which the installer makes the AOT cache. It takes real jobs through the launcher's code and the agent's
 * in one JVM, and returns normally, since the JVM writes its record only then. It writes to the current directory.
 */
public final class Training {
    /** The argument for the larger cache, which also serves rings and schedulers' jobs. */
    private static final String FULL = "full";

    static final String PMI_RANK = """
            for request in 'init pmi_version=1 pmi_subversion=1' get_maxes get_appnum get_my_kvsname \
                "get kvsname=$PMIX_NAMESPACE key=PMI_process_mapping" \
                "put kvsname=$PMIX_NAMESPACE key=k$PMI_RANK value=v" barrier_in finalize; do
                echo "cmd=$request" >&3 && read -r reply <&3 && echo "$reply" && printf . >&2 || exit
            done
            """;

    private static final Map<String, String> ALLOCATION = Map.of(
            "SLURM_JOB_ID",
            "1",
            "SLURM_JOB_NODELIST",
            "trainee",
            "SLURM_TASKS_PER_NODE",
            "2",
            "SLURM_JOB_CPUS_PER_NODE",
            "2",
            "SLURM_NNODES",
            "1");

    private final RawCommandLine commandLine;
    private final ProcessContext process;

    private Training(RawCommandLine commandLine) throws IOException {
        this.commandLine = commandLine;
        this.process = ProcessContext.takeOver(commandLine);
    }

    /** Other arguments than {@link #FULL} are classes to load, for code that can't be run here, such as libpmix's server. */
    public static void main(String[] arguments) throws IOException, ClassNotFoundException, InterruptedException {
        Main.takeSignals();
        RawCommandLine real = RawCommandLine.read();
        Path directory = Path.of("").toAbsolutePath();
        var environment = new HashMap<>(real.environment());
        environment.put("PATH", directory + ":/usr/bin:/bin");
        var training = new Training(new RawCommandLine(List.of(), environment, real.jrunPath()));
        training.expect(0, "-np", "2", "-x", "A=b", "--timeout", "60", "true");
        Files.writeString(directory.resolve("hosts"), "localhost:2\n");
        training.expect(0, "-hostfile", directory + "/hosts", "true");
        standInForSsh(training.process, directory.resolve("ssh"));
        training.expect(0, "-np", "4", "-host", "localhost:2,trainee.invalid:2", "sh", "-c", PMI_RANK);
        standInForSsh(training.process, directory.resolve("ssh"));
        training.expect(
                0, "-host", "trainee.invalid", "--restart", "1", "sh", "-c", "[ $JRUN_ATTEMPT = 2 ] || kill -KILL $$");
        training.expect(3, "-np", "1", "sh", "-c", "echo why >&2; exit 3", ":", "-n", "1", "sleep", "60");
        training.expect(ExitStatus.ofSignal(Signal.KILL.number()), "-np", "1", "sh", "-c", "kill -KILL $$");
        training.expect(3, "-np", "1", "sleep", "60", ":", "-n", "1", "sh", "-c", "exit 3");
        training.expect(ExitStatus.NOT_FOUND, "-np", "1", "./missing");
        training.expect(0, "-np", "2", "env", "-i", "/bin/sh", "-c", "/bin/sleep 0.2; :");

        if (real.arguments().contains(FULL)) {
            training.expect(0, "-np", "2", "--summary", "sleep", "0.2");
            training.runUnderSlurm(directory);
            training.runOnARing(directory);
        }
        training.trainDialects(directory);
        var classes = new ArrayList<>(real.arguments());
        classes.remove(FULL);
        load(classes);
    }

    /** Brings in the code that only a real MPI library would run. */
    static void load(List<String> classes) throws IOException, ClassNotFoundException {
        RankWatch.rehearse();
        PmixServer.rehearse();
        for (String name : classes) {
            Class.forName(name, false, Training.class.getClassLoader());
        }
    }

    /** The stand-in for srun passes the agent's credentials on to this process, which then runs that agent. */
    private void runUnderSlurm(Path directory) throws IOException {
        Path ticket = directory.resolve("ticket");
        Descriptors.Pair started = Descriptors.pipe();
        writeScript(
                directory.resolve("srun"),
                "cd \"${0%/*}\" && head -n 1 >ticket && echo >/proc/" + Processes.pid() + "/fd/" + started.writer()
                        + " && until [ ! -e ticket ]; do sleep 0.05; done");
        Thread.ofPlatform().daemon().start(() -> {
            try {
                Descriptors.awaitInput(started.reader());
                var loop = new EventLoop();
                ProcessSpawner spawner =
                        process.spawner().ofJob(loop, process.spawner().openFileLimit(), null);
                var _ = new ScheduledAgent(new ProcessContext(loop, spawner, ALLOCATION, process.jrunPath(), null))
                        .run(List.of(AgentRegistration.FLAG, "trainee", ticket.toString()));
                Files.delete(ticket);
            } catch (IOException fault) {
                throw new UncheckedIOException(fault);
            }
        });
        var environment = new HashMap<>(commandLine.environment());
        environment.putAll(ALLOCATION);
        // A host that has no loopback does without.
        var _ = Main.run(
                process.withEnvironment(environment),
                new RawCommandLine(
                        List.of("--iface", "lo", "--timeout", "20", "sh", "-c", PMI_RANK),
                        environment,
                        commandLine.jrunPath()));
    }

    private static void writeScript(Path file, String text) throws IOException {
        Files.writeString(file, "#!/bin/sh\n" + text + "\n");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
    }

    /** A host that has no loopback, or no C compiler, does without. */
    private void runOnARing(Path directory) throws IOException, InterruptedException {
        String client = RawCommandLine.startScriptVariables().getOrDefault("JRUN_CLIENT", "");
        if (client.isEmpty()) {
            return;
        }
        TrainingRing ring;
        try {
            ring = TrainingRing.start(process);
        } catch (LaunchException | CompletionException noNetwork) {
            return;
        }
        // A sweep starts the jrun beside the start script, which may still be that of an earlier release.
        Files.createSymbolicLink(directory.resolve("jrun"), Path.of(client));
        Files.writeString(
                directory.resolve("tasks"),
                "-np 4 sh -c 'echo out'\n" + "-np 1 true\n".repeat(6) + "-np 3 sh -c 'exit 3'\n");
        var arguments = List.of(
                "sweep",
                "--ring",
                ring.name(),
                "--timeout",
                "20",
                "--output-dir",
                directory + "/sweep",
                directory + "/tasks");
        var beside = new ProcessContext(
                process.loop(), process.spawner(), process.environment(), directory + "/.jrun-start", null);
        var _ = Main.run(beside, new RawCommandLine(arguments, commandLine.environment(), beside.jrunPath()));
        ring.stop();
    }

    /** No launcher's files are read, since a site's could name other hosts. */
    private void trainDialects(Path directory) throws IOException {
        Files.createSymbolicLink(directory.resolve("mpirun"), directory.resolve("orterun"));
        Files.copy(directory.resolve("ssh"), directory.resolve("orterun"), StandardCopyOption.COPY_ATTRIBUTES);
        var caller = new CallerContext(
                Map.of("PATH", directory.toString()), directory.toString(), "trainee", 2, (path, maxBytes) -> {
                    if (path.startsWith("/sys/") || path.startsWith("/proc/")) {
                        return FileSystem.read(path, maxBytes);
                    }
                    throw new Errno(Errno.ENOENT);
                });
        for (String dialect : List.of("openmpi5", "hydra", "intel")) {
            CommandLineReader.parse("mpirun", List.of("--dialect", dialect, "-np", "1", "true"), caller);
        }
        List<String> bound = List.of("--dialect", "openmpi4", "--timeout", "60", "-np", "1", "/bin/sh", "-c", "true");
        Command job = CommandLineReader.parse("mpirun", bound, caller);
        // A host that refuses binding does without.
        var _ = new LaunchCommand(new JobRunner(process, caller), bound).run(job);
    }

    /** Makes a program that joins its input and output to an agent in this JVM, in place of a login. */
    static void standInForSsh(ProcessContext process, Path ssh) throws IOException {
        Descriptors.Pair down = Descriptors.pipe();
        Descriptors.Pair up = Descriptors.pipe();
        String descriptors = "/proc/" + Processes.pid() + "/fd/";
        writeScript(ssh, "cat " + descriptors + up.reader() + " &\nexec cat >" + descriptors + down.writer());
        new AgentMain(process, down.reader(), up.writer(), _ -> {}).start();
    }

    private void expect(int status, String... arguments) throws IOException {
        var command = new RawCommandLine(List.of(arguments), commandLine.environment(), commandLine.jrunPath());
        check(command.arguments(), Main.run(process, command), status);
    }

    static void check(List<String> command, int status, int expected) {
        if (status != expected) {
            throw new IllegalStateException(command + " gave status " + status + ", not " + expected);
        }
    }
}
