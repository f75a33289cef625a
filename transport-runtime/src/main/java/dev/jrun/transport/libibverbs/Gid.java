package dev.jrun.transport.libibverbs;

/** An entry of a port's table of global addresses. The halves are numbers, whatever the host's byte order. */
record Gid(int index, Kind kind, long prefix, long id) {
    /** Only like kinds reach each other. They are in order of preference: version 2 is routed, and 1 is not. */
    enum Kind {
        INFINIBAND("InfiniBand"),
        ROCE_V2_IPV4("RoCE v2 over IPv4"),
        ROCE_V2_IPV6("RoCE v2 over IPv6"),
        ROCE_V1("RoCE v1");

        private final String label;

        Kind(String label) {
            this.label = label;
        }

        @Override
        public String toString() {
            return label;
        }
    }

    private static final long LINK_LOCAL = 0xfe80L << 48;

    static Gid ofRoce(int index, boolean version2, long prefix, long id) {
        Kind routed = isIpv4(prefix, id) ? Kind.ROCE_V2_IPV4 : Kind.ROCE_V2_IPV6;
        return new Gid(index, version2 ? routed : Kind.ROCE_V1, prefix, id);
    }

    /** fe80::/64 or 169.254/16, which an interface may have without anyone having set it up. */
    boolean isLinkLocal() {
        return isIpv4(prefix, id) ? (id >>> 16 & 0xffff) == 0xa9fe : prefix == LINK_LOCAL;
    }

    String text() {
        if (isIpv4(prefix, id)) {
            return (id >>> 24 & 255) + "." + (id >>> 16 & 255) + "." + (id >>> 8 & 255) + "." + (id & 255);
        }
        return groups(prefix) + ":" + groups(id);
    }

    static String groups(long half) {
        return "%x:%x:%x:%x".formatted(half >>> 48, half >>> 32 & 0xffff, half >>> 16 & 0xffff, half & 0xffff);
    }

    private static boolean isIpv4(long prefix, long id) {
        return prefix == 0 && id >>> 32 == 0xffff;
    }
}
