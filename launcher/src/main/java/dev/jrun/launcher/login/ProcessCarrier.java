package dev.jrun.launcher.login;

import dev.jrun.launcher.loop.Children;
import dev.jrun.launcher.loop.Lifeline;
import dev.jrun.posix.libc.Descriptors;
import dev.jrun.posix.libc.Errno;
import java.util.List;

/** A process such as ssh, which dies with this one. Owned by the loop's thread. */
final class ProcessCarrier implements Carrier {
    private final Children children;
    private final List<String> command;
    private final List<String> environment;
    private final Lifeline lifeline;
    private boolean exited;

    ProcessCarrier(Children children, List<String> command, List<String> environment) throws Errno {
        this.children = children;
        this.command = command;
        this.environment = environment;
        lifeline = new Lifeline(children.loop());
    }

    @Override
    public void start(List<Integer> descriptors, Ending ending) throws Errno {
        try {
            lifeline.tieTo(children.startHelper(command, environment, descriptors, exit -> {
                exited = true;
                ending.ended(exit.status(), exit.signal());
            }));
        } finally {
            descriptors.forEach(Descriptors::close);
        }
    }

    @Override
    public void stop() {
        if (exited) {
            // What is left of its group serves a shared connection, such as that one's ProxyCommand.
            lifeline.release();
        } else {
            lifeline.cut();
        }
    }
}
