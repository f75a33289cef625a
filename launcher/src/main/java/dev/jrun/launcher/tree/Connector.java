package dev.jrun.launcher.tree;

import dev.jrun.launcher.link.Link;
import dev.jrun.scheduler.Host;

/** Starts the agent of a host. The listener is called only after this has returned. */
public interface Connector {
    Link connect(Host host, Link.Listener listener);
}
