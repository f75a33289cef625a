package dev.jrun.launcher.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jrun.launcher.cli.options.Command;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.RingAvailability;
import dev.jrun.launcher.plan.job.RingHosts;
import dev.jrun.launcher.plan.slots.LedgerEntry;
import dev.jrun.launcher.plan.slots.Share;
import dev.jrun.launcher.plan.slots.SlotLedger;
import dev.jrun.scheduler.Host;
import dev.jrun.scheduler.HostSlots;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdmissionTest implements SlotLedger {
    private final Shell shell = new Shell();
    private final Map<String, Share> busy = new HashMap<>();
    private Map<String, Share> entered = Map.of();

    @Override
    public Reply ask(Request request) {
        LedgerEntry.Decision decision = LedgerEntry.decide(request, null, List.of(new LedgerEntry(0, busy)));
        entered = decision.reply().granted() ? request.claim() : entered;
        return decision.reply();
    }

    @Override
    public void replace(Map<String, Share> claim) {
        entered = claim;
    }

    @Override
    public void close() {}

    @ParameterizedTest
    @CsvSource(textBlock = """
            0, 0, app,                          a a b b c c
            0, 0, -np 3 app,                    a a b
            1, 0, -np 3 app,                    a b b
            2, 0, -np 2 app,                    b b
            2, 1, -np 4 app,                    c c b b
            2, 0, app,                          a a b b c c
            2, 0, -N 1 app,                     a b c
            2, 0, -np 2 -ppn 1 app,             b c
            1, 0, -np 4 -N 2 app,               b b c c
            1, 1, -np 1 --cpus-per-rank 2 app,  c
            2, 0, -np 2 --exclude b app,        c c
            2, 0, -np 2 -host a app,            a a
            1, 0, -np 1 app : -np 2 app,        a b b
            """)
    void jobThatNamesNoHostTakesFreeSlotsAndKeepsItsSize(int onA, int onB, String line, String places) {
        List<HostSlots> hosts = Stream.of("a", "b", "c")
                .map(name -> new HostSlots(new Host(name), 2))
                .toList();
        shell.ring = new RingAvailability.Warm("default", new RingHosts(hosts, List.of(), false, Map.of()), _ -> true);
        busy.putAll(Map.of("a", new Share(onA, 0), "b", new Share(onB, 0)));
        Admission.Planner planner = offered -> (Command.Launch) CommandLineReader.parse(
                "jrun", List.of(line.split(" ", -1)), shell.caller().offering(offered));

        JobSpec job = new Admission(null, _ -> this, planner.plan(List.of()), planner)
                .admit()
                .job();

        assertThat(IntStream.range(0, job.size())
                        .mapToObj(rank -> job.hostName(job.placement().hostOf(rank))))
                .containsExactly(places.split(" ", -1));
        assertThat(entered).containsOnlyKeys(places.split(" ", -1));
    }
}
