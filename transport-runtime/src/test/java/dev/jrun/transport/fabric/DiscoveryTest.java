package dev.jrun.transport.fabric;

import static dev.jrun.transport.fabric.Device.Access.GRANTED;
import static dev.jrun.transport.fabric.Device.Access.NOT_OFFERED;
import static dev.jrun.transport.fabric.Device.Access.NO_FILE;
import static dev.jrun.transport.fabric.Port.UNKNOWN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The README beside the trees says where each is from. */
class DiscoveryTest {
    @TempDir
    Path root;

    private List<Device> devicesOf(String tree) throws IOException {
        try (InputStream listing = DiscoveryTest.class.getResourceAsStream(tree + ".txt")) {
            for (String line : new String(listing.readAllBytes(), UTF_8).lines().toList()) {
                String[] words = (line + " ").split(" ", 3);
                Path file = root.resolve(words[0]);
                Files.createDirectories(file.getParent());
                if (words[1].equals("->")) {
                    Files.createSymbolicLink(file, Path.of(words[2].strip()));
                } else {
                    Files.writeString(file, words[2].strip() + "\n");
                }
            }
        }
        return Devices.under(root);
    }

    @Test
    void softRoceHasNoDriverFirmwareOrLid() throws IOException {
        Map<String, Long> errors = Map.of(
                "retry_exceeded_err",
                0L,
                "retry_rnr_exceeded_err",
                0L,
                "rcvd_seq_err",
                0L,
                "send_err",
                0L,
                "link_downed",
                0L);
        var port = new Port("rxe0:1", "ACTIVE", "LinkUp", "10 Gb/sec (1X FDR10)", "Ethernet", 0, 0, errors);

        assertThat(devicesOf("soft-roce"))
                .containsExactly(new Device("rxe0", "CA", "", "", "", NOT_OFFERED, List.of(port)));
    }

    @Test
    void eachPortHasItsOwnStateAndOnlyTheErrorsThatCanBeRead() throws IOException {
        var down = new Port("mlx4_0:1", "DOWN", "Disabled", "10 Gb/sec (4X)", "InfiniBand", 38, 13, Map.of());
        Map<String, Long> errors = Map.of("symbol_error", 65_535L, "link_downed", 3L, "port_rcv_errors", 0L);
        var up = new Port("mlx4_0:2", "ACTIVE", "LinkUp", "56 Gb/sec (4X FDR)", "InfiniBand", 39, 13, errors);

        assertThat(devicesOf("connectx-3"))
                .containsExactly(new Device(
                        "mlx4_0",
                        "CA",
                        "mlx4_core",
                        "2.42.5000",
                        "/dev/infiniband/uverbs0",
                        GRANTED,
                        List.of(down, up)));
    }

    @Test
    void devicesComeInOrderOfNumberEachWithItsOwnFile() throws IOException {
        List<Device> devices = devicesOf("connectx-7");

        assertThat(devices)
                .extracting(Device::name, Device::verbsFile, Device::access)
                .containsExactly(
                        tuple("mlx5_0", "/dev/infiniband/uverbs0", GRANTED),
                        tuple("mlx5_2", "/dev/infiniband/uverbs1", GRANTED),
                        tuple("mlx5_10", "/dev/infiniband/uverbs2", NO_FILE));
        assertThat(devices)
                .flatExtracting(Device::ports)
                .extracting(Port::isActive, Port::isInfiniBand, Port::awaitsSubnetManager, Port::errorCounters)
                .containsExactly(
                        tuple(false, true, true, Map.of()),
                        tuple(true, false, false, Map.of("local_ack_timeout_err", 12L)),
                        tuple(false, true, false, Map.of()));
    }

    @Test
    void omniPathDiffersFromInfiniBandOnlyInItsDriver() throws IOException {
        Device device = devicesOf("omni-path").getFirst();

        assertThat(device.driver()).isEqualTo("hfi1");
        assertThat(device.ports()).singleElement().matches(port -> port.isActive() && port.isInfiniBand());
    }

    @Test
    void whatIsMissingUnreadableOrGarbledIsUnknown() throws IOException {
        Path port = Files.createDirectories(root.resolve("sys/class/infiniband/qib0/ports/1"));
        // Reading a directory fails, as reading the rate of some ports does.
        Files.createDirectory(port.resolve("rate"));
        Files.write(port.resolve("lid"), new byte[] {-1, 0});
        Files.writeString(port.resolve("phys_state"), "N/A\n");

        assertThat(Devices.under(root))
                .containsExactly(new Device(
                        "qib0",
                        "",
                        "",
                        "",
                        "",
                        NOT_OFFERED,
                        List.of(new Port("qib0:1", "", "", "", "", UNKNOWN, UNKNOWN, Map.of()))));
    }

    @Test
    void bareHostHasNothing() {
        assertThat(Devices.under(root)).isEmpty();
        assertThat(SharedMemory.under(root)).isEqualTo(new SharedMemory(false, false, 0));
    }

    @Test
    void loopbackIsAmongTheUsableInterfaces() throws IOException {
        assertThat(Interface.usable())
                .filteredOn(Interface::loopback)
                .extracting(Interface::name)
                .containsExactly("lo");
    }
}
