package dev.jrun.posix.libc;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.NoSuchElementException;
import java.util.function.ToIntFunction;

/**
 * Calls any C function that takes up to six integers or pointers, each as a long. Linking a signature costs
 * milliseconds, so all functions share one: on 64-bit Linux a function ignores spare arguments. An int result comes with
 * its upper half undefined, so cast it.
 */
public final class CFunctions {
    private static final int ARGUMENT_COUNT = 6;

    /** Set for the launcher's own JVM, if its installer had a C compiler. */
    static final boolean BY_JNI = Boolean.getBoolean("jrun.jni");

    private CFunctions() {}

    /** The address of a function of libc. {@link SharedLibrary} finds those of other libraries. */
    public static long find(String name) {
        long address = BY_JNI ? JniCalls.addressOf(name) : FfmCalls.addressOf(name);
        if (address == 0) {
            throw new NoSuchElementException("libc has no " + name);
        }
        return address;
    }

    public static long call(long function, long... arguments) {
        long[] a = Arrays.copyOf(arguments, ARGUMENT_COUNT);
        return call(MemorySegment.ofAddress(function), a[0], a[1], a[2], a[3], a[4], a[5]);
    }

    /** For the rare function with one argument more. Its first call pays for linking a signature. */
    public static long callWithSeven(long function, long... arguments) {
        return FfmCalls.WithSeven.call(MemorySegment.ofAddress(function), arguments);
    }

    /**
     * A pointer through which C can call the function, with up to eight arguments, for the life of the process. Arguments beyond those
     * that C passed hold garbage. The function must not throw, or the JVM ends.
     */
    public static long pointerTo(ToIntFunction<long[]> function) {
        long pointer = BY_JNI ? JniCalls.functionPointer(function) : 0;
        return pointer == 0 ? FfmUpcalls.functionPointer(function) : pointer;
    }

    /** The errno that this thread's last {@link #call} left. */
    public static int errno() {
        return NativeBuffer.current().errno();
    }

    /** For a path that may allocate nothing even before the JIT compiler has reached it, which capturing errno does. */
    public static long callWithoutErrno(MemorySegment function, long a, long b, long c, long d, long e) {
        return FfmCalls.WithoutErrno.call(function, a, b, c, d, e);
    }

    /** Allocates no array for the arguments. */
    static long call(MemorySegment function, long a, long b, long c, long d, long e, long f) {
        MemorySegment state = NativeBuffer.current().callState();
        return BY_JNI
                ? JniCalls.call(function.address(), state.address(), a, b, c, d, e, f)
                : FfmCalls.call(function, state, a, b, c, d, e, f);
    }
}
