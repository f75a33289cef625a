package dev.jrun.transport;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.concurrent.locks.LockSupport;

/** A rank's program that makes a mistake or meets a limit of its process. Rank 0 prints "ok CASE" after each case. */
public final class AwkwardRank {
    /** So long that freeing it unmaps it. */
    private static final int LONG_BYTES = 64 << 20;

    private final Communicator job;
    private final int rank;

    private AwkwardRank(Communicator job) {
        this.job = job;
        rank = job.rank();
    }

    public static void main(String[] cases) {
        try (var job = Communicator.join()) {
            for (String name : cases) {
                new AwkwardRank(job).run(name);
                if (job.rank() == 0) {
                    System.out.println("ok " + name);
                }
                job.barrier();
            }
        }
    }

    private void run(String name) {
        switch (name) {
            case "second-join" -> secondJoin();
            case "no-close" -> System.exit(0);
            case "no-descriptors" -> noDescriptors();
            case "beyond-the-heap" -> beyondTheHeap();
            case "throw-in-flight" -> throwInFlight();
            default -> throw new IllegalArgumentException(name);
        }
    }

    private static void secondJoin() {
        try {
            Communicator.join();
        } catch (IllegalStateException refusal) {
            System.err.println(refusal.getMessage());
        }
    }

    /** Rank 0 has no descriptor left when rank 2, which is not its neighbour, first calls. It takes four ranks. */
    private void noDescriptors() {
        if (rank == 0) {
            Transfer call = job.newTransfer().receive(2, 1, MemorySegment.NULL);
            var files = new ArrayList<FileInputStream>();
            try {
                while (true) {
                    files.add(new FileInputStream("/dev/null"));
                }
            } catch (FileNotFoundException noMore) {
                job.send(1, 1, MemorySegment.NULL);
                LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
            }
            files.forEach(AwkwardRank::close);
            call.await();
        } else if (rank < 3) {
            job.receive(rank - 1, 1, MemorySegment.NULL);
            job.send((rank + 1) % 3, 1, MemorySegment.NULL);
        }
    }

    private static void close(FileInputStream file) {
        try {
            file.close();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    /** The exception frees rank 0's buffers while a long message is on its way into each. */
    private void throwInFlight() {
        try (var arena = Arena.ofConfined()) {
            if (rank != 0) {
                MemorySegment data = arena.allocate(LONG_BYTES);
                job.receive(0, 1, MemorySegment.NULL);
                job.send(0, 2, data);
                return;
            }
            MemorySegment buffer = MemorySegment.NULL;
            Transfer last = job.newTransfer();
            for (int peer = 1; peer < job.size(); peer++) {
                buffer = arena.allocate(LONG_BYTES);
                buffer.set(JAVA_LONG, 0, 1);
                last = job.newTransfer().receive(peer, 2, buffer);
            }
            for (int peer = 1; peer < job.size(); peer++) {
                job.send(peer, 1, MemorySegment.NULL);
            }
            while (buffer.get(JAVA_LONG, 0) == 1) {
                last.isDone();
            }
            throw new IllegalStateException("the program's own fault");
        }
    }

    /** For a JVM with a small heap. */
    private void beyondTheHeap() {
        try (var arena = Arena.ofConfined()) {
            MemorySegment values =
                    arena.allocate(JAVA_LONG, Runtime.getRuntime().maxMemory() / 4);
            values.set(JAVA_LONG, values.byteSize() - 8, 1);
            job.allreduce(values, JAVA_LONG, Reduction.SUM);
            if (values.get(JAVA_LONG, values.byteSize() - 8) != job.size()) {
                throw new AssertionError("the sum is wrong");
            }
        }
    }
}
