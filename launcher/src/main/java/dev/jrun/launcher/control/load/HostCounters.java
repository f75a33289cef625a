package dev.jrun.launcher.control.load;

import dev.jrun.launcher.base.process.Cgroups;
import dev.jrun.posix.libc.Errno;
import dev.jrun.posix.libc.FileSystem;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Reads what the kernel counts for a whole host. {@code read} gives a file's text, or empty. */
record HostCounters(UnaryOperator<String> read, Function<String, List<String>> list) {
    private static final String NETWORKS = "/sys/class/net/";
    private static final String ADAPTERS = "/sys/class/infiniband/";

    /** The counters of an RDMA port are in words of this size. */
    private static final int PORT_WORD_BYTES = 4;

    static HostCounters ofThisHost() {
        return new HostCounters(FileSystem::readOrEmpty, directory -> {
            try {
                return FileSystem.list(directory);
            } catch (Errno none) {
                return List.of();
            }
        });
    }

    /** The time since boot in which these CPUs had nothing to do. */
    double idleSeconds(BitSet cpus) {
        long ticks = 0;
        for (String line : read.apply("/proc/stat").split("\n", -1)) {
            String[] fields = line.startsWith("cpu") ? line.split(" ", 7) : new String[0];
            if (fields.length == 7 && fields[0].length() > 3 && cpus.get(Integer.parseInt(fields[0].substring(3)))) {
                ticks += Long.parseLong(fields[4]) + Long.parseLong(fields[5]);
            }
        }
        return ticks / 100.0;
    }

    /** The groups that limit this process's memory. */
    List<Cgroups.Group> memoryGroups() {
        long hostBytes = number(read.apply("/proc/meminfo"), "MemTotal:") << 10;
        return Cgroups.of(read.apply("/proc/self/cgroup"), "memory").stream()
                .filter(group -> limitOf(group) > 0 && limitOf(group) < hostBytes)
                .toList();
    }

    private long limitOf(Cgroups.Group group) {
        return number(read.apply(group.file("memory.limit_in_bytes", "memory.max")), "");
    }

    /** The fullest of the host and these groups. Cached files don't count, since the kernel drops them at need. */
    HostLoad.Memory memory(List<Cgroups.Group> groups) {
        String host = read.apply("/proc/meminfo");
        long total = number(host, "MemTotal:") << 10;
        long available = number(host, "MemAvailable:") << 10;
        var fullest = available == 0 ? HostLoad.Memory.UNKNOWN : new HostLoad.Memory(total - available, total, false);
        for (Cgroups.Group group : groups) {
            String counts = read.apply(group.directory() + "/memory.stat");
            long used = group.version1()
                    ? number(counts, "total_rss ") + number(counts, "total_shmem ")
                    : number(counts, "anon ") + number(counts, "shmem ");
            var memory = new HostLoad.Memory(used, Math.max(1, limitOf(group)), true);
            fullest = memory.share() > fullest.share() ? memory : fullest;
        }
        return fullest;
    }

    /** Since boot. A bond's or bridge's bytes are its ports' too, so only the busiest interface counts. */
    Map<String, HostLoad.Traffic> trafficByInterface() {
        var found = new HashMap<String, HostLoad.Traffic>();
        long infiniband = infinibandBytes();
        for (String line : read.apply("/proc/net/dev").split("\n", -1)) {
            String[] fields = line.strip().split("[:\\s]+", -1);
            String type = fields.length < 17
                    ? ""
                    : read.apply(NETWORKS + fields[0] + "/type").strip();
            if (type.equals("1")) {
                found.put(fields[0], new HostLoad.Traffic(number(fields[9], ""), number(fields[1], ""), infiniband));
            }
        }
        return found;
    }

    /** Sent on the active InfiniBand ports, or -1 if there is none. */
    private long infinibandBytes() {
        long bytes = -1;
        for (String adapter : list.apply(ADAPTERS)) {
            for (String number : list.apply(ADAPTERS + adapter + "/ports")) {
                String port = ADAPTERS + adapter + "/ports/" + number;
                String sent = read.apply(port + "/counters/port_xmit_data");
                if (read.apply(port + "/state").contains("ACTIVE")
                        && read.apply(port + "/link_layer").startsWith("InfiniBand")
                        && !sent.isEmpty()) {
                    bytes = Math.max(bytes, 0) + PORT_WORD_BYTES * number(sent, "");
                }
            }
        }
        return bytes;
    }

    /** The number on the first line that begins with the label, or 0. */
    private static long number(String text, String label) {
        int start = ("\n" + text).indexOf("\n" + label);
        String rest = start < 0 ? "" : text.substring(start + label.length()).stripLeading();
        int digits = 0;
        while (digits < rest.length() && Character.isDigit(rest.charAt(digits))) {
            digits++;
        }
        return digits == 0 ? 0 : Long.parseUnsignedLong(rest, 0, digits, 10);
    }
}
