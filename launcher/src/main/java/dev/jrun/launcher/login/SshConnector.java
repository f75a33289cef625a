package dev.jrun.launcher.login;

import dev.jrun.launcher.job.Launch;
import dev.jrun.launcher.link.Link;
import dev.jrun.launcher.process.Machine;
import dev.jrun.launcher.tree.Connector;

/** Starts agents with the system's ssh, as the same jrun at the same path. */
public record SshConnector(Launch launch, Machine machine, boolean fromLauncher) implements Connector {
    @Override
    public Link connect(int host, Link.Listener listener) {
        return new Login(this, launch.job().hosts().get(host), listener);
    }
}
