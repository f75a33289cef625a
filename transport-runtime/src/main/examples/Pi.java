import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.jrun.transport.Communicator;
import dev.jrun.transport.Reduction;
import dev.jrun.transport.Transfer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Works out pi on all ranks. With JDK 25, and jrun installed in PREFIX:
 *
 * <pre>
 * jrun -np 4 java --enable-native-access=ALL-UNNAMED -cp 'PREFIX/share/jrun/java/*' Pi.java
 * </pre>
 */
final class Pi {
    private static final int HELLO = 1;

    private Pi() {}

    public static void main(String[] arguments) {
        try (var job = Communicator.join();
                var arena = Arena.ofConfined()) {
            // Rank 0 decides, and tells the others.
            MemorySegment steps = arena.allocateFrom(JAVA_LONG, job.rank() == 0 ? 10_000_000 : 0);
            job.broadcast(0, steps);

            MemorySegment sum = arena.allocateFrom(JAVA_DOUBLE, share(job, steps.get(JAVA_LONG, 0)));
            job.allreduce(sum, JAVA_DOUBLE, Reduction.SUM);

            // Each rank greets the next. The receive starts first, so that no send waits for it.
            MemorySegment greeting = arena.allocate(256);
            Transfer incoming = job.newTransfer().receive(Communicator.ANY_RANK, HELLO, greeting);
            job.send((job.rank() + 1) % job.size(), HELLO, arena.allocateFrom("hello from " + job.hostOf(job.rank())));
            incoming.await();
            System.out.printf(
                    "rank %d got \"%s\" from rank %d%n", job.rank(), greeting.getString(0), incoming.sender());

            job.barrier();
            if (job.rank() == 0) {
                System.out.println("pi is about " + (float) sum.get(JAVA_DOUBLE, 0));
            }
        }
    }

    /** This rank's strips of the area under 4 / (1 + x * x), from 0 to 1. */
    private static double share(Communicator job, long steps) {
        double area = 0;
        for (long step = job.rank(); step < steps; step += job.size()) {
            double x = (step + 0.5) / steps;
            area += 4 / (1 + x * x) / steps;
        }
        return area;
    }
}
