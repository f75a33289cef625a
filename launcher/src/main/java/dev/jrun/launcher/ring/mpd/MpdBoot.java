package dev.jrun.launcher.ring.mpd;

import dev.jrun.launcher.base.error.DirectOutput;
import dev.jrun.launcher.base.error.ExitStatus;
import dev.jrun.launcher.cli.command.MpdArguments;
import dev.jrun.launcher.cli.command.MpdHosts;
import dev.jrun.launcher.cli.command.RingArguments;
import dev.jrun.launcher.control.console.Console;
import dev.jrun.launcher.control.run.JobRunner;
import dev.jrun.launcher.control.socket.ControlSocket;
import dev.jrun.launcher.plan.job.AppSpec;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.ProgramFile;
import dev.jrun.launcher.plan.job.RingAvailability;
import dev.jrun.launcher.ring.admin.RingAdmin;
import dev.jrun.launcher.ring.admin.RingClient;
import dev.jrun.posix.libc.Errno;
import dev.jrun.scheduler.HostSlots;
import dev.jrun.scheduler.Schedulers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** mpdboot and mpdcleanup, the two commands that log in to hosts. Each returns the exit status. */
final class MpdBoot {
    private final JobRunner runner;
    private final String ringName;
    private final MpdArguments line;
    private final MpdHosts hosts;

    MpdBoot(JobRunner runner, String ringName, MpdArguments line) {
        this.runner = runner;
        this.ringName = ringName;
        this.line = line;
        hosts = new MpdHosts(line, runner.caller(), ControlSocket.ownerName(), MpdBoot::addressesOf, DirectOutput::say);
    }

    /** The host's addresses. Empty for a name that only ssh's configuration knows. */
    private static List<String> addressesOf(String hostName) {
        try {
            var addresses = new ArrayList<String>();
            for (InetAddress address : InetAddress.getAllByName(hostName)) {
                boolean own = address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null;
                addresses.add(own ? MpdHosts.OWN_ADDRESS : address.getHostAddress());
            }
            return addresses;
        } catch (IOException unknown) {
            return List.of();
        }
    }

    /** Bad input, or a host that fails the check, leaves the old ring as it is. */
    int boot() throws Errno {
        JobSpec job = hosts.jobOn(hosts.toBoot());
        if (line.has("--chkup") || line.has("--chkuponly")) {
            int status = run(job);
            if (status != ExitStatus.SUCCESS) {
                return status;
            }
            status = DirectOutput.print("there are " + job.hosts().size() + " hosts up (counting local)\n");
            if (line.has("--chkuponly")) {
                return status;
            }
        }
        Map<String, String> environment = runner.caller().environment();
        if (environment.containsKey("MPD_CON_EXT")
                && ringName.equals(RingAvailability.DEFAULT_NAME)
                && Schedulers.jobOf(environment).isEmpty()) {
            DirectOutput.say(List.of(
                    "MPD_CON_EXT has no effect; " + RingAvailability.NAME_VARIABLE + " keeps several rings apart"));
        }
        var changes = new RingAdmin(runner);
        RingClient old = RingClient.find(runner.process(), ringName);
        if (old != null) {
            var _ = changes.stop(old);
        }
        return changes.start(ringName, job, RingArguments.DEFAULT_IDLE_MILLIS);
    }

    /** Ends an old ring's members. Nothing else can be in a new ring's way, since no socket outlives its process. */
    int cleanUp() throws Errno {
        List<HostSlots> others = hosts.toClean();
        RingClient ring = RingClient.find(runner.process(), ringName);
        boolean busy = ring != null && !MpdCleanup.isIdle(ring);
        if (ring != null && !busy) {
            var _ = new RingAdmin(runner).stop(ring);
        }
        // Leave the other hosts alone if the ring is busy, or it would lose its members one by one.
        return others.isEmpty() || busy ? ExitStatus.SUCCESS : cleanUp(others);
    }

    /** Cleans these hosts, allowing for hosts that are down: a job starts nowhere if one of its hosts is down. */
    private int cleanUp(List<HostSlots> some) throws Errno {
        List<String> command = List.of(ProgramFile.JRUN, MpdCleanup.FLAG, ringName);
        JobSpec job = hosts.jobOn(some);
        int status = run(job.withPrograms(List.of(new AppSpec(job.size(), command, "/", Map.of()))));
        if (status != ExitStatus.SUCCESS && some.size() > 1) {
            for (List<HostSlots> half :
                    List.of(some.subList(0, some.size() / 2), some.subList(some.size() / 2, some.size()))) {
                if (runner.interruption() == null) {
                    var _ = cleanUp(half);
                }
            }
        }
        return status;
    }

    private int run(JobSpec job) throws Errno {
        return runner.run(
                job,
                new Console(
                        runner.process().loop(),
                        job,
                        runner.client(),
                        runner.caller().environment()),
                List.of());
    }
}
