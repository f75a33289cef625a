package dev.jrun.launcher.ring.server;

import dev.jrun.launcher.base.error.DirectOutput;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.base.error.Failure;
import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.base.error.ReportLines;
import dev.jrun.launcher.base.process.ProcessContext;
import dev.jrun.launcher.base.process.RawCommandLine;
import dev.jrun.launcher.cli.command.CommandLineReader;
import dev.jrun.launcher.cli.command.CommandNames;
import dev.jrun.launcher.cli.command.LaunchCommand;
import dev.jrun.launcher.cli.options.Command;
import dev.jrun.launcher.control.run.JobRunner;
import dev.jrun.launcher.control.run.StdinReplay;
import dev.jrun.launcher.net.tree.Connector;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.launcher.plan.job.JobSecrets;
import dev.jrun.launcher.plan.job.OutputStyle;
import dev.jrun.launcher.plan.job.RecordSettings;
import dev.jrun.launcher.plan.job.RingAvailability;
import dev.jrun.launcher.plan.job.RingRefusal;
import dev.jrun.launcher.plan.job.RingRefusal.ColdFallbackException;
import dev.jrun.launcher.plan.job.WorldSpec;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import dev.jrun.posix.libc.Processes;
import dev.jrun.posix.libc.Rlimit;
import dev.jrun.posix.libc.Terminals;
import dev.jrun.scheduler.HostSlots;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One command line that a client has brought: it runs here as it would in a cold jrun, or is declined. */
final class ClientJob {

    private final JobThread thread;
    private final RingView ring;
    private final RunningJobs running;
    private final HeapBudget budget;
    private final ClientConnection client;
    private Members members;
    private boolean hasCallersUmask;
    private boolean accepted;

    ClientJob(JobThread thread, RingView ring, RunningJobs running, HeapBudget budget, ClientConnection client) {
        this.thread = thread;
        this.ring = ring;
        this.running = running;
        this.budget = budget;
        this.client = client;
        members = new Members(ring);
    }

    void run(ProcessContext member, CallerAttributes attributes) throws Errno {
        List<String> arguments = client.commandLine().arguments();
        String refusal = ring.refusalOf(client.commandLine().environment());
        if (refusal != null
                || CommandNames.isMpdCommand(client.name())
                || (!arguments.isEmpty() && CommandNames.isSubcommand(client.name(), arguments.getFirst()))) {
            client.decline(new RingRefusal(ring.name(), refusal == null ? "" : refusal, false));
            return;
        }
        int status;
        try {
            status = launch(member, attributes);
        } catch (ColdFallbackException cold) {
            client.decline(new RingRefusal(ring.name(), Objects.requireNonNull(cold.getMessage()), true));
            return;
        } catch (LaunchException fault) {
            DirectOutput.say(
                    client.stderr(),
                    client.commandLine().environment(),
                    ReportLines.lines(Failure.of(JobSecrets.hideIn(
                            fault, arguments, client.commandLine().environment()))));
            status = fault.status();
        } catch (ClientConnection.Gone killed) {
            return;
        } catch (Errno | RuntimeException | Error bug) {
            DirectOutput.sayBug(client.stderr(), bug);
            status = ExitStatus.JRUN_FAILED;
        } finally {
            running.remove(this);
            budget.release(this);
        }
        client.exit(status);
    }

    private int launch(ProcessContext member, CallerAttributes attributes) throws Errno {
        HeapBudget.checkRoomForJob();
        hasCallersUmask = attributes.applyUmask(client.umask());
        RawCommandLine commandLine = client.commandLine();
        var context = new ProcessContext(
                thread.loop(),
                attributes.applyLocal(client.pid(), thread.loop(), client::checkPresent),
                commandLine.environment(),
                member.jrunPath(),
                member);
        var caller = new CallerContext(
                        commandLine.environment(),
                        commandLine.directory(client.pid()),
                        Processes.hostName(),
                        Processes.cpuCount(),
                        this::read)
                .readingOnce();
        Command request = plan(caller, List.of());
        accepted = true;
        client.accept(
                request instanceof Command.Launch launch
                        ? launch.job().settings().lostAfterMillis()
                        : 0);
        var runner = new JobRunner(context, caller, client, this::connector);
        thread.onDismissal(
                () -> runner.dismiss("the ring's member on " + caller.hostName() + " was stopped, and ended the job"));
        return new LaunchCommand(runner, commandLine.arguments())
                .run(request, _ -> ring.ledgerOn(thread.loop()), offered -> (Command.Launch) plan(caller, offered));
    }

