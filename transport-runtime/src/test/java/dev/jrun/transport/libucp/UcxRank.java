package dev.jrun.transport.libucp;

import com.sun.management.ThreadMXBean;
import dev.jrun.transport.Communicator;
import dev.jrun.transport.Transfer;
import dev.jrun.transport.TransportException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** A rank's program for what is particular to UCX. It runs the cases that it is given, and rank 0 says what it saw. */
public final class UcxRank {
    private static final int ROUND_TRIPS = 500;

    private final Communicator job;
    private final MemorySegment memory = Arena.ofAuto().allocate(64 << 20);
    private final MemorySegment small = memory.asSlice(0, 8);
    private final MemorySegment large = memory.asSlice(0, 100_000);

    private UcxRank(Communicator job) {
        this.job = job;
    }

    public static void main(String[] cases) throws Exception {
        try (var job = Communicator.join()) {
            var rank = new UcxRank(job);
            for (String name : cases) {
                switch (name) {
                    case "allocation" -> rank.allocation();
                    case "process" -> rank.process();
                    case "death-in-stream" -> rank.deathInStream();
                    case "death-while-writing" -> rank.deathWhileWriting();
                    default -> throw new IllegalArgumentException(name);
                }
            }
        }
    }

    private void say(String line) {
        if (job.rank() == 0) {
            System.out.println(line);
        }
    }

    /** The first rounds link and compile. One object for each message would be 16 bytes or more. */
    private void allocation() {
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        Transfer receive = job.newTransfer();
        MemorySegment inbox = memory.asSlice(large.byteSize());
        int peer = 1 - job.rank();
        long fewestBytes = Long.MAX_VALUE;
        for (int round = 0; round < 4; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < ROUND_TRIPS; i++) {
                receive.receive(i % 2 == 0 ? peer : Communicator.ANY_RANK, 1, inbox);
                job.send(peer, 1, i % 3 == 0 ? large : small);
                receive.await();
            }
            fewestBytes = Math.min(fewestBytes, threads.getCurrentThreadAllocatedBytes() - before);
        }
        say("bytes allocated for each round trip: " + fewestBytes / ROUND_TRIPS);
    }

    /** The JVM turns a fault into this exception only while SEGV is its own, and ends on HUP only while that is. */
    private void process() throws IOException, InterruptedException {
        if (job.rank() != 0) {
            return;
        }
        for (int i = 0; i < 20_000; i++) {
            hashOf(memory);
        }
        try {
            hashOf(null);
        } catch (NullPointerException expected) {
            say("survived a fault");
        }
        String maps = Files.readString(Path.of("/proc/self/maps"));
        say("library: "
                + maps.lines()
                        .filter(line -> line.contains("/libucp."))
                        .findFirst()
                        .orElseThrow()
                        .split(" +")[5]);
        new ProcessBuilder("/bin/sh", "-c", "echo children get: $(env | grep ^UCX_ | sort)")
                .inheritIO()
                .start()
                .waitFor();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> say("hung up")));
        kill("HUP");
        TimeUnit.SECONDS.sleep(20);
    }

    private static int hashOf(Object any) {
        return any.hashCode();
    }

    /** Rank 1 is killed at some moment in a stream of long messages. Rank 0 takes them from any rank. */
    private void deathInStream() {
        if (job.rank() == 1) {
            job.send(0, 1, memory);
            Thread.ofPlatform().start(() -> kill("KILL"));
        }
        try {
            while (true) {
                if (job.rank() == 1) {
                    job.send(0, 1, memory);
                } else {
                    job.receive(Communicator.ANY_RANK, 1, memory);
                }
            }
        } catch (TransportException failure) {
            say(failure.getMessage());
        }
    }

    /** Rank 1 crashes while UCX copies its message into rank 0's queue, and only then does rank 2 send. */
    @SuppressWarnings("restricted")
    private void deathWhileWriting() {
        job.barrier();
        try {
            if (job.rank() == 0) {
                job.send(1, 1, small);
                job.send(2, 1, small);
                job.receive(2, 2, small);
            } else if (job.rank() == 1) {
                job.receive(0, 1, small);
                job.receive(2, 1, small);
                job.send(0, 1, MemorySegment.ofAddress(8).reinterpret(1024));
            } else {
                job.receive(0, 1, small);
                job.send(1, 1, small);
                awaitDeathOf(1);
                job.send(0, 2, small);
                awaitDeathOf(0);
            }
        } catch (TransportException failure) {
            say(failure.getMessage());
        }
    }

    private void awaitDeathOf(int rank) {
        try {
            job.receive(rank, 99, small);
        } catch (TransportException expected) {
            return;
        }
        throw new AssertionError("rank " + rank + " sent what it shouldn't");
    }

    private static void kill(String signal) {
        try {
            new ProcessBuilder("/bin/sh", "-c", "kill -" + signal + " $PPID").start();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }
}
