package dev.jrun.launcher.tcp;

import dev.jrun.launcher.text.Words;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * Where a listener can be tried.
 *
 * @param name random, so that no other listener has it
 * @param addresses none on a host that has only loopback
 */
public record Contact(String name, int port, List<InetAddress> addresses) {
    /** One word. */
    public String text() {
        var text = new StringBuilder(name + "," + port);
        addresses.forEach(address -> text.append(',').append(address.getHostAddress()));
        return text.toString();
    }

    /** Only for what {@link #text} wrote. */
    public static Contact parse(String text) {
        List<String> parts = List.of(text.split(",", -1));
        var addresses = new ArrayList<InetAddress>();
        parts.subList(2, parts.size()).forEach(address -> addresses.add(InetAddress.ofLiteral(address)));
        return new Contact(parts.get(0), Integer.parseInt(parts.get(1)), addresses);
    }

    /** Such as "port 4000 of 10.0.0.1, 172.17.0.1". */
    public String describe() {
        List<String> texts = addresses.stream().map(InetAddress::getHostAddress).toList();
        return "port " + port + " of " + (texts.isEmpty() ? "loopback" : Words.some(texts, texts.size()));
    }

    /**
     * The addresses to try from a host that has {@code own}, those that look nearest first. One that both hosts have,
     * such as a container bridge's, would lead to the caller's own host.
     */
    List<InetAddress> routesFrom(List<InetAddress> own) {
        var routes = new ArrayList<>(addresses);
        if (own.containsAll(addresses)) {
            routes.addFirst(InetAddress.getLoopbackAddress());
            return routes;
        }
        routes.removeAll(own);
        routes.sort(Comparator.comparingInt(route -> -longestSharedPrefix(route, own)));
        return routes;
    }

    /** In 128ths of the address, so that IPv4 and IPv6 compare. */
    private static int longestSharedPrefix(InetAddress address, List<InetAddress> others) {
        byte[] bytes = address.getAddress();
        int longest = 0;
        for (InetAddress other : others) {
            byte[] its = other.getAddress();
            int at = Arrays.mismatch(bytes, its);
            if (its.length == bytes.length) {
                int bits = 8 * at + Integer.numberOfLeadingZeros((bytes[at] ^ its[at]) & 0xff) - 24;
                longest = Math.max(longest, bits * 16 / bytes.length);
            }
        }
        return longest;
    }
}
