package dev.jrun.launcher.agent;

import dev.jrun.launcher.link.Link;
import dev.jrun.launcher.link.MemoryLink;
import dev.jrun.launcher.link.Message;
import dev.jrun.launcher.process.Machine;
import dev.jrun.launcher.tree.Connector;
import dev.jrun.scheduler.Host;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs a host's ranks from this very process. */
public final class LocalConnector implements Connector {
    private final Machine machine;

    public LocalConnector(Machine machine) {
        this.machine = machine;
    }

    @Override
    public Link connect(Host host, Link.Listener listener) {
        return new MemoryLink(machine.loop(), listener, Inbox::new);
    }

    private final class Inbox implements Consumer<Message.Down> {
        private final Consumer<Message.Up> parent;
        private @Nullable HostAgent agent;

        Inbox(Consumer<Message.Up> parent) {
            this.parent = parent;
        }

        @Override
        public void accept(Message.Down order) {
            if (agent == null) {
                agent = new HostAgent(machine, (Message.Prepare) order, parent);
            } else {
                agent.obey(order);
            }
        }
    }
}
