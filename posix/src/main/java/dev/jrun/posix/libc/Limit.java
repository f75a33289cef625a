package dev.jrun.posix.libc;

/** This process's resource limits. Values are unsigned, so -1 is unlimited. */
public enum Limit {
    STACK(3),
    CORE(4),
    OPEN_FILES(7),
    LOCKED_MEMORY(8);

    public static final long UNLIMITED = -1;

    private static final Call GETRLIMIT = new Call("getrlimit");
    private static final Call SETRLIMIT = new Call("setrlimit");

    private final int resource;

    Limit(int resource) {
        this.resource = resource;
    }

    public long soft() {
        var scratch = Scratch.fresh();
        return scratch.longAt(read(scratch));
    }

    public long hard() {
        var scratch = Scratch.fresh();
        return scratch.longAt(read(scratch) + 8);
    }

    /** Goes as near to the value as the hard limit allows, and returns the soft limit as it was. */
    public long setSoft(long value) {
        return setSoft(value, Scratch.fresh());
    }

    long setSoft(long value, Scratch scratch) {
        long limits = read(scratch);
        long before = scratch.longAt(limits);
        long hard = scratch.longAt(limits + 8);
        scratch.putLong(limits, Long.compareUnsigned(value, hard) < 0 ? value : hard);
        SETRLIMIT.raw(resource, limits);
        return before;
    }

    private long read(Scratch scratch) {
        long limits = scratch.reserve(16);
        GETRLIMIT.raw(resource, limits);
        return limits;
    }
}
