package dev.jrun.launcher.control.run;

import dev.jrun.launcher.control.console.Console;
import dev.jrun.launcher.control.coordinator.JobPlugin;
import dev.jrun.launcher.control.restart.Restarter;
import dev.jrun.launcher.control.socket.ControlSocket;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.RestartPolicy;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.Terminals;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Runs a job until it succeeds, or may not be started again. Owned by the loop's thread. */
public final class RestartLoop {
    private RestartLoop() {}

    /** Each attempt gets plug-ins of its own, and each restart first goes through {@code awaitSlots}, which is told when to give up. Returns the exit status. */
    public static int run(
            JobRunner runner,
            JobSpec first,
            Console console,
            RestartPolicy restarts,
            Supplier<List<JobPlugin>> plugins,
            BiConsumer<JobSpec, BooleanSupplier> awaitSlots)
            throws Errno {
        var stdio = new StdinReplay(
                console, runner.process().loop(), Terminals.size(runner.client().stdin()) == null);
        var restarter =
                new Restarter(restarts, runner.caller().hostName(), stdio::isComplete, StdinReplay.MAX_KEPT_BYTES);
        restarter.spend(runner.surveyMillis());
        ControlSocket socket = runner.newSocket();
        JobSpec job = restarter.first(first);
        while (true) {
            var all = new ArrayList<>(plugins.get());
            // The restarter comes last, so that its line closes the report.
            all.add(restarter);
            int status = runner.runAttempt(job, stdio, all, socket, restarter.mayRestart());
            JobSpec planned = restarter.next();
            if (planned != null) {
                awaitSlots.accept(planned, restarter::isCalledOff);
            }
            runner.say(restarter.reconsider());
            job = restarter.next();
            if (job == null) {
                runner.dismissAgents();
                int last = restarter.statusAfter(status);
                socket.close(last);
                return last;
            }

            console.startOver(job);
        }
    }
}
