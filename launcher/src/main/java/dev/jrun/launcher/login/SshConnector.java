package dev.jrun.launcher.login;

import dev.jrun.env.RankEnvironment;
import dev.jrun.launcher.job.Failure;
import dev.jrun.launcher.job.Launch;
import dev.jrun.launcher.libc.Errno;
import dev.jrun.launcher.link.Link;
import dev.jrun.launcher.link.Message;
import dev.jrun.launcher.process.Descendants;
import dev.jrun.launcher.process.Machine;
import dev.jrun.launcher.process.PathSearch;
import dev.jrun.launcher.tree.Connector;
import dev.jrun.scheduler.Host;
import dev.jrun.scheduler.ssh.SshCommand;
import java.util.List;
import java.util.Map;

/** Starts agents with the system's ssh, as the same jrun at the same path. */
public final class SshConnector implements Connector {
    private final Launch launch;
    private final Machine machine;
    private final boolean fromLauncher;

    public SshConnector(Launch launch, Machine machine, boolean fromLauncher) {
        this.launch = launch;
        this.machine = machine;
        this.fromLauncher = fromLauncher;
    }

    @Override
    public Link connect(int hostIndex, Link.Listener listener) {
        Host host = launch.job().hosts().get(hostIndex);
        Map<String, String> environment = SshCommand.environment(machine.environment());
        environment.put(RankEnvironment.AGENT_MARK, Descendants.HELPER_MARK);
        String ssh = PathSearch.find(SshCommand.PROGRAM, environment);
        if (ssh == null) {
            return failed(host, "there is no ssh on the PATH", "Install the OpenSSH client.", listener);
        }
        List<String> command = SshCommand.startAgent(ssh, host, machine.jrunPath(), !fromLauncher);
        var login = new SshLink.Login(host.name(), machine.jrunPath(), command, Machine.entries(environment));
        try {
            return new SshLink(
                    machine.loop(), machine.children(), login, launch.settings().lostAfterMillis(), listener);
        } catch (Errno e) {
            return failed(host, "cannot run " + ssh + ": " + e.getMessage(), Machine.remedyFor(e), listener);
        }
    }

    private Link failed(Host host, String reason, String remedy, Link.Listener listener) {
        Failure failure = Failure.ofJrun("cannot log in to " + host.name() + ": " + reason, remedy);
        var report = machine.loop().after(0, () -> listener.broken(failure));
        return new Link() {
            @Override
            public void send(Message.Down message) {
                throw new IllegalStateException("the link was never established");
            }

            @Override
            public void abort() {
                report.cancel();
            }
        };
    }
}
