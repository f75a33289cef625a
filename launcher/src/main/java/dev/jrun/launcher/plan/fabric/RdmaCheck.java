package dev.jrun.launcher.plan.fabric;

import dev.jrun.launcher.base.text.Format;
import dev.jrun.transport.fabric.Device;
import dev.jrun.transport.fabric.Port;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides whether a host's adapters can carry a job over InfiniBand or RoCE. */
public final class RdmaCheck {
    private static final String OR_TCP = ", leave such hosts out, or use --fabric tcp.";

    private RdmaCheck() {}

    /**
     * Returns null if the host lacks nothing.
     *
     * @param ucxDevices the ranks' UCX_NET_DEVICES, or empty
     * @param interfaces a description of the host's interfaces, for the message if it has no adapter
     */
    public static @Nullable FabricProblem of(List<Device> all, String ucxDevices, String interfaces) {
        List<Device> devices = all.stream().filter(RdmaCheck::speaksInfiniBand).toList();
        List<Port> ports =
                devices.stream().flatMap(device -> device.ports().stream()).toList();
        if (ports.isEmpty()) {
            List<String> others = all.stream().map(Device::name).toList();
            return new FabricProblem(
                    "no InfiniBand or RoCE device, only " + interfaces
                            + (others.isEmpty() ? "" : " and " + Format.some(others)),
                    "Load the adapter's driver if there is one" + OR_TCP);
        }
        List<String> named = portsNamedBy(ucxDevices);
        // An adapter for Ethernet beside a dead InfiniBand port is seldom the cluster's fabric.
        boolean hasInfiniBand = ports.stream().anyMatch(Port::isInfiniBand);
        List<Port> meant = ports.stream()
                .filter(port -> named.isEmpty() ? port.isInfiniBand() == hasInfiniBand : named.contains(port.name()))
                .toList();
        if (meant.isEmpty()) {
            return new FabricProblem(
                    "no port that " + Fabric.UCX_DEVICES + "=" + ucxDevices + " names " + describe(ports),
                    "Name one that is active, or unset " + Fabric.UCX_DEVICES + ".");
        }
        List<Device> active = devices.stream()
                .filter(device -> device.ports().stream().anyMatch(port -> port.isActive() && meant.contains(port)))
                .toList();
        if (active.isEmpty()) {
            return inactive(meant, ports, named.isEmpty());
        }
        return active.stream().anyMatch(device -> device.access() == Device.Access.GRANTED)
                ? null
                : closed(active.getFirst());
    }

    /** Whether the device is InfiniBand or RoCE. The kernel lists iWARP and EFA adapters too. */
    private static boolean speaksInfiniBand(Device device) {
        return device.nodeType().equals("CA") || device.nodeType().isEmpty();
    }

    private static List<String> portsNamedBy(String ucxDevices) {
        return ucxDevices.startsWith("^")
                ? List.of()
                : Stream.of(ucxDevices.split(",", -1))
                        .map(String::strip)
                        .filter(item -> item.matches(Fabric.RDMA_PORT))
                        .toList();
    }

    private static FabricProblem inactive(List<Port> meant, List<Port> ports, boolean anyWouldDo) {
        String other = ports.stream()
                .filter(Port::isActive)
                .findFirst()
                .map(port -> " To use another port, name it: -x " + Fabric.UCX_DEVICES + "=" + port.name() + ".")
                .orElse("");
        if (meant.stream().anyMatch(Port::awaitsSubnetManager)) {
            return new FabricProblem(
                    "no subnet manager " + describe(ports),
                    "Have a subnet manager started, such as opensm or the switch's own, or use --fabric tcp." + other);
        }
        String kind = meant.getFirst().isInfiniBand() ? "InfiniBand port" : "port";
        return new FabricProblem(
                "no active " + (anyWouldDo ? kind : "port among " + Fabric.UCX_DEVICES) + " " + describe(ports),
                "Have the cable and the switch checked" + OR_TCP + other);
    }

    private static FabricProblem closed(Device device) {
        String active = device.name() + " is active, but ";
        if (device.access() == Device.Access.NOT_OFFERED) {
            return new FabricProblem(
                    active + "has no file in /dev/infiniband", "Have the module ib_uverbs loaded" + OR_TCP);
        }
        if (device.access() == Device.Access.NO_FILE) {
            return new FabricProblem(
                    active + device.verbsFile() + " is missing",
                    "Give the container or the job /dev/infiniband" + OR_TCP);
        }
        return new FabricProblem(
                active + "you may not open " + device.verbsFile(), "Ask for the right to read and write it" + OR_TCP);
    }

    /** Such as "(mlx5_0:1 is DOWN and Polling, mlx5_1:1 is ACTIVE on Ethernet)". */
    private static String describe(List<Port> ports) {
        List<String> states = ports.stream()
                .map(port -> port.name() + " is " + (port.state().isEmpty() ? "unreadable" : port.state())
                        + (port.isActive() || port.physicalState().isEmpty() ? "" : " and " + port.physicalState())
                        + (port.isInfiniBand() || port.linkLayer().isEmpty() ? "" : " on " + port.linkLayer()))
                .toList();
        return "(" + Format.some(states) + ")";
    }
}
