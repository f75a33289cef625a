package dev.jrun.pmi.libpmix;

import java.lang.foreign.Arena;

/** The few functions of the C library that it takes to load and feed libpmix. */
final class Libc {
    static final long STRLEN = Native.libc("strlen");
    static final long FREE = Native.libc("free");
    private static final long MALLOC = Native.libc("malloc");
    private static final long SETENV = Native.libc("setenv");
    private static final long GETEUID = Native.libc("geteuid");
    private static final long GETEGID = Native.libc("getegid");
    private static final long DLOPEN = Native.libc("dlopen");
    private static final long DLERROR = Native.libc("dlerror");
    private static final long DLSYM = Native.libc("dlsym");
    private static final long DLCLOSE = Native.libc("dlclose");
    private static final int RTLD_NOW = 2;

    private Libc() {}

    /** A copy for {@link #FREE} to release. */
    static long mallocCopy(byte[] bytes) {
        long address = Native.call(MALLOC, bytes.length + 1L);
        if (address == 0) {
            throw new OutOfMemoryError("malloc of " + bytes.length + " bytes");
        }
        Native.view(address, bytes.length).put(bytes);
        return address;
    }

    static void setenv(String name, String value) {
        try (var arena = Arena.ofConfined()) {
            Native.call(SETENV, Native.string(arena, name), Native.string(arena, value), 1);
        }
    }

    static long geteuid() {
        return Integer.toUnsignedLong((int) Native.call(GETEUID));
    }

    static long getegid() {
        return Integer.toUnsignedLong((int) Native.call(GETEGID));
    }

    static long dlopen(String name) throws PmixUnavailableException {
        try (var arena = Arena.ofConfined()) {
            long library = Native.call(DLOPEN, Native.string(arena, name), RTLD_NOW);
            if (library == 0) {
                String error = Native.stringAt(Native.call(DLERROR));
                throw new PmixUnavailableException(
                        error.startsWith(name + ": ") ? error.substring(name.length() + 2) : error);
            }
            return library;
        }
    }

    static long dlsym(long library, String name) throws PmixUnavailableException {
        try (var arena = Arena.ofConfined()) {
            long symbol = Native.call(DLSYM, library, Native.string(arena, name));
            if (symbol == 0) {
                throw new PmixUnavailableException("has no function " + name);
            }
            return symbol;
        }
    }

    static void dlclose(long library) {
        Native.call(DLCLOSE, library);
    }
}
