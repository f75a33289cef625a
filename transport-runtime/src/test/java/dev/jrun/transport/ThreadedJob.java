package dev.jrun.transport;

import dev.jrun.pmi.client.PmiClient;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Phaser;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A job whose ranks are threads of this process. They talk over real TCP, and only their launcher is a stand-in. */
final class ThreadedJob {
    private final Map<String, byte[]> values = new ConcurrentHashMap<>();
    private final Phaser fence;
    private final int size;

    ThreadedJob(int size) {
        this.size = size;
        fence = new Phaser(size);
    }

    /** Returns once every rank has run the program and closed, or throws as soon as one fails. */
    void run(Consumer<Communicator> program) {
        var outcome = new CompletableFuture<Void>();
        CompletableFuture<?>[] ranks = IntStream.range(0, size)
                .mapToObj(rank -> CompletableFuture.runAsync(
                        () -> runRank(rank, program, outcome),
                        task -> Thread.ofPlatform().daemon().start(task)))
                .toArray(CompletableFuture[]::new);
        CompletableFuture.anyOf(outcome, CompletableFuture.allOf(ranks)).join();
    }

    private void runRank(int rank, Consumer<Communicator> program, CompletableFuture<Void> outcome) {
        try (var job = Communicator.join(new Client(rank), Map.of("JRUN_TRANSPORT", "tcp"))) {
            program.accept(job);
        } catch (RuntimeException | AssertionError failure) {
            outcome.completeExceptionally(failure);
            throw failure;
        }
    }

    private final class Client implements PmiClient {
        private final int rank;

        Client(int rank) {
            this.rank = rank;
        }

        @Override
        public int rank() {
            return rank;
        }

        @Override
        public int size() {
            return size;
        }

        @Override
        public void put(String key, byte[] value) {
            values.put(rank + key, value);
        }

        @Override
        public void fence() {
            fence.arriveAndAwaitAdvance();
        }

        @Override
        public byte[] get(int owner, String key) {
            return Objects.requireNonNull(values.get(owner + key));
        }

        @Override
        public void close() {}
    }
}
