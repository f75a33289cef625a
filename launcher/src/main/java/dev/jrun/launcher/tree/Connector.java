package dev.jrun.launcher.tree;

import dev.jrun.launcher.link.Link;

/** Starts the agent of a host. The listener is called only after this has returned. */
public interface Connector {
    Link connect(int host, Link.Listener listener);
}