    private Command plan(CallerContext caller, List<HostSlots> offered) {
        // A job that waits is planned again, on the ring as it is by then.
        members = accepted ? new Members(ring) : members;
        var warm = new RingAvailability.Warm(ring.name(), members.hosts(), host -> members.find(host) != null);
        Command request = CommandLineReader.parse(
                client.name(),
                client.commandLine().arguments(),
                caller.withRing(warm).offering(offered));
        if (!accepted && request instanceof Command.Launch launch) {
            checkWrittenFiles(launch);
            if (launch.restarts() != null) {
                budget.reserveStdin(this, keptStdinBytes(), ring.self().heapBytes());
            }
        }
        return request;
    }

    private Connector connector(WorldSpec spec) {
        RingView.Claim claim =
                members.claimOf(spec.jobId(), spec.job(), client.commandLine().environment());
        running.update(this, claim);
        thread.runs(claim.ranks().getOrDefault(ring.self().host().name(), 0));
        return thread.connector(spec, CallersLimits.of(client), Map.of());
    }

    /** Nothing is read from a pipe, which would leave it empty for a cold launch. */
    private byte[] read(String path, int maxBytes) throws IOException {
        if (!accepted && (isCallersOwn(path) || FileSystem.isSpecial(path))) {
            throw new ColdFallbackException("only your own process can read " + path);
        }
        String own = "/proc/self/";
        String file = path.startsWith(own) ? "/proc/" + client.pid() + "/" + path.substring(own.length()) : path;
        if (!accepted) {
            budget.reserve(this, Math.min(sizeOf(file), maxBytes), members.all());
        }
        return FileSystem.read(file, maxBytes);
    }

    /** By way of a descriptor, since Java's paths can't hold every name. */
    private static long sizeOf(String path) throws IOException {
        int fd = FileSystem.openWithoutBlocking(path);
        try {
            return Files.size(pathOf(fd));
        } finally {
            Descriptors.close(fd);
        }
    }

    private static Path pathOf(int fd) {
        return Path.of("/proc/self/fd/" + fd);
    }

    /** The most that {@link StdinReplay} may keep. Only a regular file's size is known beforehand. */
    private long keptStdinBytes() {
        int stdin = client.stdin();
        if (Terminals.size(stdin) != null || FileSystem.nameOf(stdin).equals("/dev/null")) {
            return 0;
        }
        File file = pathOf(stdin).toFile();
        return file.isFile() ? Math.min(file.length(), StdinReplay.MAX_KEPT_BYTES) : StdinReplay.MAX_KEPT_BYTES;
    }

    private void checkWrittenFiles(Command.Launch launch) {
        OutputStyle output = launch.job().settings().output();
        if (output.terminals().interactiveRank() != OutputStyle.RankTerminals.NO_RANK) {
            throw new ColdFallbackException("only your own process can be sure to restore your terminal after --pty");
        }
        RecordSettings recording = launch.recording();
        for (String path :
                List.of(output.stdoutFile(), output.stderrFile(), recording == null ? "" : recording.file())) {
            if (isCallersOwn(path)) {
                throw new ColdFallbackException("only your own process can write " + path);
            }
        }
        if (output.hasFiles() && !hasCallersUmask) {
            throw new ColdFallbackException(
                    "the ring cannot make output files with your umask, since this host forbids unshare");
        }
        // The member does the writing, and a thread can't have a limit of its own.
        if (client.softLimit(Rlimit.FILE_SIZE) != Rlimit.FILE_SIZE.soft()
                && (output.hasFiles()
                        || recording != null
                        || Files.isRegularFile(pathOf(client.stdout()))
                        || Files.isRegularFile(pathOf(client.stderr())))) {
            throw new ColdFallbackException("the job writes files, and your limit on file size is not the ring's");
        }
    }

    private static boolean isCallersOwn(String path) {
        return path.startsWith("/dev/fd/")
                || path.startsWith("/dev/std")
                || path.equals("/dev/tty")
                || path.startsWith("/proc/self/fd/");
    }
}
