package dev.jrun.pmi.libpmix;

import dev.jrun.posix.libc.CFunctions;
import java.lang.foreign.Arena;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** Hands work between the agent's thread and libpmix's. */
final class Threads {
    private final Libpmix library;
    private final Executor agentThread;
    private final Consumer<Throwable> onBug;
    private final Queue<Runnable> forLibpmix = new ConcurrentLinkedQueue<>();
    private final long runNextPointer;
    private final long releasePointer;

    /** The memory of each array that libpmix is reading. Owned by its thread. */
    private final Map<Long, Arena> lent = new HashMap<>();

    Threads(Libpmix library, Executor agentThread, Consumer<Throwable> onBug) {
        this.library = library;
        this.agentThread = agentThread;
        this.onBug = onBug;
        releasePointer = guarded(arguments -> {
            Objects.requireNonNull(lent.remove(arguments[0])).close();
            return PmixAbi.SUCCESS;
        });
        runNextPointer = guarded(_ -> {
            forLibpmix.remove().run();
            return PmixAbi.SUCCESS;
        });
    }

    /** A function pointer that ends the job, not the JVM, if the callback throws. */
    long guarded(ToIntFunction<long[]> callback) {
        return CFunctions.pointerTo(arguments -> {
            try {
                return callback.applyAsInt(arguments);
            } catch (RuntimeException | Error e) {
                agentThread.execute(() -> onBug.accept(e));
                return PmixAbi.ERROR;
            }
        });
    }

    void onAgent(Runnable task) {
        agentThread.execute(task);
    }

    /**
     * Most of libpmix's callbacks queue their reply without a lock, and so are safe only on its own thread. Some read
     * their arguments in one more turn of that thread, so the arena stays open until after it.
     */
    void onLibpmix(Consumer<Arena> task) {
        post(() -> {
            var arena = Arena.ofConfined();
            task.accept(arena);
            post(arena::close);
        });
    }

    /** Calls a {@code pmix_info_cbfunc_t}. The infos stay until libpmix says that it has read them. */
    void completeWithInfos(long callback, int status, Function<Arena, InfoArray> infos, long context) {
        post(() -> {
            var arena = Arena.ofConfined();
            InfoArray results = infos.apply(arena);
            long array = results.write();
            lent.put(array, arena);
            CFunctions.call(callback, status, array, results.count(), context, releasePointer, array);
        });
    }

    /** Calls a {@code pmix_op_cbfunc_t}. */
    void complete(long callback, int status, long context) {
        post(() -> CFunctions.call(callback, status, context));
    }

    void post(Runnable task) {
        forLibpmix.add(task);
        library.completeLater(runNextPointer, 0);
    }
}
