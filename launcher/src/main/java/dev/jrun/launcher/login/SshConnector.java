package dev.jrun.launcher.login;

import dev.jrun.launcher.job.Launch;
import dev.jrun.launcher.link.Link;
import dev.jrun.launcher.process.Machine;
import dev.jrun.launcher.tree.Connector;
import dev.jrun.scheduler.Host;

/** Starts agents with the system's ssh or the job's other launch method, as the same jrun at the same path. */
public record SshConnector(Launch launch, Machine machine, boolean fromLauncher) implements Connector {
    @Override
    public Link connect(Host host, Link.Listener listener) {
        return new Login(this, host, listener);
    }
}
