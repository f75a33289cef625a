package dev.jrun.launcher.loop;

import dev.jrun.posix.libc.Signal;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Turns the signals sent to this process into tasks. */
public final class Signals {
    private Signals() {}

    /** HUP stays ignored if it was, as under nohup. The others are caught whatever was inherited. */
    public static void deliver(Executor owner, Consumer<Signal> handler, Signal... signals) {
        for (Signal signal : signals) {
            if (signal == Signal.INT || signal == Signal.TERM) {
                // A script starts background commands with INT ignored, and the JVM would then refuse the handler.
                signal.restoreDefault();
            }
            sun.misc.Signal.handle(
                    new sun.misc.Signal(signal.name()), _ -> owner.execute(() -> handler.accept(signal)));
        }
    }
}
