package dev.jrun.transport.perf;

import dev.jrun.pmi.client.PmiClient;
import dev.jrun.pmi.client.PmiException;
import dev.jrun.transport.Communicator;
import dev.jrun.transport.TransportException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The entry point of jrun-perf. What all ranks would say, rank 0 alone says, and it alone then fails. */
public final class Perf {
    private static final int FAILED = 1;
    private static final int USAGE_ERROR = 2;

    /** For the compiler to finish with the code that is timed. A stream makes it redo the ping-pong's. */
    private static final int WARM_UP_ROUNDS = 4;

    private static final long WARM_UP_NANOS = 120_000_000;

    private Perf() {}

    public static void main(String[] arguments) {
        int status;
        try {
            status = run(List.of(arguments));
        } catch (TransportException fault) {
            status = fault.isEcho() ? 0 : fail(FAILED, fault.getMessage());
        } catch (PmiException | Pair.CorruptDataException fault) {
            status = fail(FAILED, fault.getMessage());
        }
        System.exit(status);
    }

    private static int run(List<String> arguments) throws Pair.CorruptDataException {
        Options options;
        try {
            options = Options.parse(arguments);
        } catch (IllegalArgumentException fault) {
            return isFirstRank() ? fail(USAGE_ERROR, fault.getMessage() + "\nSee jrun-perf --help.") : 0;
        }
        if (options.help()) {
            return isFirstRank() ? print(Options.USAGE) : 0;
        }
        var environment = new HashMap<>(System.getenv());
        if (!options.transport().isEmpty()) {
            environment.put("JRUN_TRANSPORT", options.transport());
        }
        try (var job = Communicator.join(environment)) {
            return job.size() > 1
                    ? measure(job, options)
                    : fail(USAGE_ERROR, "it takes two ranks\nRun it as: jrun -np 2 -host A,B jrun-perf");
        }
    }

    private static boolean isFirstRank() {
        try (PmiClient launcher = PmiClient.connect(System.getenv())) {
            return launcher.rank() == 0;
        }
    }

    /** Between rank 0 and the first rank on another host, or else rank 1. The others leave, to free their CPUs. */
    private static int measure(Communicator job, Options options) throws Pair.CorruptDataException {
        int partner = IntStream.range(1, job.size())
                .filter(rank -> !job.hostOf(rank).equals(job.hostOf(0)))
                .findFirst()
                .orElse(1);
        if (job.rank() != 0 && job.rank() != partner) {
            return 0;
        }
        var pair = new Pair(job, job.rank() == 0 ? partner : 0);
        for (int round = 0; round < WARM_UP_ROUNDS; round++) {
            pair.measure(Options.LATENCY_BYTES, Math.min(WARM_UP_NANOS, options.nanos()));
        }
        var figures = new ArrayList<Pair.Figures>();
        for (long bytes : options.sizes()) {
            figures.add(pair.measure(bytes, options.nanos()));
        }
        pair.finish();
        if (job.rank() != 0) {
            return 0;
        }
        var results = new Results(job.transport(), job.transportReason(), job.hostOf(0), job.hostOf(partner), figures);
        return print(options.json() ? results.json() : results.table());
    }

    private static int print(String text) {
        System.out.print(text);
        return System.out.checkError() ? fail(FAILED, "cannot write to stdout") : 0;
    }

    private static int fail(int status, @Nullable String message) {
        String.valueOf(message).lines().forEach(line -> System.err.println("jrun-perf: " + line));
        return status;
    }
}
