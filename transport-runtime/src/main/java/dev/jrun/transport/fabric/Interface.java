package dev.jrun.transport.fabric;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** A network interface that can carry TCP: it is up, has a carrier, and has an address. */
public record Interface(String name, boolean loopback, int mtu, List<InetAddress> addresses) {

    /** This host's, in order of name. Sysfs has no addresses, so they come from the running kernel. */
    public static List<Interface> usable() throws SocketException {
        var usable = new ArrayList<Interface>();
        for (NetworkInterface device : Collections.list(NetworkInterface.getNetworkInterfaces())) {
            // Every interface that is up has a link-local address, and no MPI library uses it.
            List<InetAddress> addresses = device.inetAddresses()
                    .filter(address -> !(address instanceof Inet6Address && address.isLinkLocalAddress()))
                    .toList();
            if (device.isUp() && !addresses.isEmpty()) {
                usable.add(new Interface(device.getName(), device.isLoopback(), device.getMTU(), addresses));
            }
        }
        usable.sort(Comparator.comparing(Interface::name));
        return List.copyOf(usable);
    }
}
