package dev.jrun.launcher.cli.command;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.jrun.launcher.base.error.LaunchException;
import dev.jrun.launcher.cli.options.Command;
import dev.jrun.launcher.cli.placement.LocalTopology;
import dev.jrun.launcher.plan.binding.HardwareReport;
import dev.jrun.launcher.plan.job.CallerContext;
import dev.jrun.launcher.plan.job.JobSpec;
import dev.jrun.launcher.plan.job.RingAvailability;
import dev.jrun.launcher.plan.placement.PendingPlan;
import dev.jrun.posix.ByteText;
import dev.jrun.scheduler.Host;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A user who types command lines, on a host with three CPUs. A line is split at each space. */
public final class Shell {
    public final Map<String, String> environment = new LinkedHashMap<>();
    public final Map<String, String> files = new HashMap<>();
    String directory = "/home/ann";
    public String calledBy = "jrun";
    public String hostName = "login.example.org";
    public RingAvailability ring = RingAvailability.NONE;

    /** What other hosts report, by name. Those that are missing here are like the user's. */
    public final Map<String, HardwareReport> hardware = new HashMap<>();

    /** The hosts that the last line asked, in each round. */
    public final List<List<String>> asked = new ArrayList<>();

    /** How often each file was read. */
    public final Map<String, Integer> reads = new HashMap<>();

    CallerContext caller() {
        return new CallerContext(environment, directory, hostName, 3, this::read, ring);
    }

    Command request(List<String> words) {
        asked.clear();
        Command command = CommandLineReader.parse(calledBy, words, caller());
        return command instanceof Command.Launch launch && launch.pending() != null ? surveyed(launch) : command;
    }

    /** The launch with its final plan, and all warnings in the order shown. */
    private Command surveyed(Command.Launch launch) {
        var reports = new LinkedHashMap<Host, HardwareReport>();
        var own = new HardwareReport(LocalTopology.read(caller()).lines(), 0);
        PendingPlan.Outcome outcome =
                new PendingPlan.Incomplete(launch.pending().firstHosts());
        while (outcome instanceof PendingPlan.Incomplete(List<Host> hosts)) {
            asked.add(hosts.stream().map(Host::name).toList());
            hosts.forEach(host -> reports.put(host, hardware.getOrDefault(host.name(), own)));
            outcome = launch.pending().plan(reports, Set.of());
        }
        var plan = (PendingPlan.Complete) outcome;
        return new Command.Launch(
                plan.job(),
                null,
                launch.demand(),
                launch.alias(),
                launch.restarts(),
                launch.recording(),
                launch.stackDumps(),
                launch.warning(),
                launch.preflight(),
                launch.timing(),
                launch.summary(),
                Stream.concat(launch.warnings().stream(), plan.warnings().stream())
                        .toList());
    }

    public Command request(String line) {
        return request(List.of(line.split(" ", -1)));
    }

    public JobSpec job(List<String> words) {
        return ((Command.Launch) request(words)).job();
    }

    public JobSpec job(String line) {
        return ((Command.Launch) request(line)).job();
    }

    public String printed(String line) {
        return ((Command.Print) request(line)).text();
    }

    public LaunchException refusal(String line) {
        return catchThrowableOfType(LaunchException.class, () -> request(line));
    }

    private byte[] read(String path, int maxBytes) throws IOException {
        reads.merge(path, 1, Integer::sum);
        String text = files.get(path);
        if (text == null) {
            throw new IOException("No such file or directory");
        }
        return ByteText.bytes(text.substring(0, Math.min(text.length(), maxBytes)));
    }
}
