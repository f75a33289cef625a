package dev.jrun.transport.fabric;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Reads a host's RDMA devices from sysfs, where any file may be missing, fail to read, or say "N/A". */
public final class Devices {
    /** From a port's PortCounters, which the kernel asks the adapter for. */
    private static final List<String> LINK_ERRORS = List.of(
            "symbol_error",
            "link_error_recovery",
            "link_downed",
            "port_rcv_errors",
            "port_rcv_remote_physical_errors",
            "port_xmit_discards",
            "local_link_integrity_errors",
            "excessive_buffer_overrun_errors");

    /** Each driver has its own: first mlx5's, then Soft-RoCE's. RoCE has little else. */
    private static final List<String> DRIVER_ERRORS = List.of(
            "local_ack_timeout_err",
            "packet_seq_err",
            "out_of_sequence",
            "out_of_buffer",
            "rnr_nak_retry_err",
            "retry_exceeded_err",
            "retry_rnr_exceeded_err",
            "rcvd_seq_err",
            "send_err",
            "link_downed");

    private Devices() {}

    /**
     * The devices in order of name, with mlx5_2 before mlx5_10.
     *
     * @param root the directory that holds sys and dev
     */
    public static List<Device> under(Path root) {
        var verbsFiles = new HashMap<String, String>();
        for (Path verbs : list(root.resolve("sys/class/infiniband_verbs"))) {
            verbsFiles.put(text(verbs.resolve("ibdev")), "/dev/infiniband/" + verbs.getFileName());
        }
        return list(root.resolve("sys/class/infiniband")).stream()
                .map(device -> device(device, verbsFiles.getOrDefault(nameOf(device), ""), root))
                .toList();
    }

    private static Device device(Path directory, String verbsFile, Path root) {
        String name = nameOf(directory);
        return new Device(
                name,
                label(directory.resolve("node_type")),
                driver(directory),
                text(directory.resolve("fw_ver")),
                verbsFile,
                verbsFile.isEmpty() ? Device.Access.NOT_OFFERED : access(root.resolve(verbsFile.substring(1))),
                list(directory.resolve("ports")).stream()
                        .map(port -> port(name, port))
                        .toList());
    }

    private static String driver(Path device) {
        try {
            return nameOf(Files.readSymbolicLink(device.resolve("device/driver")));
        } catch (IOException none) {
            return "";
        }
    }

    private static Device.Access access(Path file) {
        if (Files.notExists(file)) {
            return Device.Access.NO_FILE;
        }
        return Files.isReadable(file) && Files.isWritable(file) ? Device.Access.GRANTED : Device.Access.DENIED;
    }

    private static Port port(String device, Path directory) {
        var counters = new LinkedHashMap<String, Long>();
        addCounters(counters, directory.resolve("counters"), LINK_ERRORS);
        addCounters(counters, directory.resolve("hw_counters"), DRIVER_ERRORS);
        return new Port(
                device + ":" + nameOf(directory),
                label(directory.resolve("state")),
                label(directory.resolve("phys_state")),
                text(directory.resolve("rate")),
                text(directory.resolve("link_layer")),
                number(directory.resolve("lid")),
                number(directory.resolve("sm_lid")),
                Collections.unmodifiableMap(counters));
    }

    private static void addCounters(Map<String, Long> counters, Path directory, List<String> names) {
        for (String name : names) {
            long count = number(directory.resolve(name));
            if (count != Port.UNKNOWN) {
                counters.putIfAbsent(name, count);
            }
        }
    }

    /** LIDs are in hex, with 0x, and counters in decimal. */
    private static long number(Path file) {
        try {
            return Long.decode(text(file));
        } catch (NumberFormatException none) {
            return Port.UNKNOWN;
        }
    }

    /** The name in a text such as "4: ACTIVE". */
    private static String label(Path file) {
        String text = text(file);
        return text.substring(text.indexOf(':') + 1).strip();
    }

    private static String text(Path file) {
        try {
            String text = Files.readString(file, ISO_8859_1).strip();
            return text.startsWith("N/A") ? "" : text;
        } catch (IOException unreadable) {
            return "";
        }
    }

    private static List<Path> list(Path directory) {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.sorted(
                            Comparator.comparing((Path entry) -> nameOf(entry).replaceFirst("\\d+$", ""))
                                    .thenComparingInt(entry -> nameOf(entry).length())
                                    .thenComparing(Comparator.naturalOrder()))
                    .toList();
        } catch (IOException none) {
            return List.of();
        }
    }

    private static String nameOf(Path path) {
        return String.valueOf(path.getFileName());
    }
}
