package dev.jrun.launcher.control;

import dev.jrun.launcher.coordinator.Aide;
import dev.jrun.launcher.coordinator.Coordinator;
import dev.jrun.launcher.coordinator.Course;
import dev.jrun.launcher.hang.Survey;
import dev.jrun.launcher.inspect.RankUsage;
import dev.jrun.launcher.job.Failure;
import dev.jrun.launcher.json.Json;
import dev.jrun.posix.libc.Signal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Carries out orders for one job, through all its attempts. Owned by the loop's thread. */
public final class JobService implements Aide {
    private static final String STARTING = "starting";
    private static final String RUNNING = "running";
    private static final String ENDING = "ending";

    private final List<Consumer<Reply>> awaitingEnd = new ArrayList<>();
    private final int pid;
    private @Nullable Desk desk;
    private @Nullable Coordinator coordinator;
    private String state = STARTING;
    private long startMillis;

    /** {@code pid} is that of the jrun that the user started. */
    public JobService(int pid) {
        this.pid = pid;
    }

    /** Comes before any order. The coordinator is one that has this among its aides. */
    public void steer(Coordinator job) {
        coordinator = job;
    }

    @Override
    public void starting(Desk given, Course course) {
        startMillis = given.timers().nowMillis() - (desk == null ? 0 : elapsedMillis());
        desk = given;
        state = STARTING;
    }

    @Override
    public void running(Desk given) {
        state = RUNNING;
    }

    @Override
    public void ending(Desk given, @Nullable Failure cause) {
        state = ENDING;
    }

    /** The caller has made sure that {@code sender} is the job's owner. {@code reply} gets one line, in time. */
    public void serve(String line, String sender, Consumer<String> reply) {
        Consumer<Reply> then = answer -> reply.accept(Json.write(answer));
        try {
            obey(Json.read(line, Order.class), sender, then);
        } catch (IOException garbled) {
            then.accept(Reply.refusing("it did not understand the request"));
        }
    }

    /** The job has said its last word. */
    public void exited(int status) {
        if (awaitingEnd.isEmpty()) {
            return;
        }
        Reply reply = Reply.saying(List.of("job " + desk().launch().jobId() + " has ended, with status " + status));
        awaitingEnd.forEach(then -> then.accept(reply));
    }

    private void obey(Order order, String sender, Consumer<Reply> then) {
        if (!desk().launch().jobId().equals(order.job())) {
            then.accept(Reply.refusing("the request is for another job"));
            return;
        }
        switch (order.verb()) {
            case null -> then.accept(Reply.refusing("its jrun doesn't know that request"));
            case PS -> describe(then);
            case STACKS -> showStacks(then);
            case KILL -> kill(order.signal(), sender, then);
        }
    }

    private void describe(Consumer<Reply> then) {
        if (state.equals(RUNNING)) {
            Survey.usage(desk().inquirer(), usage -> then.accept(status(usage.found(), usage.gaps())));
        } else {
            then.accept(status(List.of(), List.of()));
        }
    }

    private Reply status(List<RankUsage> ranks, List<String> notes) {
        var status = new JobStatus(
                desk().launch().jobId(),
                state,
                pid,
                elapsedMillis() / 1000,
                desk().launch().job().size(),
                desk().inquirer().hostNames(),
                desk().launch().job().programs().getFirst().command(),
                ranks,
                notes);
        return new Reply("", List.of(), status);
    }

    private void showStacks(Consumer<Reply> then) {
        if (state.equals(RUNNING)) {
            Survey.stacks(desk().inquirer(), lines -> then.accept(Reply.saying(lines)));
        } else {
            then.accept(Reply.refusing("it is " + state));
        }
    }

    private void kill(@Nullable Signal signal, String sender, Consumer<Reply> then) {
        Coordinator job = Objects.requireNonNull(coordinator);
        if (signal != null && Order.ENDING.contains(signal)) {
            awaitingEnd.add(then);
            job.endOnRequest(signal, sender + " ended the job with jrun kill, by SIG" + signal);
        } else if (signal == null || !Order.PASSED_ON.contains(signal)) {
            then.accept(Reply.refusing("its jrun doesn't send that signal"));
        } else if (state.equals(STARTING)) {
            then.accept(Reply.refusing("no rank has started yet"));
        } else {
            job.signalled(signal);
            then.accept(Reply.saying(List.of()));
        }
    }

    private long elapsedMillis() {
        return desk().timers().nowMillis() - startMillis;
    }

    private Desk desk() {
        return Objects.requireNonNull(desk);
    }
}
