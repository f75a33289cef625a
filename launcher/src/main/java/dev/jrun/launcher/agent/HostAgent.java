package dev.jrun.launcher.agent;

import dev.jrun.launcher.job.Failure;
import dev.jrun.launcher.job.Launch;
import dev.jrun.launcher.job.LaunchException;
import dev.jrun.launcher.job.Settings;
import dev.jrun.launcher.libc.Errno;
import dev.jrun.launcher.link.Message;
import dev.jrun.launcher.link.Stage;
import dev.jrun.launcher.loop.JobClock;
import dev.jrun.launcher.process.Machine;
import dev.jrun.launcher.process.ProcessInfo;
import dev.jrun.launcher.text.Words;
import dev.jrun.launcher.tree.Uplink;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A leaf of the tree: takes one host through a job, as its parent orders. Owned by the loop's thread. */
final class HostAgent {
    private enum State {
        WAITING,
        RUNNING,
        /** The ranks have exited, and their output is read to its end. */
        DRAINING,
        DONE,
        ENDING,
        CLEANING
    }

    private final Machine machine;
    private final Launch launch;
    private final int host;
    private final JobClock clock;
    private final Uplink uplink;
    /** Null if the host couldn't get ready. */
    private final @Nullable HostRanks ranks;

    private State state = State.WAITING;
    private boolean suspended;
    private @Nullable Preloader preloader;
    private @Nullable Stragglers stragglers;
    private @Nullable Teardown teardown;

    HostAgent(Machine machine, Message.Prepare order, Consumer<Message.Up> parent) {
        this.machine = machine;
        this.launch = order.launch();
        this.host = order.hosts().getFirst();
        this.clock = new JobClock(machine.loop());
        this.uplink = new Uplink(order, clock, parent);
        this.ranks = prepare();
    }

    private @Nullable HostRanks prepare() {
        try {
            if (!launch.job().programs().getFirst().preloaded().isEmpty()) {
                preloader = new Preloader(machine, launch, host, uplink);
            }
            Launch here = preloader == null ? launch : preloader.place();
            var prepared = new HostRanks(machine, here, host, uplink, this::fail, this::ranksChanged);
            uplink.send(new Message.Reached(host, Stage.READY));
            return prepared;
        } catch (LaunchException fault) {
            fail(Failure.of(fault));
        } catch (Errno error) {
            fail(error);
        }
        return null;
    }

    void obey(Message.Down order) {
        if (ranks == null) {
            if (order instanceof Message.End && state != State.CLEANING) {
                state = State.CLEANING;
                sayClean();
            }
            return;
        }
        switch (order) {
            case Message.Credit credit -> uplink.add(credit);
            case Message.Go _ -> start(ranks);
            case Message.Input input -> ranks.feed(input);
            case Message.Forward forward -> ranks.signal(forward.signal());
            case Message.Suspend suspend -> {
                suspended = suspend.suspended();
                clock.setPaused(suspended);
                ranks.suspend(suspended);
            }
            case Message.Release release -> ranks.wireup().release(release);
            case Message.Mail mail -> ranks.wireup().receive(mail);
            case Message.Blame blame -> ranks.blame(blame.rank());
            case Message.End end -> end(ranks, end);
            case Message.Finish _ -> cleanUp(ranks);
            case Message.Prepare _ -> throw new IllegalStateException("prepared twice");
        }
    }

    private void start(HostRanks ranks) {
        try {
            ranks.start();
            state = State.RUNNING;
        } catch (LaunchException fault) {
            fail(Failure.of(fault));
        } catch (Errno error) {
            fail(error);
        }
        if (suspended) {
            ranks.suspend(true);
        }
    }

    private void ranksChanged() {
        if (ranks == null || !ranks.haveExited()) {
            return;
        }
        if (teardown != null) {
            teardown.checkSoon();
        } else if ((state == State.RUNNING || state == State.DRAINING) && ranks.outputHasEnded()) {
            stopWatchingStragglers();
            state = State.DONE;
            uplink.send(new Message.Reached(host, Stage.DONE));
        } else if (state == State.RUNNING) {
            state = State.DRAINING;
            long graceMillis = launch.settings().graceMillisOr(Settings.DEFAULT_FAILURE_GRACE_MILLIS);
            stragglers = ranks.watchStragglers(
                    clock,
                    graceMillis,
                    killed -> notice("ended " + describe(killed) + ", which still held the output "
                            + Words.seconds(graceMillis) + " after the ranks there had exited; --grace allows more"));
        }
    }

    private void stopWatchingStragglers() {
        if (stragglers != null) {
            stragglers.stop();
        }
    }

    private void end(HostRanks ranks, Message.End order) {
        clock.setPaused(false);
        if (teardown != null) {
            teardown.shortenGrace(order.graceMillis());
        } else if (state != State.CLEANING) {
            state = State.ENDING;
            stopWatchingStragglers();
            teardown = ranks.end(clock, order, result -> ended(ranks, result));
        }
    }

    private void ended(HostRanks ranks, Teardown.Result result) {
        uplink.send(new Message.Ended(result.endedRanks(), result.killedRanks()));
        if (!result.survivors().isEmpty()) {
            notice("could not end " + describe(result.survivors()) + ": stuck in the kernel, or another user's");
        }
        cleanUp(ranks);
    }

    private void cleanUp(HostRanks ranks) {
        state = State.CLEANING;
        ranks.cleanUp(this::sayClean);
    }

    private void sayClean() {
        if (preloader != null) {
            Preloader used = preloader;
            preloader = null;
            used.cleanUp(this::sayClean);
            return;
        }
        uplink.send(new Message.Reached(host, Stage.CLEAN));
        uplink.close();
    }

    /** Once the job is ending, an abort or a cut-off request is a consequence. */
    private void fail(Failure failure) {
        if (state != State.ENDING && state != State.CLEANING) {
            uplink.send(new Message.Failed(failure));
        }
    }

    private void fail(Errno error) {
        fail(Failure.ofJrun(
                "cannot start the ranks on " + launch.job().hostName(host) + ": " + error.getMessage(),
                Machine.remedyFor(error)));
    }

    private void notice(String text) {
        uplink.send(new Message.Notice(text));
    }

    private String describe(List<ProcessInfo> processes) {
        List<String> names = processes.stream()
                .map(process -> process.name() + " (pid " + process.pid() + ")")
                .toList();
        return Words.some(names, names.size()) + " on " + launch.job().hostName(host);
    }
}
