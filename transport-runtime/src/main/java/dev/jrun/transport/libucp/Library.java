package dev.jrun.transport.libucp;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.jrun.posix.libc.Memory;
import dev.jrun.transport.backend.UnavailableException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/**
 * libucp and the C library, for calls that are not made for each message. Every pointer and integer is a long, and a
 * function ignores spare arguments, so that one signature is linked.
 */
@SuppressWarnings("restricted")
final class Library {
    static final String NAME = "libucp.so.0";
    static final FunctionDescriptor SIGNATURE =
            FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);

    /** The oldest 1.x that has every function and flag used here. */
    static final int OLDEST_MINOR = 12;

    /** More than any structure of parameters, in any version, since later ones only add fields. */
    private static final int STRUCTURE_BYTES = 512;

    private static final int RTLD_LAZY = 1;
    private static final MethodHandle CALL = Linker.nativeLinker().downcallHandle(SIGNATURE);
    private static final SymbolLookup LIBC = Linker.nativeLinker().defaultLookup();

    private static volatile long handle;

    private Library() {}

    /** UCX reads its settings for signals, memory hooks and the log as it loads. It is never unloaded. */
    static void load() throws UnavailableException {
        try (var arena = Arena.ofConfined()) {
            // Looking a function up would clear the error, so that comes first.
            MemorySegment dlerror = LIBC.findOrThrow("dlerror");
            long loaded = libc("dlopen", arena.allocateFrom(NAME).address(), RTLD_LAZY);
            if (loaded == 0) {
                String error = stringAt(call(dlerror));
                throw new UnavailableException(
                        error.startsWith(NAME + ": cannot open") ? NAME + " is not installed" : error);
            }
            handle = loaded;
        }
        String version = version();
        if (version.startsWith("1.") && Integer.parseInt(version.split("\\.", -1)[1]) < OLDEST_MINOR) {
            throw new UnavailableException(NAME + " is of UCX " + version + ", older than 1." + OLDEST_MINOR);
        }
    }

    static String version() {
        return stringAt(ucx("ucp_get_version_string"));
    }

    static String describe(int status) {
        return stringAt(ucx("ucs_status_string", status));
    }

    /** Of libucp, or of a library that it needs. */
    static MemorySegment function(String name) {
        try (var arena = Arena.ofConfined()) {
            long address = libc("dlsym", handle, arena.allocateFrom(name).address());
            if (address == 0) {
                throw new UnsatisfiedLinkError(NAME + " has no function " + name);
            }
            return MemorySegment.ofAddress(address);
        }
    }

    static long ucx(String function, long... arguments) {
        return call(function(function), arguments);
    }

    static long libc(String function, long... arguments) {
        return call(LIBC.findOrThrow(function), arguments);
    }

    /** A zeroed structure, whose first field says which of the others are set. */
    static long structure(Arena arena, long fieldMask) {
        long address = arena.allocate(STRUCTURE_BYTES, Long.BYTES).address();
        Memory.putLong(address, fieldMask);
        return address;
    }

    static String stringAt(long address) {
        return address == 0 ? "" : Memory.ALL.getString(address);
    }

    private static long call(MemorySegment function, long... arguments) {
        long[] all = Arrays.copyOf(arguments, SIGNATURE.argumentLayouts().size());
        try {
            return (long) CALL.invokeExact(function, all[0], all[1], all[2], all[3], all[4], all[5]);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }
}
