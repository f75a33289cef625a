package dev.jrun.launcher.diag.doctor.rules;

import dev.jrun.launcher.diag.doctor.DoctorChecks;
import dev.jrun.launcher.diag.probe.ClockProbe;
import dev.jrun.launcher.diag.probe.DatConf;
import dev.jrun.launcher.diag.probe.HostFacts;
import dev.jrun.launcher.diag.probe.NameLookups;
import dev.jrun.launcher.diag.probe.NameLookups.Lookup;
import dev.jrun.launcher.diag.probe.SpeedTest;
import dev.jrun.transport.fabric.Device;
import dev.jrun.transport.fabric.Port;
import dev.jrun.transport.fabric.SharedMemory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** A healthy host without InfiniBand, for a test to spoil. */
final class HostSketch {
    static final String EDR = "100 Gb/sec (4X EDR)";

    final String name;
    final String address;
    final List<Lookup> others = new ArrayList<>();
    final List<Device> devices = new ArrayList<>();
    final Map<String, String> variables = new HashMap<>();
    final List<HostFacts.Inspected> programs = new ArrayList<>();
    List<HostReport.Reading> readings = List.of();
    String machine;
    Lookup own;
    int rankCount = 1;
    HostFacts.Limits limits = new HostFacts.Limits(Long.MAX_VALUE, Long.MAX_VALUE, false, 1024, 4096);
    SharedMemory sharedMemory = new SharedMemory(true, true, 64 << 20);
    ClockProbe clock = new ClockProbe("tsc", 0);
    DatConf datConf = DatConf.NONE;
    SpeedTest speed = new SpeedTest(5e8, 1e10, 0, 0, 1, 0, 2, List.of());

    private HostSketch(int number) {
        name = "n" + number;
        machine = name;
        address = "10.0.0." + number;
        own = new Lookup(name, List.of(address), false);
    }

    /** From n0 on. */
    static List<HostSketch> cluster(int size) {
        return IntStream.range(0, size).mapToObj(HostSketch::new).toList();
    }

    void plugIn(String device, String state) {
        plugIn(device, state, EDR, "16.35.2000", Map.of("symbol_error", 3L, "link_downed", 2L));
    }

    void plugIn(String device, String state, String rate, String firmware, Map<String, Long> counters) {
        var port = new Port(device + ":1", state, "", rate, "InfiniBand", 1, 1, counters);
        devices.add(new Device(
                device, "CA", "", firmware, "/dev/infiniband/uverbs0", Device.Access.GRANTED, List.of(port)));
    }

    HostReport report() {
        var facts = new HostFacts(
                machine,
                new NameLookups(own, List.of("127.0.0.1", address), others),
                limits,
                sharedMemory,
                clock,
                new HostFacts.Network(devices, List.of("eth0", "lo"), List.of(), datConf),
                variables,
                programs,
                speed);
        return new HostReport(name, rankCount, facts, "", readings);
    }

    static List<Finding> findings(List<HostSketch> hosts, String fabric) {
        return DoctorChecks.findings(hosts.stream().map(HostSketch::report).toList(), fabric);
    }

    /** Each finding as "fault names n1,n2". */
    static List<String> verdicts(List<HostSketch> hosts) {
        return verdicts(hosts, "");
    }

    static List<String> verdicts(List<HostSketch> hosts, String fabric) {
        return findings(hosts, fabric).stream()
                .map(finding -> finding.severity().name().toLowerCase(Locale.ROOT) + " " + finding.check() + " "
                        + String.join(",", finding.hosts()))
                .toList();
    }

    static List<String> evidence(List<HostSketch> hosts) {
        return findings(hosts, "").stream()
                .flatMap(finding -> finding.evidence().stream())
                .toList();
    }
}
