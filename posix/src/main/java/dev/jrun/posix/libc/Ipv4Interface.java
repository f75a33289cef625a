package dev.jrun.posix.libc;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;

/**
 * A network interface that is up, with its first IPv4 address, which is the one that MPI libraries offer their peers.
 *
 * @param running whether it has a carrier; a bridge has none while nothing is plugged into it
 */
public record Ipv4Interface(String name, int address, boolean running, boolean loopback, boolean pointToPoint) {
    private static final int IFF_UP = 0x1;
    private static final int IFF_LOOPBACK = 0x8;
    private static final int IFF_POINTOPOINT = 0x10;
    private static final int IFF_RUNNING = 0x40;

    // The fields of struct ifaddrs, after the pointer to the next.
    private static final int NAME = 8;
    private static final int FLAGS = 16;
    private static final int ADDRESS = 24;

    private static final int NAME_BYTES = 16;

    private static final LibcFunction GETIFADDRS = new LibcFunction("getifaddrs");
    private static final LibcFunction FREEIFADDRS = new LibcFunction("freeifaddrs");
    private static final LibcFunction MEMCPY = new LibcFunction("memcpy");
    private static final LibcFunction STRNCPY = new LibcFunction("strncpy");

    /** In the kernel's order, or none if it won't tell. Java's own list is too slow to load for a launch, and so is {@link Memory}. */
    public static List<Ipv4Interface> ofThisHost() {
        var scratch = NativeBuffer.fresh();
        long result = scratch.reserve(Long.BYTES);
        if (GETIFADDRS.attempt(result) < 0) {
            return List.of();
        }
        long first = scratch.longAt(result);
        var interfaces = new ArrayList<Ipv4Interface>();
        var names = new HashSet<String>();
        long entry = scratch.reserve(ADDRESS + Long.BYTES);
        long socketAddress = scratch.reserve(Long.BYTES);
        long nameText = scratch.zeroed(NAME_BYTES + 1);
        for (long next = first; next != 0; next = scratch.longAt(entry)) {
            MEMCPY.raw(entry, next, ADDRESS + Long.BYTES);
            int flags = scratch.intAt(entry + FLAGS);
            if (scratch.longAt(entry + ADDRESS) == 0 || (flags & IFF_UP) == 0) {
                continue;
            }
            MEMCPY.raw(socketAddress, scratch.longAt(entry + ADDRESS), Long.BYTES);
            STRNCPY.raw(nameText, scratch.longAt(entry + NAME), NAME_BYTES);
            String name = scratch.textAt(nameText);
            // A name such as eth0:1 labels a further address of eth0.
            if (scratch.unsignedShortAt(socketAddress) == Sockets.AF_INET && name.indexOf(':') < 0 && names.add(name)) {
                interfaces.add(new Ipv4Interface(
                        name,
                        Integer.reverseBytes(scratch.intAt(socketAddress + Integer.BYTES)),
                        (flags & IFF_RUNNING) != 0,
                        (flags & IFF_LOOPBACK) != 0,
                        (flags & IFF_POINTOPOINT) != 0));
            }
        }
        FREEIFADDRS.raw(first);
        return interfaces;
    }

    /** Such as "docker0 (172.17.0.1)". */
    public String describe() {
        return name + " (" + (address >>> 24) + "." + ((address >> 16) & 0xff) + "." + ((address >> 8) & 0xff) + "."
                + (address & 0xff) + ")";
    }
}
