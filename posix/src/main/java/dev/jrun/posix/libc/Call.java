package dev.jrun.posix.libc;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One libc function that takes up to six integers or pointers and returns an {@code int}. All share one handle,
 * because each distinct signature costs milliseconds to link.
 */
final class Call {
    private static final int ARGUMENT_COUNT = 6;

    @SuppressWarnings("restricted")
    private static final MethodHandle HANDLE = Linker.nativeLinker()
            .downcallHandle(
                    FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
                    Linker.Option.captureCallState("errno"));

    private final String name;
    private volatile @Nullable MemorySegment function;

    Call(String name) {
        this.name = name;
    }

    /** For a function that reports failure by -1. Returns the result, or minus the error number. */
    int attempt(long... arguments) {
        while (true) {
            int result = raw(arguments);
            if (result != -1) {
                return result;
            }
            int errno = Scratch.current().errno();
            if (errno != Errno.EINTR) {
                return -errno;
            }
        }
    }

    int checked(long... arguments) throws Errno {
        int result = attempt(arguments);
        if (result < 0) {
            throw new Errno(-result);
        }
        return result;
    }

    int raw(long... arguments) {
        MemorySegment address = function;
        if (address == null) {
            address = Linker.nativeLinker().defaultLookup().findOrThrow(name);
            function = address;
        }
        long[] a = Arrays.copyOf(arguments, ARGUMENT_COUNT);
        try {
            MemorySegment state = Scratch.current().callState();
            return (int) (long) HANDLE.invokeExact(address, state, a[0], a[1], a[2], a[3], a[4], a[5]);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException("calling " + name, e);
        }
    }
}
